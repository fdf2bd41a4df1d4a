package store

import (
	"context"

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
func (q queries) CutoverUnits(ctx context.Context) ([]CutoverUnit, error) {
	return list[CutoverUnit](ctx, q, "read the cutover's units",
		`SELECT prefix, state, after_days FROM cutover_units ORDER BY prefix`)
}

// ChangeCutoverUnits replaces the units by what change makes of them.
func (t Tx) ChangeCutoverUnits(ctx context.Context, change func([]CutoverUnit) []CutoverUnit) error {
	if err := t.exec(ctx, "lock the cutover's units", `LOCK cutover_units IN EXCLUSIVE MODE`); err != nil {
		return err
	}
	units, err := list[CutoverUnit](ctx, t.queries, "read the cutover's units",
		`DELETE FROM cutover_units RETURNING prefix, state, after_days`)
	if err != nil {
		return err
	}
	var rows postgres.Columns
	for _, unit := range change(units) {
		rows.Add(unit.Prefix, unit.State, unit.AfterDays)
	}
	return failed("save the cutover's units", rows.Exec(ctx, t.db,
		`INSERT INTO cutover_units SELECT * FROM unnest($1::text[], $2::text[], $3::int[])`))
}

// HasCutOver reports whether any unit or person under the prefixes has been enrolled.
func (q queries) HasCutOver(ctx context.Context, prefixes []string) (bool, error) {
	return get[bool](ctx, q, "look for enrolled units", `
		SELECT EXISTS (
			SELECT FROM unnest($1::text[]) AS wanted
			WHERE EXISTS (SELECT FROM cutover_units WHERE starts_with(prefix, wanted) OR starts_with(wanted, prefix))
			   OR EXISTS (SELECT FROM enrolments WHERE starts_with(unit, wanted)))`, pq.Array(prefixes))
}

// EnrolledIDs returns those whom we maintain in Cerebrum, in order.
func (q queries) EnrolledIDs(ctx context.Context) ([]intermediate.ID, error) {
	return list[intermediate.ID](ctx, q, "read who is enrolled", `SELECT person FROM enrolments ORDER BY 1`)
}
