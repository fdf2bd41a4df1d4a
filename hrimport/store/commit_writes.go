package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"dfoimport/dfo"
	"dfoimport/internal/postgres"
)

// writes gathers a batch's rows, so that each table takes one statement.
type writes struct {
	people, tickets, done postgres.Columns
	due                   dueTimes
	cases                 caseChanges
}

func (w *writes) add(result *Result) error {
	if result.Outcome == Deferred || result.Outcome == Failed {
		return nil
	}
	if result.Ticket.Number != 0 {
		w.done.Add(dfo.Employees, result.ID, result.Ticket.Number, result.Ticket.Drawn)
	}
	record, before := result.Record, result.before
	// Also when nothing has changed, or an older fetch could still overwrite this one.
	if result.Ticket.Number > before.Ticket {
		w.tickets.Add(result.ID, result.Ticket.Number, result.Ticket.Drawn)
	}
	if record == nil {
		return nil
	}
	if !record.NextChange.IsZero() {
		w.due.add(dfo.Subject{Kind: dfo.Employees, ID: result.ID}, record.NextChange.Midnight(), returnAllowance, true)
	}
	if len(result.Cases) > 0 || (before.decoded != nil && len(before.decoded.Problems) > 0) {
		w.cases.replace(result.ID, result.Cases)
	}

	var err error
	snapshot, source := result.Source, before.Source
	if snapshot == nil {
		snapshot, err = dfo.DecodeSnapshot(source)
	} else {
		source, err = snapshot.Encode()
	}
	changed := len(result.Changes) > 0
	if err != nil || (!changed && slices.Equal(source, before.Source)) {
		return err
	}
	encoded, err := record.Encode()
	positions, units := snapshot.References()
	for _, a := range record.Affiliations {
		positions, units = append(positions, a.Position), append(units, a.OrgUnit)
	}
	changedInDFO := changed && before.Source != nil && !slices.Equal(source, before.Source)
	w.people.Add(result.ID, nullText(record.IDs.NationalID), nullText(record.IDs.Passport), record.Name(), foldName(record.Name()),
		record.Active, record.IsCurrent(), record.NextChange, arrayLiteral(positions), arrayLiteral(units), string(encoded), string(source),
		changed, storable(result.Cause), changedInDFO)
	return err
}

func (w *writes) apply(ctx context.Context, tx *sqlx.Tx) error {
	err := w.people.Exec(ctx, tx, `
		WITH batch AS (
			SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bool[], $7::bool[], $8::date[],
			                     $9::text[], $10::text[], $11::text[], $12::text[], $13::bool[], $14::text[], $15::bool[])
			AS b (id, national_id, passport, name, folded_name, active, current, next_change, positions, org_units, record, source, changed, cause, changed_in_dfo)
		), stored AS (
			INSERT INTO people (id, national_id, passport, name, folded_name, active, current, next_change, positions, org_units, record, source, changed_at)
			SELECT id, national_id, passport, name, folded_name, active, current, next_change, positions::bigint[], org_units::bigint[], record, source,
			       CASE WHEN changed_in_dfo THEN now() END FROM batch
			ON CONFLICT (id) DO UPDATE SET
				(national_id, passport, name, folded_name, active, current, next_change, positions, org_units, record, source, changed_at) =
				(excluded.national_id, excluded.passport, excluded.name, excluded.folded_name, excluded.active, excluded.current, excluded.next_change,
				 excluded.positions, excluded.org_units, excluded.record, excluded.source, coalesce(excluded.changed_at, people.changed_at))
		), queued AS (
			INSERT INTO cerebrum_queue (person) SELECT id FROM batch WHERE changed`+requeue+`
		)
		INSERT INTO versions (person, cause, record, source) SELECT id, cause, record, source FROM batch WHERE changed`)
	if err != nil {
		return err
	}
	err = w.tickets.Exec(ctx, tx, `
		INSERT INTO fetches SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[])
		ON CONFLICT (id) DO UPDATE SET ticket = excluded.ticket, fetched_at = excluded.fetched_at`)
	if err != nil {
		return err
	}
	if err := w.cases.apply(ctx, tx, importOrigin); err != nil {
		return err
	}
	if err := w.due.plan(ctx, tx); err != nil {
		return err
	}
	return finish(ctx, tx, &w.done)
}

// arrayLiteral writes the ids that are not 0 as a set, since unnest cannot give an array to each row.
func arrayLiteral[T ~int64](ids []T) string {
	var texts []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id != 0 {
			texts = append(texts, strconv.FormatInt(int64(id), 10))
		}
	}
	return "{" + strings.Join(texts, ",") + "}"
}
