package dfo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
	"dfoimport/internal/lenient"
)

// An employee is about 1 KB, so these leave room for half a million of them.
const (
	maxAnswerSize  = 4 << 20
	maxListingSize = 1 << 30
	listingTimeout = 15 * time.Minute
)

// place is where a resource is in the API.
type place struct {
	gateway *gateway.Client
	api     *gateway.API
	timeout time.Duration
}

// endpoint is a resource at its place.
type endpoint[T Employee | Position] struct {
	resource[T]
	place
}

var errWrongPath = errors.New("answered a 404 that is not DFØ's own; check dfo.url and the resource's path")

func (p place) request(day calendar.Date) gateway.Request {
	return gateway.Request{
		URL:     p.api.URL,
		Key:     p.api.Key(),
		Header:  http.Header{"dato": {day.String()}},
		Timeout: p.timeout,
		MaxSize: maxAnswerSize,
	}
}

func (p place) get(ctx context.Context, request gateway.Request, read func(*http.Response) error) error {
	err := p.gateway.Get(ctx, request, read)
	if gateway.HasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("%w, or DFØ refuses the gateway's own Maskinporten key, which expires after a year", err)
	}
	return err
}

// one returns nil for DFØ's own 404.
func (e endpoint[T]) one(ctx context.Context, id intermediate.ID, day calendar.Date) (*T, error) {
	request := e.request(day)
	request.URL += "/" + id.String()
	var found *T
	err := e.get(ctx, request, func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusNotFound {
			return e.checkAbsence(response)
		}
		if found, err = e.readOne(response.Body, id); err != nil {
			return fmt.Errorf("the answer %w", err)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("DFØ, %s %s as of %s: %w", e.envelope, id, day, err)
	}
	return found, nil
}

// checkAbsence tells DFØ's 404 from the gateway's. Only the body can: the headers are the same.
func (e endpoint[T]) checkAbsence(response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	var fault struct {
		Standard struct {
			Text string `json:"faultText"`
		} `json:"standard"`
	}
	isJSON := strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), "json")
	if !isJSON || json.Unmarshal(body, &fault, lenient.Options) != nil {
		return errWrongPath
	}
	if !strings.HasPrefix(fault.Standard.Text, e.absence) {
		return errWrongPath
	}
	return nil
}

func (e endpoint[T]) all(ctx context.Context, day calendar.Date, objects *pool[T]) (Listing[T], error) {
	request := e.request(day)
	request.Timeout = listingTimeout
	request.MaxSize = maxListingSize
	var listing Listing[T]
	err := e.get(ctx, request, func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusNotFound {
			return errWrongPath
		}
		if listing, err = e.readListing(response.Body, objects); err != nil {
			return fmt.Errorf("the answer %w", err)
		}
		return nil
	})
	if err != nil {
		return listing, fmt.Errorf("DFØ, listing of %s as of %s: %w", e.envelope, day, err)
	}
	return listing, nil
}
