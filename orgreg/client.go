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
	request gateway.Request
}

// NewClient returns a client.
func NewClient(config Config) *Client {
	return &Client{gateway.New("orgreg", 1, 0), gateway.Request{
		URL: strings.TrimSuffix(config.URL, "/") + "/v3/ou", Key: config.APIKey, Timeout: 30 * time.Second, MaxSize: maxListSize,
	}}
}

// Units fetches all units. See ReadUnits.
func (c *Client) Units(ctx context.Context) (units []Unit, faults []error, err error) {
	err = c.gateway.Get(ctx, c.request, func(response *http.Response) error {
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
