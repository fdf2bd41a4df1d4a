package dfo

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
	"dfoimport/internal/message"
)

// WakeUpKey is the routing key of the wake-ups that we publish.
const WakeUpKey = "dfoimport.wakeup"

// MessageSchema is the JSON Schema of an event.
//
//go:embed message.schema.json
var MessageSchema string

// Kind is the uri of an event: the kind of object that changed.
type Kind string

// The kinds that we act on.
const (
	Employees Kind = "dfo:ansatte"
	Positions Kind = "dfo:stillinger"
	Units     Kind = "dfo:organisasjoner"
)

// Kinds lists them.
var Kinds = []Kind{Employees, Positions, Units}

// Subject is what an event asks us to fetch. Units are fetched all at once, so they have no ID.
type Subject struct {
	Kind Kind            `db:"kind" json:"uri"`
	ID   intermediate.ID `db:"subject" json:"id"`
}

func (s Subject) String() string { return strings.TrimSpace(string(s.Kind) + " " + s.ID.String()) }

// IsKnown reports whether we act on this kind of object.
func (s Subject) IsKnown() bool { return slices.Contains(Kinds, s.Kind) }

// Event is a message from DFØ, or a wake-up.
type Event struct {
	Subject
	// NotBefore is the nbf, or zero.
	NotBefore time.Time
	// ValidFrom is the gyldigEtter, or none if that is absent or unreadable.
	ValidFrom             calendar.Date
	IsValidFromUnreadable bool
}

// Message returns the event as a producer would send it.
func (e Event) Message() message.Message {
	body := fmt.Appendf(nil, `{"uri": "%s"`, e.Kind)
	if e.ID != 0 {
		body = fmt.Appendf(body, `, "id": "%s"`, e.ID)
	}
	if !e.ValidFrom.IsZero() {
		body = fmt.Appendf(body, `, "gyldigEtter": "%s"`, e.ValidFrom)
	}
	if !e.NotBefore.IsZero() {
		body = fmt.Appendf(body, `, "nbf": %d`, e.NotBefore.Unix())
	}
	return message.Message{RoutingKey: "dfoimport.send", ContentType: "application/json", Body: append(body, '}')}
}

// ParseEvent reads a message. With an error it still returns as much of the subject as it could read.
func ParseEvent(m message.Message) (Event, error) {
	var body struct {
		ID        lenient.Value `json:"id"`
		URI       lenient.Value `json:"uri"`
		ValidFrom lenient.Value `json:"gyldigEtter"`
		message.NotBefore
	}
	if err := message.Decode(m, &body); err != nil {
		return Event{}, err
	}
	event := Event{Subject: Subject{Kind: Kind(intermediate.Scrub(strings.ToLower(body.URI.String())))}}
	if event.Kind == "" {
		return event, errors.New("the body has no uri that is text")
	}
	var err error
	if event.Kind == Employees || event.Kind == Positions {
		if event.ID, err = intermediate.ParseID(body.ID.String()); err != nil {
			return event, fmt.Errorf("the id is missing or unreadable: %w", err)
		}
	}
	validFrom, isReadable := body.ValidFrom.Date()
	event.IsValidFromUnreadable = !isReadable
	event.ValidFrom = validFrom.AsEnd()
	event.NotBefore, err = body.Time()
	return event, err
}

// WakeUp returns the message that asks for the subject again at a time.
func (s Subject) WakeUp(at time.Time) message.Message {
	body := fmt.Appendf(nil, `{"id": "%d", "uri": "%s", "nbf": %d}`, s.ID, s.Kind, at.Unix())
	return message.Message{RoutingKey: WakeUpKey, ContentType: "application/json", Body: body}
}
