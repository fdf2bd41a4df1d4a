package orgreg

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"dfoimport/internal/gateway"
)

// maxListSize is about fifty times the list of the largest university.
const maxListSize = 64 << 20

// Config says how to reach Orgreg.
type Config struct {
	URL    string `yaml:"url"`
	APIKey string `yaml:"api_key"`
}

// Client reads from Orgreg's API, version 3.
type Client struct {
	gateway *gateway.Client
	api     *gateway.API
}

// NewClient returns a client.
func NewClient(config Config) *Client {
	return &Client{
		gateway: gateway.New("orgreg", gateway.Limits{Concurrency: 1, Patience: 2 * time.Second}),
		api:     gateway.NewAPI(config.listURL(), config.APIKey),
	}
}

func (c Config) listURL() string { return strings.TrimSuffix(c.URL, "/") + "/v3/ou" }

// TakeKey takes up the key of a configuration that has been read again. It reports whether it was new.
func (c *Client) TakeKey(config Config) bool { return c.api.TakeKey(config.listURL(), config.APIKey) }

// Units fetches all units. See ReadUnits.
func (c *Client) Units(ctx context.Context) (units []Unit, faults []error, err error) {
	request := gateway.Request{URL: c.api.URL, Key: c.api.Key(), Timeout: 30 * time.Second, MaxSize: maxListSize}
	err = c.gateway.Get(ctx, request, func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return &gateway.StatusError{Code: response.StatusCode}
		}
		if units, faults, err = ReadUnits(response.Body); err != nil {
			return fmt.Errorf("the answer %w", err)
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("Orgreg: %w", err) //nolint:staticcheck // A name.
	}
	return units, faults, nil
}
