package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Origin is the step that opens a case, and closes it again.
type Origin string

// The origins that look at everyone at once. See ReplaceCases.
const (
	// SurveyOrigin is the importer's look at our own tables.
	SurveyOrigin       Origin = "survey"
	OrgregOrigin       Origin = "orgreg"
	LeftoverOrigin     Origin = "leftover"
	MailTaskOrigin     Origin = "mail-task"
	UnmaintainedOrigin Origin = "unmaintained"
	OwnImportOrigin    Origin = "own-import"
)

const (
	importOrigin   Origin = "import"
	cerebrumOrigin Origin = "cerebrum"
	mailOrigin     Origin = "mail"
)

// CasesByPerson files the cases that are about no employee of ours under the id 0.
type CasesByPerson map[intermediate.ID][]hrimport.Case

// caseChanges replaces people's cases, and leaves alone those that are still open.
type caseChanges struct{ people, open postgres.Columns }

func (c *caseChanges) replace(person intermediate.ID, cases []hrimport.Case) {
	c.people.Add(person)
	for _, open := range cases {
		c.open.Add(person, open.Cause, storable(open.Subject), storable(open.Detail), numberArray(open.Persons))
	}
}

func (c *caseChanges) apply(ctx context.Context, tx Tx, origin Origin) error {
	if c.open.IsEmpty() {
		return failed("close cases", c.people.Exec(ctx, tx.db, `
			DELETE FROM cases WHERE person = ANY ($1::bigint[]) AND origin = $2`, origin))
	}
	return failed("save cases", c.open.Exec(ctx, tx.db, `
		WITH open AS (
			SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[])
			AS o (person, cause, subject, detail, persons)
		), closed AS (
			DELETE FROM cases c WHERE person = ANY ($7::bigint[]) AND origin = $6 AND NOT EXISTS (
				SELECT FROM open o
				WHERE (o.person, o.cause, o.subject, o.detail) = (c.person, c.cause, c.subject, c.detail))
		)
		INSERT INTO cases (person, cause, subject, detail, persons, origin)
		SELECT person, cause, subject, detail, persons::bigint[], $6 FROM open ON CONFLICT DO NOTHING`,
		origin, c.people.Column(0)))
}

// ReplaceCases replaces all cases of one origin.
func (t Tx) ReplaceCases(ctx context.Context, origin Origin, cases CasesByPerson) error {
	if err := t.lock(ctx, casesLock); err != nil {
		return err
	}
	earlier, err := list[intermediate.ID](ctx, t.queries, "read cases",
		`SELECT DISTINCT person FROM cases WHERE origin = $1`, origin)
	if err != nil {
		return err
	}
	var changes caseChanges
	for _, person := range earlier {
		changes.replace(person, nil)
	}
	for person, open := range cases {
		changes.replace(person, open)
	}
	return changes.apply(ctx, t, origin)
}

// ReplaceCases replaces all cases of one origin, in a transaction of its own.
func (s *Store) ReplaceCases(ctx context.Context, origin Origin, cases CasesByPerson) error {
	return s.Update(ctx, func(tx Tx) error { return tx.ReplaceCases(ctx, origin, cases) })
}

// CaseKey names a case, whomever it affects.
type CaseKey struct {
	Cause   hrimport.Cause
	Subject string
}

// CaseRow is one person's part in a case.
type CaseRow struct {
	CaseKey
	OpenedAt time.Time `db:"opened_at"`
	Owner    string
	Affected
}

// Affected is one person in a case. ID is null if the case is about no employee of ours.
type Affected struct {
	ID     intermediate.ID `db:"person" json:"id"`
	Name   string          `db:"name" json:"name"`
	Active bool            `db:"active" json:"active"`
	Units  pq.StringArray  `db:"units" json:"units"`
	Detail string          `db:"detail" json:"detail"`
	// Persons are those in Cerebrum whom the employee may be.
	Persons pq.Int64Array `db:"persons" json:"persons,omitempty"`
}

// CaseFilter selects people in cases. A zero field selects all.
type CaseFilter struct {
	Who
	// OrgUnits are DFØ's ids of the Units. A position that gives no affiliation leaves no stedkode in the record.
	OrgUnits []string
	Causes   []hrimport.Cause
	// Names are cases as an operator refers to them.
	Names []string
}

