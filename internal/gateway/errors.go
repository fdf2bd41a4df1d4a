package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"dfoimport/internal/calendar"
)

// maxRetryAfter keeps a mistaken header from stopping the import for days.
const maxRetryAfter = time.Hour

// StatusError is an answer with a status that the caller has no use for.
type StatusError struct {
	Code       int
	RetryAfter time.Duration
}

func (e *StatusError) Error() string {
	switch e.Code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Sprintf("answered %d: the gateway refuses the api_key", e.Code)
	case http.StatusGatewayTimeout:
		return "answered 504: the API took longer than the gateway's time-out, which is 10 s as standard"
	}
	return fmt.Sprintf("answered %d %s", e.Code, http.StatusText(e.Code))
}

// HasStatus reports whether err is an answer with this status.
func HasStatus(err error, code int) bool {
	answer, ok := errors.AsType[*StatusError](err)
	return ok && answer.Code == code
}

// asksToWait reports whether the answer speaks of the service, and not of one object.
func (e *StatusError) asksToWait() bool {
	return e.Code == http.StatusTooManyRequests || (e.Code == http.StatusServiceUnavailable && e.RetryAfter > 0)
}

func statusErrorOf(response *http.Response) *StatusError {
	var wait time.Duration
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return &StatusError{Code: response.StatusCode, RetryAfter: min(wait, maxRetryAfter)}
}

// ClosedError means that the gateway takes no requests for now. It says nothing of the object asked for.
type ClosedError struct {
	Code int
	// Until is zero if the gateway has not said how long.
	Until time.Time
}

func (e *ClosedError) Error() string {
	if e.Until.IsZero() {
		return fmt.Sprintf("the gateway answers %d to every request, so our quota may be used up", e.Code)
	}
	return fmt.Sprintf("the gateway answered %d, and its Retry-After asks us to wait until %s", e.Code, calendar.Clock(e.Until))
}

// withoutURL drops the URL from an error, since it may have been given as a secret.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
