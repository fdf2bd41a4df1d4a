package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Origin is the step that opens a case, and closes it again.
type Origin string

// The origins that survey all of Cerebrum. See ReplaceCases.
const (
	LeftoverOrigin Origin = "leftover"
	MailTaskOrigin Origin = "mail-task"
)

const (
	importOrigin   Origin = "import"
	cerebrumOrigin Origin = "cerebrum"
	mailOrigin     Origin = "mail"
)

// caseChanges replaces people's cases, and leaves alone those that are still open.
type caseChanges struct{ people, open postgres.Columns }

func (c *caseChanges) replace(person intermediate.ID, cases []hrimport.Case) {
	c.people.Add(person)
	for _, open := range cases {
		c.open.Add(person, open.Cause, storable(open.Subject), storable(open.Detail), arrayLiteral(open.Persons))
	}
}

func (c *caseChanges) apply(ctx context.Context, tx *sqlx.Tx, origin Origin) error {
	if c.open.IsEmpty() {
		return c.people.Exec(ctx, tx, `DELETE FROM cases WHERE person = ANY ($1::bigint[]) AND origin = $2`, origin)
	}
	return c.open.Exec(ctx, tx, `
		WITH open AS (
			SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[])
			AS o (person, cause, subject, detail, persons)
		), closed AS (
			DELETE FROM cases c WHERE person = ANY ($7::bigint[]) AND origin = $6 AND NOT EXISTS (
				SELECT FROM open o WHERE (o.person, o.cause, o.subject, o.detail) = (c.person, c.cause, c.subject, c.detail))
		)
		INSERT INTO cases (person, cause, subject, detail, persons, origin)
		SELECT person, cause, subject, detail, persons::bigint[], $6 FROM open ON CONFLICT DO NOTHING`,
		origin, c.people.Column(0))
}

// ReplaceCases replaces all cases of one origin. Those about nobody whom we have are filed under the id 0.
func (s *Store) ReplaceCases(ctx context.Context, origin Origin, cases map[intermediate.ID][]hrimport.Case) error {
	err := s.transact(ctx, func(tx *sqlx.Tx) error {
		earlier, err := postgres.Select[intermediate.ID](ctx, tx, `SELECT DISTINCT person FROM cases WHERE origin = $1`, origin)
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
		return changes.apply(ctx, tx, origin)
	})
	return failed("replace cases", err)
}

// OpenCase is a case with everyone whom it affects.
type OpenCase struct {
	Name    string         `json:"case"`
	Cause   hrimport.Cause `json:"cause"`
	Subject string         `json:"subject"`
	hrimport.Advice
	OpenedAt time.Time  `json:"opened_at"`
	Owner    string     `json:"owner"`
	Affected []Affected `json:"affected"`
}

// Affected is one person in a case. ID is null if the case is about no employee of ours.
type Affected struct {
	ID     intermediate.ID `db:"person" json:"id"`
	Name   string          `db:"name" json:"name"`
	Active bool            `db:"active" json:"active"`
	Detail string          `db:"detail" json:"detail"`
	// Persons are those in Cerebrum whom the employee may be.
	Persons pq.Int64Array `db:"persons" json:"persons,omitempty"`
}

// Cases returns one person's open cases, or with 0 all of them: the worst cause first, and within a cause
// the case with most people.
func (s *Store) Cases(ctx context.Context, person intermediate.ID) ([]OpenCase, error) {
	type row struct {
		Affected
		Cause    hrimport.Cause `db:"cause"`
		Subject  string         `db:"subject"`
		OpenedAt time.Time      `db:"opened_at"`
		Owner    string         `db:"owner"`
	}
	rows, err := selectAll[row](ctx, s.db, `
		SELECT cause, subject, person, detail, opened_at, coalesce(owner, '') AS owner,
		       coalesce(name, '') AS name, coalesce(active, false) AS active,
		       (SELECT persons FROM cases c WHERE (c.person, c.cause, c.detail) = (o.person, o.cause, o.detail) LIMIT 1) AS persons
		FROM open_cases o LEFT JOIN case_owners USING (cause, subject) LEFT JOIN people ON id = person
		WHERE $1::bigint IN (0, person) ORDER BY cause, subject, person, detail`, person)
	var cases []OpenCase
	for _, row := range rows {
		name := hrimport.Case{Cause: row.Cause, Subject: row.Subject}.Name()
		if len(cases) == 0 || cases[len(cases)-1].Name != name {
			cases = append(cases, OpenCase{name, row.Cause, row.Subject, row.Cause.Advice(), row.OpenedAt, row.Owner, nil})
		}
		open := &cases[len(cases)-1]
		open.Affected = append(open.Affected, row.Affected)
		if row.OpenedAt.Before(open.OpenedAt) {
			open.OpenedAt = row.OpenedAt
		}
	}
	slices.SortStableFunc(cases, func(a, b OpenCase) int {
		return cmp.Or(cmp.Compare(a.Cause.Rank(), b.Cause.Rank()), cmp.Compare(len(b.Affected), len(a.Affected)))
	})
	return cases, err
}

// SetOwner stores the case's Owner, which may be "".
func (s *Store) SetOwner(ctx context.Context, open OpenCase) error {
	_, err := s.exec(ctx, `INSERT INTO case_owners VALUES ($1, $2, $3) ON CONFLICT (cause, subject) DO UPDATE SET owner = excluded.owner`,
		open.Cause, open.Subject, storable(open.Owner))
	return err
}

// CloseCase closes a case whose end we cannot see for ourselves.
func (s *Store) CloseCase(ctx context.Context, open OpenCase) error {
	_, err := s.exec(ctx, `DELETE FROM cases WHERE cause = $1 AND subject = $2`, open.Cause, open.Subject)
	return err
}

// ForgetOwners takes the names off closed cases, so that one that opens again is nobody's.
func (s *Store) ForgetOwners(ctx context.Context) error {
	_, err := s.exec(ctx, `DELETE FROM case_owners WHERE (cause, subject) NOT IN (SELECT cause, subject FROM open_cases)`)
	return err
}
