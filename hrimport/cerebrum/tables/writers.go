package tables

import (
	"context"
	"fmt"
	"slices"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// This file finds out who has been writing the source system DFO_SAP: we, or Cerebrum's own import.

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

// OwnImportIsRunning reports whether Cerebrum's own DFØ import has logged a change in the last day.
func (t *Tx) OwnImportIsRunning(ctx context.Context) (running bool, err error) {
	canRead, err := t.canReadChangeLog(ctx)
	if err != nil || !canRead {
		return false, err
	}
	err = t.tx.GetContext(ctx, &running, `
		SELECT EXISTS (
			SELECT FROM (SELECT tstamp, change_program FROM change_log ORDER BY change_id DESC LIMIT 50000) AS recent
			WHERE `+byOwnImport+` AND tstamp > now() - interval '1 day')`)
	if err != nil {
		return false, fmt.Errorf("read the change log: %w", err)
	}
	return running, nil
}
