package store

import (
	"context"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// CutoverState is how far a unit has come.
type CutoverState string

// The states. A unit that was never touched has none.
const (
	Enrolled CutoverState = "enrolled"
	Retired  CutoverState = "retired"
	Undone   CutoverState = "undone"
)

// CutoverUnit is the state of all units under a stedkode prefix.
type CutoverUnit struct {
	Prefix string       `db:"prefix" json:"prefix"`
	State  CutoverState `db:"state" json:"state"`
	// AfterDays is how long a person must have been maintained before a retired unit ends their SAP affiliations.
	AfterDays int `db:"after_days" json:"after_days"`
}

// CutoverUnits returns the units that a cutover has touched.
func (s *Store) CutoverUnits(ctx context.Context) ([]CutoverUnit, error) {
	return selectAll[CutoverUnit](ctx, s.db, `SELECT prefix, state, after_days FROM cutover_units ORDER BY prefix`)
}

// ChangeCutoverUnits replaces the units by what change makes of them.
func (s *Store) ChangeCutoverUnits(ctx context.Context, change func([]CutoverUnit) []CutoverUnit) error {
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		if _, err := tx.ExecContext(ctx, `LOCK cutover_units IN EXCLUSIVE MODE`); err != nil {
			return err
		}
		units, err := selectAll[CutoverUnit](ctx, tx, `DELETE FROM cutover_units RETURNING prefix, state, after_days`)
		if err != nil {
			return err
		}
		var rows postgres.Columns
		for _, unit := range change(units) {
			rows.Add(unit.Prefix, unit.State, unit.AfterDays)
		}
		return rows.Exec(ctx, tx, `INSERT INTO cutover_units SELECT * FROM unnest($1::text[], $2::text[], $3::int[])`)
	})
}

// HasCutOver reports whether any unit or person under the prefixes has been enrolled.
func (s *Store) HasCutOver(ctx context.Context, prefixes []string) (found bool, err error) {
	err = s.db.GetContext(ctx, &found, `
		SELECT EXISTS (SELECT FROM unnest($1::text[]) AS wanted
		               WHERE EXISTS (SELECT FROM cutover_units WHERE starts_with(prefix, wanted) OR starts_with(wanted, prefix))
		                  OR EXISTS (SELECT FROM enrolments WHERE starts_with(unit, wanted)))`, pq.Array(prefixes))
	return found, err
}

// EnrolledIDs returns those whom we maintain in Cerebrum, in order.
func (s *Store) EnrolledIDs(ctx context.Context) ([]intermediate.ID, error) {
	return selectAll[intermediate.ID](ctx, s.db, `SELECT person FROM enrolments ORDER BY 1`)
}
