package store

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"dfoimport/hrimport/compare"
	"dfoimport/intermediate"
)

// trendLength is how many runs a report shows.
const trendLength = 30

// AddTrend sets a report against the earlier ones with the same legacy side and unit and, with keep, stores it.
func (s *Store) AddTrend(ctx context.Context, report *compare.Report, keep bool) error {
	type row struct {
		Run    []byte `db:"run"`
		Faults []byte `db:"faults"`
	}
	summary := &report.Summary
	rows, err := selectAll[row](ctx, s.db, `
		SELECT run, CASE WHEN row_number() OVER (ORDER BY id DESC) = 1 THEN faults END AS faults
		FROM comparisons WHERE (legacy, unit) = ($1, $2) ORDER BY id DESC LIMIT $3`, summary.Legacy, summary.Unit, trendLength-1)
	if err != nil {
		return err
	}
	earlier := make([]compare.Run, len(rows))
	var lastFaults []compare.KeptFault
	for i, row := range rows {
		if err := json.Unmarshal(row.Run, &earlier[len(rows)-1-i]); err != nil {
			return err
		}
	}
	if len(rows) > 0 {
		if err := json.Unmarshal(rows[0].Faults, &lastFaults); err != nil {
			return err
		}
	}
	now, err := s.Now(ctx)
	if report.AddTrend(now, earlier, lastFaults); err != nil || !keep {
		return err
	}
	run, err := json.Marshal(summary.Trend.Runs[len(earlier)])
	if err != nil {
		return err
	}
	faults, err := json.Marshal(report.Faults())
	if err == nil {
		_, err = s.exec(ctx, `INSERT INTO comparisons (legacy, unit, run, faults) VALUES ($1, $2, $3, $4)`, summary.Legacy, summary.Unit, string(run), string(faults))
	}
	return err
}

// Comparison is the faults that one run found in some units.
type Comparison struct {
	Unit   string              `json:"unit"`
	RanAt  *time.Time          `json:"ran_at"`
	Faults []compare.KeptFault `json:"faults"`
}

// LastComparison returns the newest comparison with the legacy import that covered all of a unit. RanAt
// is nil if there is none. The unit "" is the whole institution.
func (s *Store) LastComparison(ctx context.Context, unit string) (Comparison, error) {
	type row struct {
		RanAt  time.Time `db:"ran_at"`
		Faults []byte    `db:"faults"`
	}
	last := Comparison{Unit: unit}
	rows, err := selectAll[row](ctx, s.db, `
		SELECT ran_at, faults FROM comparisons WHERE legacy IN ('sap-xml', 'cerebrum-sap') AND starts_with($1, unit) ORDER BY id DESC LIMIT 1`, unit)
	if len(rows) == 0 {
		return last, err
	}
	last.RanAt, err = &rows[0].RanAt, json.Unmarshal(rows[0].Faults, &last.Faults)
	last.Faults = slices.DeleteFunc(last.Faults, func(fault compare.KeptFault) bool {
		return unit != "" && !slices.ContainsFunc(fault.Units, func(s intermediate.Stedkode) bool { return s.Under(unit) })
	})
	return last, err
}
