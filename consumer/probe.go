package consumer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"dfoimport/internal/broker"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
)

const probePatience = 5 * time.Second

// ErrUnproven means that a probe was routed, but that nothing shows where to.
var ErrUnproven = errors.New("the probe could not be traced, since the daemon is busy or only partly running")

// Journaled reports whether the consumer has stored a message.
type Journaled func(ctx context.Context, exchange, routingKey string) (bool, error)

// Probe tests one binding with a message, since AMQP cannot list bindings. The consumer journals the
// probe as ignored.
func Probe(ctx context.Context, b broker.Broker, binding broker.Binding, journaled Journaled) error {
	before, err := b.Inspect(ctx, binding.Queue)
	if err != nil {
		return err
	}
	probe := message.Message{RoutingKey: "dfoimport.probe." + rand.Text(), Body: []byte(`{"uri": "dfoimport:probe"}`)}
	// A running scheduler leaves no trace of a message but by sending it on.
	journaledFrom, viaScheduler := binding.Exchange, binding.Queue == b.SchedulerQueue
	if viaScheduler {
		journaledFrom, probe.Body = b.DelayedExchange, fmt.Appendf(nil, `{"uri": "dfoimport:probe", "nbf": %d}`, time.Now().Unix())
	}
	publisher := b.Publisher()
	defer publisher.Close()
	if err := publisher.Publish(ctx, binding.Exchange, probe); err != nil {
		return err
	}

	for deadline := time.Now().Add(probePatience); time.Now().Before(deadline) && health.Sleep(ctx, 50*time.Millisecond); {
		var arrived bool
		if before.Consumers > 0 {
			arrived, err = journaled(ctx, journaledFrom, probe.RoutingKey)
		} else {
			var after broker.Queue
			after, err = b.Inspect(ctx, binding.Queue)
			arrived = after.Messages > before.Messages
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnproven, err)
		}
		if arrived {
			return nil
		}
	}
	consumer, err := b.Inspect(ctx, b.ConsumerQueue)
	if before.Consumers > 0 && (err != nil || consumer.Consumers == 0 || consumer.Messages > 0) {
		return ErrUnproven
	}
	return errors.New("the probe did not arrive")
}
