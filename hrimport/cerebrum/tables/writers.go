package tables

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// This file finds out what the other imports are doing: a legacy one, and Cerebrum's own DFØ import.

// LegacyUnit is a unit with live SAP affiliations.
type LegacyUnit struct {
	Unit         int64
	Affiliations int
	// Confirmed is the last day on which the legacy import wrote one of them.
	Confirmed calendar.Date
}

// LegacyUnits returns them all.
func (t *Tx) LegacyUnits(ctx context.Context) ([]LegacyUnit, error) {
	units, err := postgres.Select[LegacyUnit](ctx, t.tx, `
		SELECT ou_id AS unit, count(*) AS affiliations, max(last_date) AS confirmed FROM person_affiliation_source
		WHERE source_system = $1 AND `+isLive+` GROUP BY ou_id`, t.code(sources, plan.LegacySource))
	if err != nil {
		return nil, fmt.Errorf("count the live affiliations of %s: %w", plan.LegacySource, err)
	}
	return units, nil
}

// HasLegacyEmployments reports whether the legacy import has filled person_employment. Without the grant to read
// it, any row counts.
func (t *Tx) HasLegacyEmployments(ctx context.Context) (bool, error) {
	persons, isKnown, err := t.PersonsIn(ctx, Employments, plan.LegacySource)
	if err != nil || isKnown {
		return len(persons) > 0, err
	}
	var hasRows bool
	err = t.tx.GetContext(ctx, &hasRows, `SELECT pg_relation_size(to_regclass($1)) > 0`, Employments.Name)
	return hasRows, err
}

// OnlyInLegacyGroup returns the persons who are in the legacy reservation group, and not in ours.
func (t *Tx) OnlyInLegacyGroup(ctx context.Context) ([]int64, error) {
	const members = `SELECT member_id FROM group_member JOIN entity_name ON entity_id = group_id WHERE value_domain = $1`
	ids, err := postgres.Select[int64](ctx, t.tx,
		members+` AND entity_name = $2 EXCEPT `+members+` AND entity_name = $3 ORDER BY 1`,
		t.code(domains, groupNames), t.settings.LegacyReservationGroup, t.settings.ReservationGroup)
	if err != nil {
		return nil, fmt.Errorf("read the reservation groups: %w", err)
	}
	return ids, nil
}

const byOwnImport = `change_program LIKE 'Cerebrum.modules.no.dfo%'`

// Numbered is a person with an employee number, and one unit where they have a live affiliation from DFØ.
type Numbered struct {
	Person   int64
	Employee intermediate.ID
	Unit     intermediate.Stedkode
}

// LiveEmployees returns everyone who has a live affiliation from DFØ.
func (t *Tx) LiveEmployees(ctx context.Context) ([]Numbered, error) {
	type row struct {
		Person, Unit int64
		Number       string
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT DISTINCT ON (person_id) person_id AS person, ou_id AS unit, external_id AS number
		FROM person_affiliation_source a
		JOIN entity_external_id i ON (entity_id, i.source_system, id_type) = (person_id, $1, $2)
		WHERE a.source_system = $1 AND `+isLive+` ORDER BY person_id, precedence`,
		t.code(sources, plan.OurSource), t.code(idTypes, plan.EmployeeNumber))
	if err != nil {
		return nil, fmt.Errorf("list the live affiliations of %s: %w", plan.OurSource, err)
	}
	var live []Numbered
	for _, row := range rows {
		if id, err := intermediate.ParseID(row.Number); err == nil {
			live = append(live, Numbered{Person: row.Person, Employee: id, Unit: t.Site.Units.Stedkode(row.Unit)})
		}
	}
	return live, nil
}

// LastWrittenByUs returns those of the people whom we have changed since Cerebrum's own import last did.
func (t *Tx) LastWrittenByUs(ctx context.Context, people []Numbered) ([]Numbered, error) {
	if len(people) == 0 {
		return nil, nil
	}
	canRead, err := t.canReadChangeLog(ctx)
	if err != nil || !canRead {
		return nil, err
	}
	persons := make(pq.Int64Array, len(people))
	for i, person := range people {
		persons[i] = person.Person
	}
	ours, err := postgres.Select[int64](ctx, t.tx, `
		SELECT person FROM unnest($1::numeric[]) AS person, LATERAL (
			SELECT change_program FROM change_log
			WHERE subject_entity = person AND (change_program = $2 OR `+byOwnImport+`) ORDER BY change_id + 0 DESC LIMIT 1
		) AS last WHERE change_program = $2 ORDER BY person`, persons, changeProgram)
	if err != nil {
		return nil, fmt.Errorf("read the change log: %w", err)
	}
	return slices.DeleteFunc(people, func(n Numbered) bool {
		_, isOurs := slices.BinarySearch(ours, n.Person)
		return !isOurs
	}), nil
}

func (t *Tx) canReadChangeLog(ctx context.Context) (bool, error) {
	lacking, err := t.lackingGrants(ctx, grants{"change_log": "SELECT"})
	return err == nil && len(lacking) == 0, err
}

// OwnImportChange returns when Cerebrum's own DFØ import last logged a change, or nil unless that was both in the
// last day and after a time.
func (t *Tx) OwnImportChange(ctx context.Context, after time.Time) (at *time.Time, err error) {
	canRead, err := t.canReadChangeLog(ctx)
	if err != nil || !canRead {
		return nil, err
	}
	// The log has no index on the time, so it is read backwards until an entry is too old.
	err = t.tx.GetContext(ctx, &at, `
		WITH period AS (SELECT greatest($1::timestamptz, now() - interval '1 day') AS since)
		SELECT max(tstamp)::timestamptz FROM change_log, period
		WHERE `+byOwnImport+` AND tstamp > since AND change_id > coalesce((
			SELECT change_id FROM change_log, period WHERE tstamp < since - interval '1 hour'
			ORDER BY change_id DESC LIMIT 1), -1)`, after)
	if err != nil {
		return nil, fmt.Errorf("read the change log: %w", err)
	}
	return at, nil
}
