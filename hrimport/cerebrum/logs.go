package cerebrum

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"dfoimport/internal/lenient"
	"dfoimport/internal/postgres"
)

const changeProgram = "dfoimport"

// logs gathers entries for those of the four logs that the site has.
type logs struct {
	*site
	changes, events postgres.Columns
}

type auditMetadata struct {
	Change       changeType `json:"change"`
	Program      string     `json:"change_program"`
	OperatorType string     `json:"operator_type"`
	OperatorName string     `json:"operator_name"`
	EntityType   string     `json:"entity_type"`
	EntityName   *string    `json:"entity_name"`
	TargetType   *string    `json:"target_type"`
	TargetName   *string    `json:"target_name"`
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

// encode cannot fail on our own types. It sorts keys and leaves non-ASCII as it is, as Cerebrum does.
func encode[T any](value T) *string {
	encoded, _ := json.Marshal(value, json.Deterministic(true), lenient.Options)
	return new(string(encoded))
}

// add takes the entries of one person or group.
func (l *logs) add(entries []entry) {
	if len(l.logTables) == 0 {
		return
	}
	for _, e := range entries {
		metadata := auditMetadata{Change: e.is, Program: changeProgram, OperatorType: "account", OperatorName: l.InitialAccount, EntityType: e.subject.kind}
		var destination *int64
		var parameters *string
		if e.subject.name != "" {
			metadata.EntityName = &e.subject.name
		}
		if e.destination != nil {
			destination, metadata.TargetType = &e.destination.id, &e.destination.kind
		}
		if len(e.params) > 0 {
			parameters = encode(e.params)
		}
		l.changes.Add(l.code(changeTypes, string(e.is)), e.subject.id, destination, parameters, encode(metadata))
	}
	for _, verb := range []verb{create, add, modify, remove} {
		for _, e := range entries {
			if e.verb != verb {
				continue
			}
			data := eventData{Attributes: e.attributes, Context: e.subject.spreads}
			if e.destination != nil {
				data.Objects = []eventObject{{e.destination.id, e.destination.kind, fmt.Sprint(e.destination.id)}}
			}
			l.events.Add(verb, e.subject.id, e.subject.kind, cmp.Or(e.subject.name, fmt.Sprint(e.subject.id)), encode(data))
		}
	}
}

// write sends the entries once, for all the logs that share them.
func (l *logs) write(ctx context.Context, tx *sqlx.Tx) error {
	parts := []string{`
		WITH entries AS MATERIALIZED (
			SELECT *, $6::numeric AS operator FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[], $5::text[])
			WITH ORDINALITY AS e (change, subject, destination, params, metadata, place)
		)`}
	for _, log := range l.logTables {
		if insert := logInserts[log]; insert != "" {
			parts = append(parts, "into_"+log+" AS ("+insert+")")
		}
	}
	if err := l.changes.Exec(ctx, tx, strings.Join(parts, ", ")+" SELECT", l.operator); err != nil || !slices.Contains(l.logTables, "events") {
		return err
	}
	return l.events.Exec(ctx, tx, `
		INSERT INTO events (event_id, event_type, subject_id, subject_type, subject_ident, event_data)
		SELECT nextval('events_seq'), * FROM unnest($1::text[], $2::numeric[], $3::text[], $4::text[], $5::text[])`)
}

var logInserts = map[string]string{
	"change_log": `
		INSERT INTO change_log (change_id, change_type_id, subject_entity, dest_entity, change_params, change_program)
		SELECT nextval('change_log_seq'), change, subject, destination, params, '` + changeProgram + `' FROM entries`,
	"audit_log": `
		INSERT INTO audit_log (record_id, change_type, entity, target, params, metadata, operator)
		SELECT nextval('audit_log_seq'), change, subject, destination, params::jsonb, metadata::jsonb, operator FROM entries`,
	"event_log": `
		INSERT INTO event_log (event_id, event_type, subject_entity, dest_entity, change_params, target_system)
		SELECT nextval('event_log_seq'), change, subject, destination, params, target_system
		FROM entries JOIN event_to_target ON event_type = change ORDER BY place`,
}
