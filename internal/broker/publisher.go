package broker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
)

// MaxInFlight is how many messages all callers together may have in one Publisher at a time. It sizes
// the buffer for returns: the library drops a return that finds no room, and the message then looks delivered.
const MaxInFlight = 1000

// ErrUnroutable means that the exchange has no queue bound for the message.
var ErrUnroutable = errors.New("no queue is bound to it")

// Publisher publishes persistent messages with confirms. It has a connection of its own, since a blocked
// publisher would stall acknowledgements too. It is safe for concurrent use.
type Publisher struct {
	broker Broker

	mu      sync.Mutex
	current *publishing
}

type publishing struct {
	*connection
	returns chan amqp.Return
	closed  chan *amqp.Error
}

// Publisher returns a publisher, which connects when first used.
func (b Broker) Publisher() *Publisher { return &Publisher{broker: b} }

// Publish returns nil once every message is safe in a queue. After an error some of them may be.
func (p *Publisher) Publish(ctx context.Context, exchange string, messages ...message.Message) error {
	start := time.Now()
	err := p.publish(ctx, exchange, messages)
	metrics.Request("rabbitmq", start, err)
	if err != nil {
		return fmt.Errorf("rabbitmq, exchange %s: %w", exchange, err)
	}
	return nil
}

func (p *Publisher) publish(ctx context.Context, exchange string, messages []message.Message) error {
	c, err := p.connection(ctx)
	if err != nil {
		return err
	}
	if err := c.guard(ctx, func() error { return c.send(ctx, exchange, messages) }); err != nil {
		c.close()
		return err
	}
	return nil
}

// Close ends the connection.
func (p *Publisher) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil {
		p.current.close()
	}
}

func (p *Publisher) connection(ctx context.Context) (*publishing, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !p.current.channel.IsClosed() {
		return p.current, nil
	}
	c, err := p.broker.connect(ctx, "publisher")
	if err != nil {
		return nil, err
	}
	if err := c.guard(ctx, func() error { return c.channel.Confirm(false) }); err != nil {
		c.close()
		return nil, err
	}
	p.current = &publishing{
		connection: c,
		returns:    c.channel.NotifyReturn(make(chan amqp.Return, MaxInFlight)),
		closed:     c.channel.NotifyClose(make(chan *amqp.Error, 1)),
	}
	return p.current, nil
}

func (c *publishing) send(ctx context.Context, exchange string, messages []message.Message) error {
	confirms := make([]*amqp.DeferredConfirmation, len(messages))
	for i, m := range messages {
		out := amqp.Publishing{ContentType: m.ContentType, Body: m.Body, DeliveryMode: amqp.Persistent}
		if m.Delayed {
			out.Headers = amqp.Table{DelayedHeader: true}
		}
		const mandatory, immediate = true, false
		confirm, err := c.channel.PublishWithDeferredConfirmWithContext(ctx, exchange, m.RoutingKey, mandatory, immediate, out)
		if err != nil {
			return c.reason(err)
		}
		confirms[i] = confirm
	}
	for _, confirm := range confirms {
		if !confirm.Wait() {
			return c.reason(errors.New("the broker did not confirm the message"))
		}
	}
	// A return comes before its confirm, and is left unread so that every caller on this connection sees
	// it. A caller whose own message was routed then repeats it, which is harmless.
	if len(c.returns) > 0 {
		return ErrUnroutable
	}
	return nil
}

// reason prefers the broker's own words for why the channel closed.
func (c *publishing) reason(fallback error) error {
	select {
	case err := <-c.closed:
		if err != nil {
			return err
		}
	default:
	}
	return fallback
}
