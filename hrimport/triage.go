package hrimport

import (
	"time"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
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

// ShownStates are those that a search of the journal can find.
var ShownStates = []State{Pending, Waiting, Done, Ignored, Parked, Replayed, Dismissed}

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

// TriageMessage decides what to do with a message that arrives at now.
func TriageMessage(m message.Message, grace intermediate.Grace, now time.Time) Triage {
	event, err := dfo.ParseEvent(m)
	if err != nil {
		return Triage{Event: event, State: Parked, Reason: err.Error()}
	}
	if !event.IsKnown() {
		return Triage{Event: event, State: Ignored}
	}
	if event.NotBefore.After(now) {
		return Triage{Event: event, State: Waiting, WakeUps: wakeUpsAfter(event.NotBefore, event, grace)}
	}
	isWakeUp := m.Delayed || m.RoutingKey == dfo.WakeUpKey
	return Triage{Event: event, State: Accepted, Urgent: !isWakeUp, WakeUps: wakeUpsAfter(now, event, grace)}
}

// wakeUpsAfter returns when access would begin, and when the change takes effect, if those follow the fetch.
func wakeUpsAfter(fetch time.Time, event dfo.Event, grace intermediate.Grace) []time.Time {
	if event.ValidFrom.IsZero() {
		return nil
	}
	var times []time.Time
	for _, day := range []calendar.Date{event.ValidFrom.Add(-grace.Start), event.ValidFrom} {
		if day.Midnight().After(fetch) {
			times = appendOnce(times, day.Midnight())
		}
	}
	return times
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
