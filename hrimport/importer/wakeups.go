package importer

import (
	"context"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
)

// returnAllowance is how long after nbf we wait for the scheduler, before PostgreSQL makes a time due itself.
const returnAllowance = 20 * time.Second

// wakeUp is a due time for which we publish a message.
func wakeUp(subject dfo.Subject, at time.Time) store.DueTime {
	return store.DueTime{Subject: subject, At: at, Allowance: returnAllowance, Publish: true}
}

// SendOutbox hands up to limit wake-ups to publish, and forgets them once it succeeds. It returns how many it took.
func (im *Importer) SendOutbox(ctx context.Context, limit int, publish func([]message.Message) error) (int, error) {
	var taken []store.WakeUp
	err := im.Store.Update(ctx, func(tx store.Tx) (err error) {
		taken, err = tx.TakeOutbox(ctx, limit)
		if err != nil || len(taken) == 0 {
			return err
		}
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		var messages []message.Message
		for _, planned := range taken {
			// FireOverdue has those whose time has passed.
			if now.Sub(planned.DueAt) <= returnAllowance {
				messages = append(messages, planned.Subject.WakeUp(planned.DueAt))
			}
		}
		if len(messages) == 0 {
			return nil
		}
		return publish(messages)
	})
	return len(taken), err
}

const fireBatch = 2000

// FireOverdue turns into work the second looks that are due, and the due times whose message came back early,
// or has not come back.
func (im *Importer) FireOverdue(ctx context.Context) error {
	if err := im.fireDueTimes(ctx); err != nil {
		return err
	}
	for {
		fired, err := im.Store.FireSecondLooks(ctx, fireBatch)
		if err != nil || fired == 0 {
			return err
		}
		signal(im.newWork)
	}
}

func (im *Importer) fireDueTimes(ctx context.Context) error {
	for {
		now, err := im.Store.Now(ctx)
		if err != nil {
			return err
		}
		fired, err := im.Store.FireOverdue(ctx, now, fireBatch)
		if err != nil || len(fired) == 0 {
			return err
		}
		signal(im.newWork)
		for _, due := range fired {
			metrics.Lateness.WithLabelValues("database").Observe(now.Sub(due).Seconds())
		}
	}
}
