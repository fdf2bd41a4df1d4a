package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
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

// HasWrittenAnyone reports whether we maintain any person in Cerebrum.
func (q queries) HasWrittenAnyone(ctx context.Context) (bool, error) {
	return get[bool](ctx, q, "look for enrolled people", `SELECT EXISTS (SELECT FROM enrolments WHERE entity_id <> 0)`)
}

// EnrolledCount is how many people are enrolled by one unit, and how many of those have a case in Cerebrum.
type EnrolledCount struct {
	Unit             intermediate.Stedkode
	People, WithCase int
}

// CountEnrolled returns the units that have any.
func (q queries) CountEnrolled(ctx context.Context) ([]EnrolledCount, error) {
	return list[EnrolledCount](ctx, q, "count who is enrolled", `
		SELECT unit, count(*) AS people,
		       count(*) FILTER (WHERE person IN (SELECT person FROM cases WHERE origin = $1)) AS withcase
		FROM enrolments GROUP BY unit`, cerebrumOrigin)
}

// Takeover is what is true of the whole cutover.
type Takeover struct {
	// FromOwnImport means that the import before us was Cerebrum's own DFØ import.
	FromOwnImport bool `db:"from_own_import"`
	// AppliedAt is the last time, by Cerebrum's clock, at which that import was known not to be running.
	AppliedAt time.Time `db:"applied_at"`
}

// Takeover returns the one that is stored.
func (q queries) Takeover(ctx context.Context) (Takeover, error) {
	return get[Takeover](ctx, q, "read the takeover", `SELECT from_own_import, applied_at FROM takeover`)
}

// SaveTakeover replaces it.
func (q queries) SaveTakeover(ctx context.Context, takeover Takeover) error {
	return q.exec(ctx, "save the takeover", `UPDATE takeover SET from_own_import = $1, applied_at = $2`,
		takeover.FromOwnImport, takeover.AppliedAt)
}

// WriteTally returns all that the writers have ever done.
func (q queries) WriteTally(ctx context.Context) (hrimport.Tally, error) {
	type row struct {
		Deed  hrimport.Deed
		Count int
	}
	rows, err := list[row](ctx, q, "read what was written", `SELECT deed, count FROM write_tally`)
	tally := hrimport.Tally{}
	for _, row := range rows {
		tally[row.Deed] = row.Count
	}
	return tally, err
}

func addToTally(ctx context.Context, tx Tx, batch []Finished) error {
	tally := hrimport.Tally{}
	for _, f := range batch {
		tally.Add(f.Tally)
	}
	var rows postgres.Columns
	for _, deed := range slices.Sorted(maps.Keys(tally)) {
		rows.Add(deed, tally[deed])
	}
	return rows.Exec(ctx, tx.db, `
		INSERT INTO write_tally SELECT * FROM unnest($1::text[], $2::bigint[])
		ON CONFLICT (deed) DO UPDATE SET count = write_tally.count + excluded.count`)
}
