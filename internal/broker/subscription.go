package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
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
	c, err := b.connect(ctx, queue)
	if err != nil {
		return err
	}
	defer c.close()
	deliveries, err := b.startConsuming(ctx, c, queue)
	if err != nil {
		return err
	}

	for ctx.Err() == nil {
		part.Set(nil)
		c.valve.open()
		batch, lastTag := nextBatch(ctx, deliveries)
		if len(batch) == 0 {
			return errors.New("the connection was lost, or the queue deleted")
		}
		c.valve.closeAfter(batchBytes / 2)
		if err := store(ctx, sink, batch, part); err != nil {
			return err
		}
		// A batch that is stored is acknowledged, also during a shutdown.
		err := c.guard(context.WithoutCancel(ctx), func() error { return c.channel.Ack(lastTag, true) })
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// startConsuming does so if the queue is there, also if the rest of the topology cannot be declared.
func (b Broker) startConsuming(ctx context.Context, c *connection, queue string) (<-chan amqp.Delivery, error) {
	var deliveries <-chan amqp.Delivery
	err := c.guard(ctx, func() (err error) {
		declareErr := b.declare(c)
		if err = c.channel.Qos(prefetch, 0, false); err == nil {
			deliveries, err = c.channel.Consume(queue, "", false, false, false, false, nil)
		}
		if err != nil {
			return cmp.Or(declareErr, err)
		}
		if declareErr != nil {
			slog.Warn("some of the topology is missing", "error", declareErr)
		}
		return nil
	})
	return deliveries, err
}

// store tries until the sink takes the batch. During a shutdown it tries once.
func store(ctx context.Context, sink Sink, batch []message.Message, part *health.Part) error {
	for {
		err := sink.Accept(context.WithoutCancel(ctx), batch)
		if err == nil {
			return nil
		}
		part.Set(fmt.Errorf("cannot store messages: %w", err))
		if !health.Sleep(ctx, retryWait) {
			return err
		}
	}
}

// nextBatch returns no messages only if ctx ended or the deliveries did.
func nextBatch(ctx context.Context, deliveries <-chan amqp.Delivery) (batch []message.Message, lastTag uint64) {
	var full <-chan time.Time
	size := 0
	for len(batch) < batchSize && size < batchBytes {
		select {
		case delivery, isOpen := <-deliveries:
			if !isOpen {
				return nil, 0 // They will be delivered again.
			}
			batch = append(batch, received(delivery))
			lastTag = delivery.DeliveryTag
			size += len(delivery.Body)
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

func received(delivery amqp.Delivery) message.Message {
	_, isDelayed := delivery.Headers[DelayedHeader]
	body := delivery.Body
	if len(body) > message.MaxKept {
		body = slices.Clone(body[:message.MaxKept])
	}
	return message.Message{
		Exchange:    delivery.Exchange,
		RoutingKey:  delivery.RoutingKey,
		ContentType: delivery.ContentType,
		Body:        body,
		Delayed:     isDelayed,
	}
}