// orSubject lets a case about no employee of ours go by its subject, if that is a stedkode.
func orSubject(units string) string {
	return `(CASE WHEN person = 0 AND subject ~ '^\d{6}$' THEN ARRAY[subject] ELSE ` + units + ` END)`
}

// Cases returns the matching rows, with those of one case together.
func (q queries) Cases(ctx context.Context, filter CaseFilter) ([]CaseRow, error) {
	var names pq.StringArray
	for _, name := range filter.Names {
		names = append(names, storable(name))
	}
	var c conditions
	Who{IDs: filter.IDs}.narrow(&c, "person")
	if len(filter.Units) > 0 {
		hasPositionThere := "p.org_units && " + c.parameter(pq.StringArray(filter.OrgUnits)) + "::bigint[]"
		c.add(true, "("+hasUnitUnder(orSubject("p.units"))+" OR "+hasPositionThere+")", unitPattern(filter.Units))
	}
	c.add(len(filter.EverIn) > 0, hasUnitUnder(orSubject("p.ever_units")), unitPattern(filter.EverIn))
	c.add(len(filter.Causes) > 0, "cause = ANY (?)", pq.Array(filter.Causes))
	c.add(len(names) > 0, "cause || ':' || subject = ANY (?)", names)
	return list[CaseRow](ctx, q, "read cases", `
		SELECT cause, subject, person, detail, persons, opened_at, coalesce(owner, '') AS owner,
		       coalesce(name, '') AS name, coalesce(active, false) AS active, units
		FROM cases LEFT JOIN case_owners USING (cause, subject) LEFT JOIN people p ON id = person`+c.where()+`
		ORDER BY cause, subject, person, detail`, c.parameters...)
}

// CauseCount counts the people whom one cause affects. A case about no employee of ours counts as one.
type CauseCount struct {
	Cause            hrimport.Cause
	People, Inactive int
}

// CountCauses returns those that have open cases.
func (q queries) CountCauses(ctx context.Context) ([]CauseCount, error) {
	return list[CauseCount](ctx, q, "count cases", `
		SELECT cause, count(*) AS people, count(*) FILTER (WHERE NOT active) AS inactive
		FROM (SELECT DISTINCT cause, person, CASE WHEN person = 0 THEN subject || detail END FROM cases) c
		LEFT JOIN people ON id = person GROUP BY cause`)
}

// SetOwner puts a name on a case. It may be "".
func (q queries) SetOwner(ctx context.Context, key CaseKey, owner string) error {
	return q.exec(ctx, "put a name on a case", `
		INSERT INTO case_owners VALUES ($1, $2, $3) ON CONFLICT (cause, subject) DO UPDATE SET owner = excluded.owner`,
		key.Cause, key.Subject, storable(owner))
}

// CloseCase takes some people out of a case.
func (q queries) CloseCase(ctx context.Context, key CaseKey, people []intermediate.ID) error {
	return q.exec(ctx, "close a case", `DELETE FROM cases WHERE (cause, subject) = ($1, $2) AND person = ANY ($3)`,
		key.Cause, key.Subject, pq.Array(people))
}

// ForgetOwners takes the names off closed cases, so that one that opens again is nobody's.
func (q queries) ForgetOwners(ctx context.Context) error {
	return q.exec(ctx, "forget who had closed cases", `
		DELETE FROM case_owners WHERE (cause, subject) NOT IN (SELECT cause, subject FROM cases)`)
}

// ClaimCase puts a name on a case unless it has one, and reports whether it did.
func (q queries) ClaimCase(ctx context.Context, key CaseKey, owner string) (bool, error) {
	claimed, err := list[bool](ctx, q, "claim a case", `
		INSERT INTO case_owners AS o VALUES ($1, $2, $3)
		ON CONFLICT (cause, subject) DO UPDATE SET owner = excluded.owner WHERE o.owner = '' RETURNING true`,
		key.Cause, key.Subject, storable(owner))
	return len(claimed) > 0, err
}
