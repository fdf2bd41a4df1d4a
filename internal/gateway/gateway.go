// Package gateway makes GET requests through an INTARK API gateway, within the limits that it is given.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"dfoimport/internal/health"
	"dfoimport/internal/metrics"
)

// KeyHeader carries the API key.
const KeyHeader = "X-Gravitee-Api-Key"

// maxRetryAfter keeps a mistaken header from stopping the import for days.
const maxRetryAfter = time.Hour

// Client talks to one peer.
type Client struct {
	peer  string
	http  *http.Client
	slots chan struct{}
	pace  *rate.Limiter

	mu        sync.Mutex
	notBefore time.Time
}

// New returns a client with at most concurrency requests in flight, and perSecond a second unless that is 0.
func New(peer string, concurrency int, perSecond float64) *Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		TLSHandshakeTimeout: 5 * time.Second,
		MaxIdleConnsPerHost: concurrency,
		IdleConnTimeout:     time.Minute,
	}
	// A redirect leads to a login page at best, and would take the key with it.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		peer:  peer,
		http:  &http.Client{Transport: transport, CheckRedirect: stay},
		slots: make(chan struct{}, concurrency),
		pace:  rate.NewLimiter(cmp.Or(rate.Limit(perSecond), rate.Inf), 1),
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

// StatusError is an answer with a status that the caller has no use for.
type StatusError struct {
	Code       int
	RetryAfter time.Duration
}

func (e *StatusError) Error() string {
	if e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden {
		return fmt.Sprintf("answered %d: the gateway refuses the api_key", e.Code)
	}
	return fmt.Sprintf("answered %d %s", e.Code, http.StatusText(e.Code))
}

// Get sends the request and hands an answer with status 200 or 404 to read. Errors hold nothing from the body.
func (c *Client) Get(ctx context.Context, request Request, read func(*http.Response) error) error {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for wait := c.pause(); wait > 0; wait = c.pause() {
		if !health.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
	if err := c.pace.Wait(ctx); err != nil {
		return err
	}

	start := time.Now()
	timed, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	err := c.exchange(timed, request, read)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
	case ctx.Err() != nil:
		return ctx.Err()
	case timed.Err() != nil:
		err = fmt.Errorf("no whole answer within %s", request.Timeout)
	case tooLarge:
		err = fmt.Errorf("the answer is over the limit of %d MiB", request.MaxSize>>20)
	}
	metrics.Request(c.peer, start, err)
	return err
}

// pause returns what is left of the last Retry-After.
func (c *Client) pause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.notBefore)
}

func (c *Client) exchange(ctx context.Context, request Request, read func(*http.Response) error) error {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return withoutURL(err)
	}
	if request.Header != nil {
		get.Header = request.Header
	}
	get.Header.Set("Accept", "application/json")
	get.Header.Set(KeyHeader, request.Key)
	response, err := c.http.Do(get)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		_, _ = io.CopyN(io.Discard, response.Body, 4096) // A short body read to its end keeps the connection.
		return c.refusal(response)
	}
	if response.ContentLength > request.MaxSize {
		return &http.MaxBytesError{Limit: request.MaxSize}
	}
	response.Body = http.MaxBytesReader(nil, response.Body, request.MaxSize)
	return read(response)
}

func (c *Client) refusal(response *http.Response) error {
	var wait time.Duration
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	wait = min(wait, maxRetryAfter)
	// These two speak of the service, so all requests wait. Any other status speaks of one object.
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		c.mu.Lock()
		if until := time.Now().Add(wait); until.After(c.notBefore) {
			c.notBefore = until
		}
		c.mu.Unlock()
	}
	return &StatusError{response.StatusCode, wait}
}

// withoutURL drops the URL from an error, since it may have been given as a secret.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
