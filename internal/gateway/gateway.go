// Package gateway makes GET requests through an INTARK API gateway, within our limits and the gateway's own.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"dfoimport/internal/metrics"
)

// KeyHeader carries the API key.
const KeyHeader = "X-Gravitee-Api-Key"

const (
	// maxPassedOver is how often a request is repeated although others were admitted between its refusals.
	maxPassedOver = 5
	// closedAfter is the number of Limits.Patience after which a gateway that refuses everything counts as closed.
	// At the default time-out, that outlasts a quota for a minute.
	closedAfter = 5
)

// Limits say how hard a peer may be used.
type Limits struct {
	Concurrency int
	// PerSecond is 0 for as fast as the gateway admits.
	PerSecond float64
	// Patience is the longest Retry-After that a request waits for.
	Patience time.Duration
}

// Client talks to one peer.
type Client struct {
	peer     string
	http     *http.Client
	slots    chan struct{}
	pacer    *pacer
	patience time.Duration
	// closed is the last Retry-After that was too long to wait for.
	closed atomic.Pointer[ClosedError]
}

// New returns a client. peer names it in the metrics.
func New(peer string, limits Limits) *Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		TLSHandshakeTimeout: 5 * time.Second,
		MaxIdleConnsPerHost: limits.Concurrency,
		IdleConnTimeout:     time.Minute,
	}
	// A redirect leads to a login page at best, and would take the key with it.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		peer:     peer,
		http:     &http.Client{Transport: transport, CheckRedirect: stay},
		slots:    make(chan struct{}, limits.Concurrency),
		pacer:    newPacer(limits.PerSecond),
		patience: limits.Patience,
	}
}

// Request describes one GET.
type Request struct {
	URL string
	Key string
	// Header holds headers beyond the key, spelled as they are to be sent.
	Header http.Header
	// Timeout covers the whole answer, so that one that drips ends too. Waiting for a turn is not counted.
	Timeout time.Duration
	MaxSize int64
}

// Get sends the request, and hands an answer with status 200 or 404 to read. It repeats a request that the
// gateway's rate limit refuses. Errors hold nothing from the body.
func (c *Client) Get(ctx context.Context, request Request, read func(*http.Response) error) error {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}

	passedOver := 0
	var lastTry time.Time
	// A request that is repeated has been in line once.
	for await := c.pacer.awaitInLine; ; await = c.pacer.await {
		sent, err := c.awaitTurn(ctx, await)
		if err != nil {
			return err
		}
		err = c.try(ctx, request, sent, read)
		refusal, isStatus := errors.AsType[*StatusError](err)
		if !isStatus || !refusal.asksToWait() {
			return err
		}
		if refusal.RetryAfter > c.patience {
			closed := &ClosedError{Code: refusal.Code, Until: time.Now().Add(refusal.RetryAfter)}
			c.closed.Store(closed)
			return closed
		}

		all := c.pacer.noteRefusal(sent, time.Now(), refusal.RetryAfter)
		if all.refusingFor > closedAfter*c.patience {
			return &ClosedError{Code: refusal.Code}
		}
		if all.lastAdmitted.After(lastTry) {
			passedOver++
		}
		if passedOver > maxPassedOver {
			return refusal
		}
		lastTry = sent
	}
}

// awaitTurn returns the time of sending, or a *ClosedError.
func (c *Client) awaitTurn(ctx context.Context, await func(context.Context) (time.Time, error)) (time.Time, error) {
	if err := c.checkOpen(); err != nil {
		return time.Time{}, err
	}
	sent, err := await(ctx)
	if err != nil {
		return sent, err
	}
	return sent, c.checkOpen()
}

// IsClosed reports whether a Retry-After that was too long to wait for still lasts.
func (c *Client) IsClosed() bool { return c.checkOpen() != nil }

func (c *Client) checkOpen() error {
	if closed := c.closed.Load(); closed != nil && time.Now().Before(closed.Until) {
		return closed
	}
	return nil
}

func (c *Client) try(ctx context.Context, request Request, sent time.Time, read func(*http.Response) error) error {
	timed, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	response, err := c.send(timed, request)
	if err == nil {
		defer response.Body.Close()
		err = c.receive(response, request.MaxSize, sent, read)
	}
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return ctx.Err()
	case timed.Err() != nil:
		err = fmt.Errorf("no whole answer within %s", request.Timeout)
	case isTooLarge:
		err = fmt.Errorf("the answer is over the limit of %d MiB", request.MaxSize>>20)
	}
	metrics.Request(c.peer, sent, err)
	return err
}

func (c *Client) send(ctx context.Context, request Request) (*http.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	if request.Header != nil {
		get.Header = request.Header
	}
	get.Header.Set("Accept", "application/json")
	get.Header.Set(KeyHeader, request.Key)
	response, err := c.http.Do(get)
	return response, withoutURL(err)
}

func (c *Client) receive(response *http.Response, maxSize int64, sent time.Time, read func(*http.Response) error) error {
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		_, _ = io.CopyN(io.Discard, response.Body, 4096) // A short body read to its end keeps the connection.
		failure := statusErrorOf(response)
		if !failure.asksToWait() {
			c.pacer.noteAdmission(sent)
		}
		return failure
	}
	c.pacer.noteAdmission(sent)
	if response.ContentLength > maxSize {
		return &http.MaxBytesError{Limit: maxSize}
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxSize)
	return read(response)
}
