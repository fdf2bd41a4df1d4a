package store

import (
	"context"
	"time"

	"github.com/lib/pq"
)

// Comparison is what is kept of one run of a comparison.
type Comparison struct {
	RanAt time.Time `db:"ran_at"`
	// Legacy is the kind of the other side, and Unit the stedkode prefix that was compared.
	Legacy, Unit string
	// Run and Faults are JSON.
	Run, Faults []byte
}

// SaveComparison stores a run.
func (q queries) SaveComparison(ctx context.Context, c Comparison) error {
	return q.exec(ctx, "save a comparison", `
		INSERT INTO comparisons (ran_at, legacy, unit, run, faults) VALUES ($1, $2, $3, $4, $5)`,
		c.RanAt, c.Legacy, c.Unit, string(c.Run), string(c.Faults))
}

// ComparisonFilter selects the runs with one of some kinds of other side, and one of some units.
type ComparisonFilter struct {
	Legacy, Units []string
	Limit         int
}

// Comparisons returns the matching runs, newest first. Only the first has its faults.
func (q queries) Comparisons(ctx context.Context, filter ComparisonFilter) ([]Comparison, error) {
	return list[Comparison](ctx, q, "read comparisons", `
		SELECT ran_at, legacy, unit, run, CASE WHEN row_number() OVER (ORDER BY id DESC) = 1 THEN faults END AS faults
		FROM comparisons WHERE legacy = ANY ($1) AND unit = ANY ($2) ORDER BY id DESC`+limitClause(filter.Limit),
		pq.Array(filter.Legacy), pq.Array(filter.Units))
}
