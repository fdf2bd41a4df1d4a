package dfo

import (
	"cmp"
	"context"
	"crypto/sha256"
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
	"dfoimport/internal/secret"
)

// An employee is about 1 KB, so these leave room for half a million of them.
const (
	maxAnswerSize  = 4 << 20
	maxListingSize = 1 << 30
	listingTimeout = 15 * time.Minute
)

// Config says how to reach DFØ, and how hard to use it.
type Config struct {
	URL               string        `yaml:"url"`
	APIKey            string        `yaml:"api_key"`
	Concurrency       int           `yaml:"concurrency"`
	RequestsPerSecond float64       `yaml:"requests_per_second"`
	Timeout           time.Duration `yaml:"timeout"`
	Employees         Endpoint      `yaml:"employees"`
	Positions         Endpoint      `yaml:"positions"`
}

// Endpoint is where one resource is. A gateway plan may admit only some paths, so each can have its own key.
type Endpoint struct {
	Path   string `yaml:"path"`
	APIKey string `yaml:"api_key"`
}

// DefaultConfig lacks only the URL and the key. The time-out is the gateway's own: 5 s to connect, 10 s to answer.
func DefaultConfig() Config {
	return Config{
		Concurrency: 16, Timeout: 15 * time.Second,
		Employees: Endpoint{Path: "ansatte/v2"}, Positions: Endpoint{Path: "stillinger/v2"},
	}
}

// Client reads from DFØ's REST API. It is safe for concurrent use.
type Client struct {
	concurrency int
	startGrace  int
	employees   endpoint[Employee]
	positions   endpoint[Position]
}

// NewClient returns a client that fetches what the profile needs.
func NewClient(config Config, profile *Profile) *Client {
	shared := gateway.New("dfo", config.Concurrency, config.RequestsPerSecond)
	request := func(e Endpoint) gateway.Request {
		return gateway.Request{
			URL: strings.TrimSuffix(config.URL, "/") + "/" + strings.Trim(e.Path, "/"),
			Key: cmp.Or(e.APIKey, config.APIKey), Timeout: config.Timeout, MaxSize: maxAnswerSize,
		}
	}
	return &Client{
		concurrency: config.Concurrency,
		startGrace:  profile.Grace.Start,
		employees:   endpoint[Employee]{employeeResource(profile), shared, request(config.Employees)},
		positions:   endpoint[Position]{positionResource, shared, request(config.Positions)},
	}
}

// Fingerprint is the same for clients that ask the same DFØ. It is "" if the URL is a secret that was not read.
func (c *Client) Fingerprint() string {
	if secret.IsReference(c.employees.request.URL) {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.employees.request.URL+" "+c.positions.request.URL)))
}

// Concurrency returns how many requests may be in flight.
func (c *Client) Concurrency() int { return c.concurrency }

// Fetch returns an employee as of today and as of the end of the start grace. DFØ shows only the main
// position of the day asked for, so one request would miss a coming move.
func (c *Client) Fetch(ctx context.Context, id intermediate.ID, today calendar.Date) (*Snapshot, error) {
	laterDay := today.Add(c.startGrace)
	var later *Employee
	laterDone := make(chan error, 1)
	if laterDay == today {
		laterDone <- nil
	} else {
		go func() {
			var err error
			later, err = c.employees.one(ctx, id, laterDay)
			laterDone <- err
		}()
	}

	positions := func(id intermediate.ID, day calendar.Date) (*Position, error) { return c.positions.one(ctx, id, day) }
	var snapshot *Snapshot
	employee, err := c.employees.one(ctx, id, today)
	if err == nil {
		snapshot, err = newSnapshot(employee, today, positions)
	}
	if err := cmp.Or(err, <-laterDone); err != nil {
		return nil, err
	}
	if err := snapshot.addLater(later, today, laterDay, positions); err != nil {
		return nil, err
	}
	return snapshot, nil
}

// Holders returns who holds a position from today on. A vacant one has none.
func (c *Client) Holders(ctx context.Context, id intermediate.ID, today calendar.Date) ([]intermediate.ID, error) {
	if id == noPosition {
		return nil, nil
	}
	position, err := c.positions.one(ctx, id, today)
	if position == nil {
		return nil, err
	}
	var holders []intermediate.ID
	for _, holder := range position.Holders {
		if employee := idOf(holder.Employee); employee != 0 {
			holders = append(holders, employee)
		}
	}
	return holders, nil
}

// endpoint is a resource at its place in the API.
type endpoint[T Employee | Position] struct {
	resource[T]
	gateway *gateway.Client
	request gateway.Request
}

var errWrongPath = errors.New("answered a 404 that is not DFØ's own; check dfo.url and the resource's path")

// one returns nil for DFØ's own 404.
func (e endpoint[T]) one(ctx context.Context, id intermediate.ID, day calendar.Date) (*T, error) {
	request := e.on(day)
	request.URL += "/" + id.String()
	var found []*T
	err := e.gateway.Get(ctx, request, func(response *http.Response) error {
		if response.StatusCode == http.StatusNotFound {
			return e.checkAbsence(response)
		}
		if err := e.each(response.Body, func(object *T) { found = append(found, object) }); err != nil {
			return fmt.Errorf("the answer %w", err)
		}
		if len(found) != 1 || found[0] == nil || idOf(e.id(found[0])) != id {
			return fmt.Errorf("the answer does not hold exactly that one %s", e.envelope)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("DFØ, %s %s as of %s: %w", e.envelope, id, day, err)
	}
	if found == nil {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	return found[0], nil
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
	if !isJSON || json.Unmarshal(body, &fault, lenient.Options) != nil || !strings.HasPrefix(fault.Standard.Text, e.absence) {
		return errWrongPath
	}
	return nil
}

func (e endpoint[T]) all(ctx context.Context, day calendar.Date, shrink func(intermediate.ID, *T) *T) (Listing[T], error) {
	request := e.on(day)
	request.Timeout, request.MaxSize = listingTimeout, maxListingSize
	var listing Listing[T]
	err := e.gateway.Get(ctx, request, func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusNotFound {
			return errWrongPath
		}
		if listing, err = e.readListing(response.Body, shrink); err != nil {
			return fmt.Errorf("the answer %w", err)
		}
		return nil
	})
	if err != nil {
		return listing, fmt.Errorf("DFØ, listing of %s as of %s: %w", e.envelope, day, err)
	}
	return listing, nil
}

func (e endpoint[T]) on(day calendar.Date) gateway.Request {
	request := e.request
	request.Header = http.Header{"dato": {day.String()}}
	return request
}
