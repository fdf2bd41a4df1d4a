package hrimport

import (
	"time"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/message"
)

// State is where a journaled message stands.
type State string

// The states that a message is journaled in.
const (
	Accepted State = "accepted" // Shown as Pending or Done, by whether its fetch has been committed.
	Waiting  State = "waiting"  // Its nbf lies ahead. Afterwards it is shown as Pending, then Done.
	Ignored  State = "ignored"
	Parked   State = "parked"
)

// The states that a message can reach later.
const (
	Pending   State = "pending"
	Done      State = "done"
	Replayed  State = "replayed" // Was parked, and has been journaled again.
	Dismissed State = "dismissed"
)

// Triage is what one message asks for.
type Triage struct {
	dfo.Event
	State State
	// Reason says why the message is parked.
	Reason string
	// Urgent work goes before wake-ups and retries.
	Urgent bool
	// WakeUps are the times to plan because of gyldigEtter.
	WakeUps []time.Time
}

// Sort decides what to do with a message that arrives at now.
func Sort(m message.Message, grace intermediate.Grace, now time.Time) Triage {
	event, err := dfo.ParseEvent(m)
	triage := Triage{Event: event, State: Accepted}
	switch {
	case err != nil:
		triage.State, triage.Reason = Parked, err.Error()
		return triage
	case !event.IsKnown():
		triage.State = Ignored
		return triage
	case event.NotBefore.After(now):
		triage.State, now = Waiting, event.NotBefore
	default:
		triage.Urgent = !m.Delayed && m.RoutingKey != dfo.WakeUpKey
	}
	if !event.ValidFrom.IsZero() {
		for _, days := range []int{-grace.Start, 0} {
			if at := event.ValidFrom.Add(days).Midnight(); at.After(now) {
				triage.WakeUps = appendOnce(triage.WakeUps, at)
			}
		}
	}
	return triage
}

// Retry limits for one employee.
const (
	firstRetry = 5 * time.Second
	lastRetry  = time.Hour
)

// RetryDelay returns the wait after a number of earlier failures.
func RetryDelay(earlierFailures int) time.Duration {
	return min(firstRetry<<min(earlierFailures, 10), lastRetry)
}
