package broker

import (
	"context"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/internal/message"
)

// Drain hands the messages that a queue has now to keep, a batch at a time. If take is set, each batch is
// acknowledged once keep has returned nil. Whatever is not acknowledged goes back to the queue.
func (b Broker) Drain(ctx context.Context, queue string, take bool, keep func([]message.Message) error) error {
	state, err := b.Inspect(ctx, queue)
	if err != nil {
		return fmt.Errorf("rabbitmq, queue %s: %w", queue, err)
	}
	c, err := b.connect(ctx, "replay")
	if err != nil {
		return fmt.Errorf("rabbitmq: %w", err)
	}
	defer c.close()

	// What arrives meanwhile is left, or a queue that keeps filling would never let us end.
	for left := state.Messages; left > 0; {
		batch, lastTag, err := c.get(ctx, queue, min(left, batchSize))
		if err != nil || len(batch) == 0 {
			return err
		}
		left -= len(batch)
		if err := keep(batch); err != nil {
			return err
		}
		if !take {
			continue
		}
		if err := c.guard(ctx, func() error { return c.channel.Ack(lastTag, true) }); err != nil {
			return fmt.Errorf("rabbitmq, queue %s: %w", queue, err)
		}
	}
	// An acknowledgement has no answer, but closing the channel has, and comes after it.
	return c.guard(ctx, c.channel.Close)
}

func (c *connection) get(ctx context.Context, queue string, limit int) (batch []message.Message, lastTag uint64, err error) {
	for size := 0; len(batch) < limit && size < batchBytes; {
		var delivery amqp.Delivery
		var hasMessage bool
		err := c.guard(ctx, func() (err error) {
			delivery, hasMessage, err = c.channel.Get(queue, false)
			return err
		})
		if err != nil {
			return nil, 0, fmt.Errorf("rabbitmq, queue %s: %w", queue, err)
		}
		if !hasMessage {
			break
		}
		batch = append(batch, received(delivery))
		lastTag = delivery.DeliveryTag
		size += len(delivery.Body)
	}
	return batch, lastTag, nil
}
