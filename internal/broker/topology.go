package broker

import (
	"context"
	"errors"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

// deliveryLimit lifts RabbitMQ 4's limit of 20 redeliveries. On 3.10, -1 would drop at the first.
const deliveryLimit = 1_000_000_000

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
	return Queue{Messages: state.Messages, Consumers: state.Consumers}, err
}

// Connect tests the connection and, if the topology is ours to declare, declares what is missing of it.
func (b Broker) Connect(ctx context.Context) error {
	c, err := b.connect(ctx, "topology")
	if err != nil {
		return err
	}
	defer c.close()
	return c.guard(ctx, func() error { return b.declare(c) })
}

// declare leaves alone what is there. INTARK's portal makes its queue with other arguments than ours, and
// declaring that one again would be refused.
func (b Broker) declare(c *connection) error {
	if !b.Declare {
		return nil
	}
	var failures []error
	for _, binding := range b.Bindings() {
		if err := c.declare(binding); err != nil {
			failures = append(failures, fmt.Errorf("declare %s → %s: %w", binding.Exchange, binding.Queue, err))
		}
	}
	return errors.Join(failures...)
}

func (c *connection) declare(binding Binding) error {
	isNewExchange, err := c.makeIfMissing(func(channel *amqp.Channel) error {
		return channel.ExchangeDeclarePassive(binding.Exchange, amqp.ExchangeTopic, true, false, false, false, nil)
	}, func(channel *amqp.Channel) error {
		return channel.ExchangeDeclare(binding.Exchange, amqp.ExchangeTopic, true, false, false, false, nil)
	})
	if err != nil {
		return err
	}
	isNewQueue, err := c.makeIfMissing(func(channel *amqp.Channel) error {
		_, err := channel.QueueDeclarePassive(binding.Queue, true, false, false, false, nil)
		return err
	}, func(channel *amqp.Channel) error {
		quorum := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum, "x-delivery-limit": int64(deliveryLimit)}
		_, err := channel.QueueDeclare(binding.Queue, true, false, false, false, quorum)
		return err
	})
	if err != nil {
		return err
	}

	// AMQP cannot list bindings. If we may not bind two things that someone else made, they have bound them.
	err = c.onSpareChannel(func(channel *amqp.Channel) error {
		return channel.QueueBind(binding.Queue, "#", binding.Exchange, false, nil)
	})
	if hasCode(err, amqp.AccessRefused) && !isNewExchange && !isNewQueue {
		return nil
	}
	return err
}

func (c *connection) makeIfMissing(find, create func(*amqp.Channel) error) (isNew bool, err error) {
	if err := c.onSpareChannel(find); !hasCode(err, amqp.NotFound) {
		return false, err
	}
	return true, c.onSpareChannel(create)
}

// onSpareChannel is for a call that may be refused, since that closes the channel.
func (c *connection) onSpareChannel(call func(*amqp.Channel) error) error {
	channel, err := c.conn.Channel()
	if err != nil {
		return err
	}
	defer channel.Close()
	return call(channel)
}

func hasCode(err error, code int) bool {
	refusal, ok := errors.AsType[*amqp.Error](err)
	return ok && refusal.Code == code
}
