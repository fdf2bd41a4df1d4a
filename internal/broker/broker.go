// Package broker is the RabbitMQ plumbing that the consumer and the scheduler share.
package broker

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/internal/message"
)

// DelayedHeader marks what the scheduler publishes.
const DelayedHeader = "x-dfoimport-delayed"

const (
	heartbeat   = 5 * time.Second
	dialTimeout = 5 * time.Second
	// callTimeout bounds the library's calls, none of which has a time-out of its own.
	callTimeout = 10 * time.Second
	// deliveryLimit lifts RabbitMQ 4's limit of 20 redeliveries. On 3.10, -1 would drop at the first.
	deliveryLimit = 1_000_000_000
)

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

// TLS names the files for an amqps URL. They are read at each connection, so renewing one needs no restart.
type TLS struct {
	CAFile     string `yaml:"ca_file"`
	CertFile   string `yaml:"cert_file"`
	KeyFile    string `yaml:"key_file"`
	ServerName string `yaml:"server_name"`
}

// Load reads the files. An empty ServerName becomes the URL's host.
func (t TLS) Load() (*tls.Config, error) {
	config := &tls.Config{ServerName: t.ServerName, MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		pem, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile != "" || t.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file and key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// Vhost returns the virtual host of the URL, and so checks it.
func (b Broker) Vhost() (string, error) {
	uri, err := amqp.ParseURI(b.URL)
	if err != nil {
		return "", errors.New("not an AMQP URL such as amqps://user:password@host/vhost") // The cause quotes the password.
	}
	return uri.Vhost, nil
}

// connection is one AMQP connection with one channel. After any failure it is dropped whole: the
// library's own recovery can settle deliveries that were never read.
type connection struct {
	conn    *amqp.Connection
	channel *amqp.Channel
}

// connect opens a connection and runs prepare on its channel.
func (b Broker) connect(ctx context.Context, purpose string, prepare func(*amqp.Channel) error) (*connection, error) {
	tlsConfig, err := b.TLS.Load()
	if err != nil {
		return nil, err
	}
	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName("dfoimport " + purpose)
	conn, err := amqp.DialConfig(b.URL, amqp.Config{
		Heartbeat: heartbeat, TLSClientConfig: tlsConfig, Properties: properties, Dial: amqp.DefaultDial(dialTimeout),
	})
	if err != nil {
		return nil, err
	}
	c := &connection{conn: conn}
	err = c.guard(ctx, func() (err error) {
		if c.channel, err = conn.Channel(); err != nil {
			return err
		}
		return prepare(c.channel)
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// guard closes the connection if call takes too long, which is the only way to free it.
func (c *connection) guard(ctx context.Context, call func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errors.New("the broker does not answer, or blocks publishers"))
	defer cancel()
	defer context.AfterFunc(ctx, c.close)()
	err := call()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *connection) close() { _ = c.conn.CloseDeadline(time.Now().Add(time.Second)) }

func (b Broker) declare(channel *amqp.Channel) error {
	if !b.Declare {
		return nil
	}
	quorum := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum, "x-delivery-limit": int64(deliveryLimit)}
	for _, binding := range b.Bindings() {
		if err := channel.ExchangeDeclare(binding.Exchange, amqp.ExchangeTopic, true, false, false, false, nil); err != nil {
			return err
		}
		if _, err := channel.QueueDeclare(binding.Queue, true, false, false, false, quorum); err != nil {
			return err
		}
		if err := channel.QueueBind(binding.Queue, "#", binding.Exchange, false, nil); err != nil {
			return err
		}
	}
	return nil
}

// Binding routes everything from an exchange to a queue.
type Binding struct{ Exchange, Queue string }

// Bindings returns the whole topology.
func (b Broker) Bindings() []Binding {
	return []Binding{
		{b.EventsExchange, b.ConsumerQueue},
		{b.EventsExchange, b.SchedulerQueue},
		{b.DelayedExchange, b.ConsumerQueue},
	}
}

// Queue is what the broker says of a queue.
type Queue struct{ Messages, Consumers int }

// Inspect returns the state of a queue, and fails if there is none.
func (b Broker) Inspect(ctx context.Context, queue string) (Queue, error) {
	var state amqp.Queue
	err := b.Do(ctx, func(channel *amqp.Channel) (err error) {
		state, err = channel.QueueDeclarePassive(queue, true, false, false, false, nil)
		return err
	})
	return Queue{state.Messages, state.Consumers}, err
}

// Connect tests the connection and, if the topology is ours to declare, declares it.
func (b Broker) Connect(ctx context.Context) error { return b.Do(ctx, b.declare) }

// Do runs call on a connection of its own.
func (b Broker) Do(ctx context.Context, call func(*amqp.Channel) error) error {
	c, err := b.connect(ctx, "inspection", call)
	if err == nil {
		c.close()
	}
	return err
}

func received(delivery amqp.Delivery) message.Message {
	_, delayed := delivery.Headers[DelayedHeader]
	return message.Message{
		Exchange: delivery.Exchange, RoutingKey: delivery.RoutingKey, ContentType: delivery.ContentType,
		Body: delivery.Body, Delayed: delayed,
	}
}
