// Package consumer moves deliveries from RabbitMQ into the journal, and wake-ups from the outbox to RabbitMQ.
package consumer

import (
	"context"
	"sync"
	"time"

	"dfoimport/internal/broker"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
)

const (
	outboxBatch    = broker.MaxInFlight / 2
	outboxInterval = 500 * time.Millisecond
	// outboxRetry is slow, since a broker that we may not publish to can stay so for good.
	outboxRetry = 5 * time.Second
)

// Journal stores messages, and holds the wake-ups that are to be published.
type Journal interface {
	broker.Sink
	// SendOutbox hands up to limit wake-ups to publish, forgets them if that succeeds, and returns how many it took.
	SendOutbox(ctx context.Context, limit int, publish func([]message.Message) error) (int, error)
}

// Daemon adds the consumer's parts to the board, and returns what runs them until ctx ends.
func Daemon(b broker.Broker, journal Journal, board *health.Board) func(context.Context) {
	// The database makes wake-ups due by itself, so the import is ready without the outbox.
	intake, outbox := board.Vital("consumer"), board.Optional("outbox")
	return func(ctx context.Context) {
		publisher := b.Publisher()
		defer publisher.Close()
		var group sync.WaitGroup
		group.Go(func() { b.Subscribe(ctx, b.ConsumerQueue, journal, intake) })
		outbox.Repeat(ctx, outboxInterval, func(ctx context.Context) error {
			// Until it consumes, the topology may not have been declared.
			if intake.Err() != nil {
				return outbox.Err()
			}
			err := sendOutbox(ctx, journal, publisher, b.EventsExchange)
			if err != nil && ctx.Err() == nil {
				outbox.Set(err)
				health.Sleep(ctx, outboxRetry)
			}
			return err
		})
		group.Wait()
	}
}

func sendOutbox(ctx context.Context, journal Journal, publisher *broker.Publisher, exchange string) error {
	// A batch that is under way is finished, or a shutdown would have it published twice.
	finish := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		taken, err := journal.SendOutbox(finish, outboxBatch, func(wakeUps []message.Message) error {
			return publisher.Publish(finish, exchange, wakeUps...)
		})
		if err != nil || taken < outboxBatch {
			return err
		}
	}
	return nil
}
