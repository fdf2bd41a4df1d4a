// Package broker is the RabbitMQ plumbing that the consumer and the scheduler share.
package broker

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

// DelayedHeader marks what the scheduler publishes.
const DelayedHeader = "x-dfoimport-delayed"

// Broker says how to reach RabbitMQ, and what our exchanges and queues are called.
type Broker struct {
	URL             string `yaml:"url"`
	TLS             TLS    `yaml:"tls"`
	Declare         bool   `yaml:"declare"`
	EventsExchange  string `yaml:"events_exchange"`
	DelayedExchange string `yaml:"delayed_exchange"`
	ConsumerQueue   string `yaml:"consumer_queue"`
	SchedulerQueue  string `yaml:"scheduler_queue"`
}

// Vhost returns the virtual host of the URL, and so checks it.
func (b Broker) Vhost() (string, error) {
	uri, err := amqp.ParseURI(b.URL)
	if err != nil {
		return "", errors.New("not an AMQP URL such as amqps://user:password@host/vhost") // The cause quotes the password.
	}
	return uri.Vhost, nil
}

// CheckURL refuses a parameter that would have no effect.
func (b Broker) CheckURL() error {
	if _, err := b.Vhost(); err != nil {
		return err
	}
	_, query, _ := strings.Cut(b.URL, "?")
	parameters, _ := url.ParseQuery(query)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if !slices.Contains([]string{"heartbeat", "connection_timeout", "channel_max", "auth_mechanism"}, name) {
			return fmt.Errorf("has the parameter %s, which would have no effect; TLS settings go under broker.tls", name)
		}
	}
	return nil
}
