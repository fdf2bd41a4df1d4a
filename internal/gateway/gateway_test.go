package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "dfoimport/internal/testenv"
)

// rateLimit counts in fixed windows, as Gravitee does. These tests run on a simulated clock.
type rateLimit struct {
	mu                sync.Mutex
	limit             int
	window, latency   time.Duration
	windowStart       time.Time
	used              int
	admitted, refused int
	retryAfter        string
}

func (l *rateLimit) RoundTrip(r *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("")), Header: http.Header{}}
	if l.admit(r) {
		time.Sleep(l.latency)
		return response, nil
	}
	time.Sleep(2 * time.Millisecond)
	response.StatusCode = http.StatusTooManyRequests
	response.Header.Set("Retry-After", l.retryAfter)
	return response, nil
}

func (l *rateLimit) admit(r *http.Request) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.windowStart) >= l.window {
		l.windowStart = time.Now()
		l.used = 0
	}
	if l.used >= l.limit || r.URL.Path == "/never" {
		l.refused++
		return false
	}
	l.used++
	l.admitted++
	return true
}

func (l *rateLimit) client(concurrency int) *Client {
	client := New("test", Limits{Concurrency: concurrency, Patience: 15 * time.Second})
	client.http.Transport = l
	return client
}

func get(ctx context.Context, client *Client, path string) error {
	request := Request{URL: "http://gateway.invalid" + path, Timeout: time.Minute, MaxSize: 1}
	return client.Get(ctx, request, func(*http.Response) error { return nil })
}

// keepBusy has each client send all that it can for a while. No request may fail.
func keepBusy(t *testing.T, duration time.Duration, clients ...*Client) {
	ctx, cancel := context.WithTimeout(t.Context(), duration)
	defer cancel()
	var group sync.WaitGroup
	for _, client := range clients {
		for range cap(client.slots) {
			group.Go(func() {
				for ctx.Err() == nil {
					if err := get(ctx, client, "/"); err != nil && ctx.Err() == nil {
						t.Errorf("a request failed: %v", err)
					}
				}
			})
		}
	}
	group.Wait()
}

func TestItFindsTheGatewaysRate(t *testing.T) {
	const duration = 3 * time.Minute
	for name, c := range map[string]struct {
		limit               int
		window, latency     time.Duration
		concurrency, copies int
	}{
		"10 a second":              {10, time.Second, 5 * time.Millisecond, 16, 1},
		"with slow answers":        {10, time.Second, 200 * time.Millisecond, 64, 1},
		"5 a second":               {5, time.Second, 20 * time.Millisecond, 16, 1},
		"200 a second":             {200, time.Second, 20 * time.Millisecond, 16, 1},
		"600 a minute":             {600, time.Minute, 20 * time.Millisecond, 16, 1},
		"shared by two copies":     {10, time.Second, 20 * time.Millisecond, 16, 2},
		"5 in a tenth of a second": {5, 100 * time.Millisecond, 20 * time.Millisecond, 16, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				gateway := &rateLimit{limit: c.limit, window: c.window, latency: c.latency}
				var clients []*Client
				for range c.copies {
					clients = append(clients, gateway.client(c.concurrency))
				}
				keepBusy(t, duration, clients...)
				allowed := c.limit * int(duration/c.window)
				t.Logf("%d of %d admitted, %d refused", gateway.admitted, allowed, gateway.refused)
				Equal(t, "at least 80% is used", gateway.admitted*100 >= allowed*80, true)
				Equal(t, "few are refused", gateway.refused*100 <= gateway.admitted*15, true)
			})
		})
	}
}

func TestItSpeedsUpWhenTheLimitIsRaised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gateway := &rateLimit{limit: 10, window: time.Second, latency: 20 * time.Millisecond}
		client := gateway.client(16)
		keepBusy(t, time.Minute, client)
		gateway.limit = 100
		keepBusy(t, 20*time.Second, client)
		gateway.admitted = 0
		keepBusy(t, 10*time.Second, client)
		Equal(t, "at least 80% of the new limit is used", gateway.admitted >= 800, true)
	})
}

func TestARequestThatIsAlwaysRefusedFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := (&rateLimit{limit: 1000, window: time.Second, latency: 20 * time.Millisecond}).client(4)
		var others sync.WaitGroup
		others.Go(func() { keepBusy(t, time.Minute, client) })
		Equal(t, "it fails with its own answer", HasStatus(get(t.Context(), client, "/never"), 429), true)
		others.Wait()
	})
}

func TestAGatewayThatRefusesEverythingIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		Fails(t, get(t.Context(), (&rateLimit{}).client(4), "/"), "answers 429 to every request")
	})
}

func TestALongRetryAfterFailsEveryRequestAtOnceUntilItIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gateway := &rateLimit{window: time.Second, retryAfter: "86400"}
		client := gateway.client(4)
		for range 2 {
			closed, _ := errors.AsType[*ClosedError](get(t.Context(), client, "/"))
			Equal(t, "the wait, which is cut to an hour", time.Until(closed.Until), time.Hour)
		}
		Equal(t, "requests", gateway.refused, 1)

		gateway.limit = 10
		time.Sleep(time.Hour)
		Check(t, get(t.Context(), client, "/"))
	})
}
