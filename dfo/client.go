package dfo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
	"dfoimport/internal/secret"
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
		Concurrency: 16,
		Timeout:     15 * time.Second,
		Employees:   Endpoint{Path: "ansatte/v2"},
		Positions:   Endpoint{Path: "stillinger/v2"},
	}
}

func (c Config) urlOf(e Endpoint) string {
	return strings.TrimSuffix(c.URL, "/") + "/" + strings.Trim(e.Path, "/")
}

func (c Config) keyOf(e Endpoint) string { return cmp.Or(e.APIKey, c.APIKey) }

// Client reads from DFØ's REST API. It is safe for concurrent use.
type Client struct {
	concurrency int
	startGrace  int
	employees   endpoint[Employee]
	positions   endpoint[Position]
}

// NewClient returns a client that fetches what the profile needs.
func NewClient(config Config, profile *Profile) *Client {
	limits := gateway.Limits{Concurrency: config.Concurrency, PerSecond: config.RequestsPerSecond, Patience: config.Timeout}
	shared := gateway.New("dfo", limits)
	placeOf := func(e Endpoint) place {
		return place{gateway: shared, api: gateway.NewAPI(config.urlOf(e), config.keyOf(e)), timeout: config.Timeout}
	}
	return &Client{
		concurrency: config.Concurrency,
		startGrace:  profile.Grace.Start,
		employees:   endpoint[Employee]{resource: employeeResource(profile), place: placeOf(config.Employees)},
		positions:   endpoint[Position]{resource: positionResource, place: placeOf(config.Positions)},
	}
}

// TakeKeys takes up the keys of a configuration that has been read again. It reports whether any was new.
func (c *Client) TakeKeys(config Config) bool {
	isNewForEmployees := c.employees.api.TakeKey(config.urlOf(config.Employees), config.keyOf(config.Employees))
	isNewForPositions := c.positions.api.TakeKey(config.urlOf(config.Positions), config.keyOf(config.Positions))
	return isNewForEmployees || isNewForPositions
}

// Fingerprint is the same for clients that ask the same DFØ. It is "" if the URL is a secret that was not read.
func (c *Client) Fingerprint() string {
	if secret.IsReference(c.employees.api.URL) {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.employees.api.URL+" "+c.positions.api.URL)))
}

// IsClosed reports whether the gateway has asked us to wait, for longer than a request may.
func (c *Client) IsClosed() bool { return c.employees.gateway.IsClosed() }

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
