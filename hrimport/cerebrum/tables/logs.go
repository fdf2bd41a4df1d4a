package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/lenient"
	"dfoimport/internal/postgres"
)

const changeProgram = "dfoimport"

// logRows gathers entries for those of the four logs that the site has.
type logRows struct {
	tx              *Tx
	changes, events postgres.Columns
}

type auditMetadata struct {
	Change       plan.ChangeType `json:"change"`
	Program      string          `json:"change_program"`
	OperatorType string          `json:"operator_type"`
	OperatorName string          `json:"operator_name"`
	EntityType   string          `json:"entity_type"`
	EntityName   *string         `json:"entity_name"`
	TargetType   *string         `json:"target_type"`
	TargetName   *string         `json:"target_name"`
}

type eventData struct {
	Attributes []string      `json:"attributes"`
	Objects    []eventObject `json:"objects,omitempty"`
	Context    []string      `json:"context,omitempty"`
}

type eventObject struct {
	ID    int64  `json:"object_id"`
	Type  string `json:"object_type"`
	Ident string `json:"object_ident"`
}

// encode sorts keys and leaves non-ASCII as it is, as Cerebrum does.
func encode[T params | auditMetadata | eventData](value T) *string {
	encoded, _ := json.Marshal(value, json.Deterministic(true), lenient.Options) // It cannot fail on these types.
	return new(string(encoded))
}

// add takes the entries of one person or group.
func (l *logRows) add(entries []entry) {
	if len(l.tx.Logs()) == 0 {
		return
	}
	for _, e := range entries {
		l.addChange(e)
	}
	// Cerebrum sends a subject's events in this order.
	for _, turn := range []verb{create, add, modify, remove} {
		for _, e := range entries {
			if e.verb == turn {
				l.addEvent(e)
			}
		}
	}
}

func (l *logRows) addChange(e entry) {
	metadata := auditMetadata{
		Change:       e.change,
		Program:      changeProgram,
		OperatorType: "account",
		OperatorName: l.tx.settings.InitialAccount,
		EntityType:   e.subject.Kind,
	}
	if e.subject.Name != "" {
		metadata.EntityName = &e.subject.Name
	}
	var destination *int64
	if e.destination != nil {
		destination = &e.destination.ID
		metadata.TargetType = &e.destination.Kind
	}
	var parameters *string
	if len(e.params) > 0 {
		parameters = encode(e.params)
	}
	l.changes.Add(l.tx.code(changeTypes, string(e.change)), e.subject.ID, destination, parameters, encode(metadata))
}

func (l *logRows) addEvent(e entry) {
	data := eventData{Attributes: e.attributes, Context: e.subject.Spreads}
	if object := e.destination; object != nil {
		data.Objects = []eventObject{{ID: object.ID, Type: object.Kind, Ident: strconv.FormatInt(object.ID, 10)}}
	}
	ident := cmp.Or(e.subject.Name, strconv.FormatInt(e.subject.ID, 10))
	l.events.Add(e.verb, e.subject.ID, e.subject.Kind, ident, encode(data))
}

// write sends the entries once, for all the logs that share them.
func (l *logRows) write(ctx context.Context) error {
	parts := []string{`
		WITH entries AS MATERIALIZED (
			SELECT *, $6::numeric AS operator FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[], $5::text[])
			WITH ORDINALITY AS e (change, subject, destination, params, metadata, place)
		)`}
	for _, log := range l.tx.Logs() {
		if insert := logInserts[log]; insert != "" {
			parts = append(parts, "into_"+log+" AS ("+insert+")")
		}
	}
	if err := l.changes.Exec(ctx, l.tx.tx, strings.Join(parts, ", ")+" SELECT", l.tx.writing.operator); err != nil {
		return fmt.Errorf("write the logs: %w", err)
	}

	if !slices.Contains(l.tx.Logs(), "events") {
		return nil
	}
	err := l.events.Exec(ctx, l.tx.tx, `
		INSERT INTO events (event_id, event_type, subject_id, subject_type, subject_ident, event_data)
		SELECT nextval('events_seq'), * FROM unnest($1::text[], $2::numeric[], $3::text[], $4::text[], $5::text[])`)
	if err != nil {
		return fmt.Errorf("write events: %w", err)
	}
	return nil
}

var logInserts = map[string]string{
	"change_log": `
		INSERT INTO change_log (change_id, change_type_id, subject_entity, dest_entity, change_params, change_program)
		SELECT nextval('change_log_seq'), change, subject, destination, params, '` + changeProgram + `' FROM entries`,
	"audit_log": `
		INSERT INTO audit_log (record_id, change_type, entity, target, params, metadata, operator)
		SELECT nextval('audit_log_seq'), change, subject, destination, params::jsonb, metadata::jsonb, operator
		FROM entries`,
	"event_log": `
		INSERT INTO event_log (event_id, event_type, subject_entity, dest_entity, change_params, target_system)
		SELECT nextval('event_log_seq'), change, subject, destination, params, target_system
		FROM entries JOIN event_to_target ON event_type = change ORDER BY place`,
}
