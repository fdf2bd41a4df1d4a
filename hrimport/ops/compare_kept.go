package ops

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// trendLength is how many runs a report shows.
const trendLength = 30

// keepComparison sets a report against the earlier ones with the same legacy side and unit, and stores it.
func (s *Service) keepComparison(ctx context.Context, actor Actor, intent Intent, report *compare.Report) error {
	kept := store.Comparison{Legacy: string(report.Summary.Legacy), Unit: report.Summary.Unit}
	var err error
	if kept.RanAt, err = s.Store.Now(ctx); err != nil {
		return err
	}
	earlier, lastFaults, err := s.earlierRuns(ctx, kept)
	if err != nil {
		return err
	}
	report.AddTrend(kept.RanAt, earlier, lastFaults)

	if kept.Run, err = json.Marshal(report.Summary.Trend.Runs[len(earlier)]); err != nil {
		return err
	}
	if kept.Faults, err = json.Marshal(report.Faults()); err != nil {
		return err
	}
	c := change{Intent: intent, action: "compare", detail: kept.Legacy + ", " + unitName(kept.Unit)}
	return s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.SaveComparison(ctx, kept) })
}

// earlierRuns returns the runs that are like one, oldest first, and the faults of the last of them.
func (s *Service) earlierRuns(ctx context.Context, like store.Comparison) ([]compare.Run, []compare.KeptFault, error) {
	filter := store.ComparisonFilter{Legacy: []string{like.Legacy}, Units: []string{like.Unit}, Limit: trendLength - 1}
	stored, err := s.Store.Comparisons(ctx, filter)
	if err != nil || len(stored) == 0 {
		return nil, nil, err
	}
	runs := make([]compare.Run, len(stored))
	for i, comparison := range stored {
		if err := json.Unmarshal(comparison.Run, &runs[i]); err != nil {
			return nil, nil, err
		}
	}
	slices.Reverse(runs)
	var faults []compare.KeptFault
	err = json.Unmarshal(stored[0].Faults, &faults)
	return runs, faults, err
}

// LastComparison is the faults that the newest comparison with the legacy import found in a unit.
type LastComparison struct {
	Unit string `json:"unit"`
	// RanAt is nil if no comparison has covered all of the unit.
	RanAt  *time.Time          `json:"ran_at"`
	Faults []compare.KeptFault `json:"faults"`
}

// lastComparison takes the unit "" for the whole institution.
func (s *Service) lastComparison(ctx context.Context, unit string) (LastComparison, error) {
	filter := store.ComparisonFilter{Legacy: []string{string(legacy.Dump), string(legacy.CerebrumSAP)}, Limit: 1}
	for length := range len(unit) + 1 {
		filter.Units = append(filter.Units, unit[:length])
	}
	last := LastComparison{Unit: unit}
	stored, err := s.Store.Comparisons(ctx, filter)
	if err != nil || len(stored) == 0 {
		return last, err
	}
	last.RanAt = &stored[0].RanAt
	if err := json.Unmarshal(stored[0].Faults, &last.Faults); err != nil {
		return last, err
	}
	isInUnit := func(stedkode intermediate.Stedkode) bool { return stedkode.Under(unit) }
	last.Faults = slices.DeleteFunc(last.Faults, func(fault compare.KeptFault) bool {
		return unit != "" && !slices.ContainsFunc(fault.Units, isInUnit)
	})
	return last, nil
}
