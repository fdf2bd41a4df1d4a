package broker

import (
	"context"
	"errors"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	heartbeat   = 5 * time.Second
	dialTimeout = 5 * time.Second
	// callTimeout bounds the library's calls, none of which has a time-out of its own.
	callTimeout = 10 * time.Second
)

// connection is one AMQP connection with one channel. After any failure it is dropped whole: the
// library's own recovery can settle deliveries that were never read.
type connection struct {
	conn    *amqp.Connection
	channel *amqp.Channel
	valve   *valve
}

func (b Broker) connect(ctx context.Context, purpose string) (*connection, error) {
	tlsConfig, err := b.TLS.Load()
	if err != nil {
		return nil, err
	}
	c := &connection{}
	dial := func(network, address string) (net.Conn, error) {
		socket, err := amqp.DefaultDial(dialTimeout)(network, address)
		c.valve = newValve(socket)
		return c.valve, err
	}
	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName("dfoimport " + purpose)
	config := amqp.Config{Heartbeat: heartbeat, TLSClientConfig: tlsConfig, Properties: properties, Dial: dial}
	if c.conn, err = amqp.DialConfig(b.URL, config); err != nil {
		return nil, err
	}

	err = c.guard(ctx, func() (err error) {
		c.channel, err = c.conn.Channel()
		return err
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

var errNoAnswer = errors.New("the broker does not answer, or blocks publishers")

// guard closes the connection if call takes too long, which is the only way to free it.
func (c *connection) guard(ctx context.Context, call func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, c.close)
	defer stopWatching()
	err := call()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *connection) close() {
	c.valve.open()
	_ = c.conn.CloseDeadline(time.Now().Add(time.Second))
}

// Do runs call on a connection of its own.
func (b Broker) Do(ctx context.Context, call func(*amqp.Channel) error) error {
	c, err := b.connect(ctx, "inspection")
	if err != nil {
		return err
	}
	defer c.close()
	return c.guard(ctx, func() error { return call(c.channel) })
}
