package store

import (
	"context"
	"strings"
	"time"

	"github.com/lib/pq"
)

// Comparison is what is kept of one run of a comparison.
type Comparison struct {
	ID    int64
	RanAt time.Time `db:"ran_at"`
	// Legacy is the kind of the other side. Unit is the stedkode prefixes that were compared, with commas between.
	Legacy, Unit string
	// Run and Faults are JSON.
	Run, Faults []byte
	// Result is nil unless the run is kept whole.
	Result []byte
}

// SaveComparison stores a run. If it is kept whole, the earlier ones that it covers no longer are.
func (t Tx) SaveComparison(ctx context.Context, c Comparison) error {
	if c.Result != nil {
		err := t.exec(ctx, "replace a comparison", `
			UPDATE comparisons SET result = NULL
			WHERE result IS NOT NULL AND legacy = $1 AND `+covers("$2::text", "unit"), c.Legacy, c.Unit)
		if err != nil {
			return err
		}
	}
	return t.exec(ctx, "save a comparison", `
		INSERT INTO comparisons (ran_at, legacy, unit, run, faults, result)
		VALUES ($1, $2, $3, $4, $5, nullif($6::bytea, ''))`,
		c.RanAt, c.Legacy, c.Unit, string(c.Run), string(c.Faults), c.Result)
}

// ReplaceResult changes a run that is still kept whole.
func (t Tx) ReplaceResult(ctx context.Context, id int64, result []byte) error {
	return t.exec(ctx, "change a comparison",
		`UPDATE comparisons SET result = $2 WHERE id = $1 AND result IS NOT NULL`, id, result)
}

// covers is the condition that each prefix in one list lies under some prefix in another.
func covers(outer, inner string) string {
	return `NOT EXISTS (SELECT FROM regexp_split_to_table(` + inner + `, ',') AS prefix
		WHERE NOT prefix ^@ ANY (regexp_split_to_array(` + outer + `, ',')))`
}

// ComparisonFilter selects runs. A zero field selects all.
type ComparisonFilter struct {
	// Legacy are kinds of other side.
	Legacy []string
	// Covering are stedkode prefixes that must all have been compared. The prefix "" is everyone.
	Covering  []string
	OnlyWhole bool
	Limit     int
}

// FindComparisons returns the newest first.
func (q queries) FindComparisons(ctx context.Context, filter ComparisonFilter) ([]Comparison, error) {
	var c conditions
	c.add(len(filter.Legacy) > 0, "legacy = ANY (?)", pq.Array(filter.Legacy))
	c.add(len(filter.Covering) > 0, covers("unit", "?::text"), strings.Join(filter.Covering, ","))
	if filter.OnlyWhole {
		c.clauses = append(c.clauses, "result IS NOT NULL")
	}
	return list[Comparison](ctx, q, "find comparisons",
		`SELECT id, ran_at, legacy, unit, faults, result FROM comparisons`+c.where()+` ORDER BY id DESC`+limitClause(filter.Limit),
		c.parameters...)
}

// ComparisonsBefore returns the last runs before one, with its kind of other side and its unit. They come newest
// first, and without their results. Only the first has its faults.
func (q queries) ComparisonsBefore(ctx context.Context, run Comparison, limit int) ([]Comparison, error) {
	return list[Comparison](ctx, q, "read comparisons", `
		SELECT ran_at, legacy, unit, run, CASE WHEN row_number() OVER (ORDER BY id DESC) = 1 THEN faults END AS faults
		FROM comparisons WHERE legacy = $1 AND unit = $2 AND ran_at < $3 ORDER BY id DESC`+limitClause(limit),
		run.Legacy, run.Unit, run.RanAt)
}
