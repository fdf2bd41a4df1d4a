package importer

import (
	"context"
	"log/slog"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
)

// Ping reports whether messages can be accepted.
func (im *Importer) Ping(ctx context.Context) error { return im.Store.Ping(ctx) }

// Accept journals messages from the broker, together with the work and the due times that they ask for.
func (im *Importer) Accept(ctx context.Context, messages []message.Message) error {
	var triaged []hrimport.Triage
	err := im.Store.Update(ctx, func(tx store.Tx) (err error) {
		triaged, err = im.Journal(ctx, tx, messages, "")
		return err
	})
	if err != nil {
		return err
	}
	signal(im.newWork)
	for _, triage := range triaged {
		metrics.Messages.WithLabelValues(string(triage.State)).Inc()
		if triage.State == hrimport.Parked {
			slog.Warn("message parked", "reason", triage.Reason)
		}
	}
	return nil
}

// Triage returns what each of the messages would ask for, if it came now.
func (im *Importer) Triage(ctx context.Context, tx store.Tx, messages []message.Message) ([]hrimport.Triage, error) {
	now, err := tx.Now(ctx)
	if err != nil {
		return nil, err
	}
	triaged := make([]hrimport.Triage, len(messages))
	for i, m := range messages {
		triaged[i] = hrimport.TriageMessage(m, im.Profile.Grace, now)
	}
	return triaged, nil
}

// Journal triages messages, and stores them with all that they ask for. replayedBy is "" if they come from
// the broker.
func (im *Importer) Journal(
	ctx context.Context, tx store.Tx, messages []message.Message, replayedBy string,
) ([]hrimport.Triage, error) {
	triaged, err := im.Triage(ctx, tx, messages)
	if err != nil {
		return nil, err
	}
	arrivals := make([]store.Arrival, len(messages))
	var planned, returned []store.DueTime
	for i, triage := range triaged {
		arrivals[i] = arrivalOf(messages[i], triage, replayedBy)
		planned = append(planned, dueTimesOf(arrivals[i])...)
		if triage.State == hrimport.Accepted && !triage.NotBefore.IsZero() {
			returned = append(returned, store.DueTime{Subject: triage.Subject, At: triage.NotBefore})
		}
	}

	if err := tx.PlanDueTimes(ctx, planned); err != nil {
		return nil, err
	}
	if err := tx.MarkReturned(ctx, returned); err != nil {
		return nil, err
	}
	return triaged, tx.AddToJournal(ctx, arrivals)
}

func arrivalOf(m message.Message, triage hrimport.Triage, replayedBy string) store.Arrival {
	arrival := store.Arrival{Message: m, Triage: triage, ReplayedBy: replayedBy}
	switch {
	case replayedBy != "":
		arrival.Cause = "replay by " + replayedBy + ", message"
		arrival.Triage.Urgent = true
	case triage.Urgent:
		arrival.Cause = "message"
	default:
		arrival.Cause = "wake-up, message"
	}
	return arrival
}

// dueTimesOf returns the times to plan because of a message's nbf and gyldigEtter.
func dueTimesOf(arrival store.Arrival) []store.DueTime {
	triage := arrival.Triage
	var times []store.DueTime
	for _, at := range triage.WakeUps {
		times = append(times, wakeUp(triage.Subject, at))
	}
	if triage.State != hrimport.Waiting {
		return times
	}

	due := store.DueTime{Subject: triage.Subject, At: triage.NotBefore}
	// A message that the scheduler has sent back early will not come again, so there is nothing to wait for.
	if !arrival.Message.Delayed {
		due.Allowance = returnAllowance
		// A replay did not pass the events exchange, so the scheduler has not seen it.
		due.Publish = arrival.ReplayedBy != ""
	}
	return append(times, due)
}
