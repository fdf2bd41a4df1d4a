package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/internal/health"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
)

const (
	batchSize  = 500
	batchBytes = 4 << 20
	// batchWait is how long a first message waits for company.
	batchWait = 3 * time.Millisecond
	prefetch  = 2 * batchSize
	retryWait = time.Second
)

// Sink is where a subscription keeps messages.
type Sink interface {
	// Ping fails while the sink cannot take messages.
	Ping(ctx context.Context) error
	// Accept stores the messages durably. After an error it is given the same ones again.
	Accept(ctx context.Context, messages []message.Message) error
}

// Subscribe moves messages from a queue to the sink until ctx ends, and acknowledges each batch once it
// is stored. It reconnects for ever. While the sink fails it holds its deliveries, since every
// redelivery counts towards a quorum queue's limit.
func (b Broker) Subscribe(ctx context.Context, queue string, sink Sink, part *health.Part) {
	part.Repeat(ctx, retryWait, func(ctx context.Context) error {
		if err := sink.Ping(ctx); err != nil {
			return fmt.Errorf("waiting for its store: %w", err)
		}
		err := b.consume(ctx, queue, sink, part)
		metrics.PeerErrors.WithLabelValues("rabbitmq").Inc()
		return fmt.Errorf("rabbitmq, queue %s: %w", queue, err)
	})
}

func (b Broker) consume(ctx context.Context, queue string, sink Sink, part *health.Part) error {
	var deliveries <-chan amqp.Delivery
	c, err := b.connect(ctx, queue, func(channel *amqp.Channel) (err error) {
		if err := b.declare(channel); err != nil {
			return fmt.Errorf("declare the topology (set broker.declare to false if someone else owns it): %w", err)
		}
		if err := channel.Qos(prefetch, 0, false); err != nil {
			return err
		}
		deliveries, err = channel.Consume(queue, "", false, false, false, false, nil)
		return err
	})
	if err != nil {
		return err
	}
	defer c.close()

	for ctx.Err() == nil {
		part.Set(nil)
		batch, lastTag := nextBatch(ctx, deliveries)
		if len(batch) == 0 {
			return errors.New("the connection was lost, or the queue deleted")
		}
		// A batch that is under way is finished, also during a shutdown.
		finish := context.WithoutCancel(ctx)
		for err := sink.Accept(finish, batch); err != nil; err = sink.Accept(finish, batch) {
			part.Set(fmt.Errorf("cannot store messages: %w", err))
			if !health.Sleep(ctx, retryWait) {
				return err
			}
		}
		if err := c.guard(finish, func() error { return c.channel.Ack(lastTag, true) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// nextBatch returns no messages only if ctx ended or the deliveries did.
func nextBatch(ctx context.Context, deliveries <-chan amqp.Delivery) (batch []message.Message, lastTag uint64) {
	var full <-chan time.Time
	for size := 0; len(batch) < batchSize && size < batchBytes; {
		select {
		case delivery, open := <-deliveries:
			if !open {
				return nil, 0 // They will be delivered again.
			}
			batch, lastTag, size = append(batch, received(delivery)), delivery.DeliveryTag, size+len(delivery.Body)
			if full == nil {
				full = time.After(batchWait)
			}
		case <-full:
			return batch, lastTag
		case <-ctx.Done():
			return batch, lastTag
		}
	}
	return batch, lastTag
}
