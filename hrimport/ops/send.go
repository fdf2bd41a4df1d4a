package ops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/broker"
	"dfoimport/internal/calendar"
	"dfoimport/internal/message"
)

// This file is for those who produce messages. They have no installation, and so there is no actor.

// Send publishes events, and returns once the broker has them.
func Send(ctx context.Context, b broker.Broker, events []dfo.Event) error {
	messages := make([]message.Message, len(events))
	for i, event := range events {
		messages[i] = event.Message()
		if _, err := dfo.ParseEvent(messages[i]); err != nil {
			return invalid("nothing was sent: %v", err)
		}
	}
	publisher := b.Publisher()
	defer publisher.Close()
	for batch := range slices.Chunk(messages, broker.MaxInFlight) {
		if err := publisher.Publish(ctx, b.EventsExchange, batch...); err != nil {
			return err
		}
	}
	return nil
}

// Reading is how the daemon would take one message.
type Reading struct {
	Place string         `json:"place"`
	State hrimport.State `json:"state"`
	dfo.Subject
	Text string `json:"text"`
	// IsFaulty means that all or a part of the message would have no effect.
	IsFaulty bool `json:"faulty"`
}

// CheckMessages says how each message in a file would be read now.
func CheckMessages(file File, visit func(Reading)) error {
	count := 0
	err := message.EachInFile(file.Name, file.Content, func(place string, m message.Message) error {
		count++
		reading := readingOf(hrimport.TriageMessage(m, intermediate.Grace{}, time.Now()))
		reading.Place = place
		visit(reading)
		return nil
	})
	if err == nil && count == 0 {
		return fmt.Errorf("%s holds no messages", file.Name)
	}
	return err
}

var subjectNames = map[dfo.Kind]string{
	dfo.Employees: "fetch employee %s",
	dfo.Positions: "fetch the holders of position %s",
	dfo.Units:     "refresh the units from Orgreg%s",
}

func readingOf(triage hrimport.Triage) Reading {
	reading := Reading{State: triage.State, Subject: triage.Subject, IsFaulty: true}
	switch triage.State {
	case hrimport.Parked:
		reading.Text = "cannot be read, since " + triage.Reason
		return reading
	case hrimport.Ignored:
		reading.Text = fmt.Sprintf("is ignored, since we do not act on the uri %q", triage.Kind)
		return reading
	default:
	}

	when := " now"
	if triage.State == hrimport.Waiting {
		when = " at " + calendar.Clock(triage.NotBefore)
	}
	reading.Text = fmt.Sprintf(subjectNames[triage.Kind], triage.ID) + when
	if len(triage.WakeUps) > 0 {
		reading.Text += fmt.Sprintf(", and again on %s and at the start of the grace before it", triage.ValidFrom)
	}
	reading.IsFaulty = triage.IsValidFromUnreadable
	if reading.IsFaulty {
		reading.Text += ". Its gyldigEtter is ignored, since it is not YYYY-MM-DD or YYYYMMDD"
	}
	return reading
}
