package ops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// trendLength is how many runs a report shows.
const trendLength = 30

// finishedRun is a comparison that is to be kept.
type finishedRun struct {
	Comparison
	at time.Time
	// encoded is nil if only the trend is to have it.
	encoded []byte
}

// keepComparison sets each report against the earlier ones with the same legacy side and unit, and stores them.
func (s *Service) keepComparison(ctx context.Context, actor Actor, intent Intent, run finishedRun) error {
	var rows []store.Comparison
	for _, report := range run.Reports() {
		row := store.Comparison{RanAt: run.at, Legacy: string(report.Summary.Legacy), Unit: report.Summary.Unit}
		earlier, lastFaults, err := s.earlierRuns(ctx, row)
		if err != nil {
			return err
		}
		report.AddTrend(run.at, earlier, lastFaults)
		if row.Run, err = json.Marshal(report.Summary.Trend.Runs[len(earlier)]); err != nil {
			return err
		}
		if row.Faults, err = json.Marshal(report.Faults()); err != nil {
			return err
		}
		rows = append(rows, row)
	}
	rows[0].Result = run.encoded

	c := change{Intent: intent, action: "compare", detail: rows[0].Legacy + ", " + unitName(rows[0].Unit)}
	return s.commit(ctx, actor, c, func(tx store.Tx) error {
		for _, row := range rows {
			if err := tx.SaveComparison(ctx, row); err != nil {
				return err
			}
		}
		return nil
	})
}

// earlierRuns returns the runs that are like one, oldest first, and the faults of the last of them.
func (s *Service) earlierRuns(ctx context.Context, like store.Comparison) ([]compare.Run, []compare.KeptFault, error) {
	stored, err := s.Store.ComparisonsBefore(ctx, like, trendLength-1)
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

// keptResult is a comparison that is stored whole, without the stored acceptances.
type keptResult struct {
	*compare.Result
	id    int64
	ranAt time.Time
}

// keptResults returns the newest first.
func (s *Service) keptResults(ctx context.Context, filter store.ComparisonFilter) ([]keptResult, error) {
	filter.OnlyWhole = true
	stored, err := s.Store.FindComparisons(ctx, filter)
	if err != nil {
		return nil, err
	}
	var kept []keptResult
	for _, comparison := range stored {
		result, err := compare.DecodeResult(comparison.Result)
		if err != nil {
			return nil, err
		}
		kept = append(kept, keptResult{Result: result, id: comparison.ID, ranAt: comparison.RanAt})
	}
	return kept, nil
}

// KeptReport is a stored comparison for some units, with today's acceptances.
type KeptReport struct {
	*compare.Report
	Number int64
	RanAt  time.Time
}

// LatestReport is from the newest comparison that covers all the units. With no units, one of a part will do.
func (s *Service) LatestReport(ctx context.Context, actor Actor, units []string) (KeptReport, error) {
	units, err := actor.requireUnits(Viewer, units)
	if err != nil {
		return KeptReport{}, err
	}
	covering := units
	if len(units) == 0 {
		covering = []string{""}
	}
	kept, err := s.keptResults(ctx, store.ComparisonFilter{Covering: covering, Limit: 1})
	if err == nil && len(kept) == 0 && len(units) == 0 {
		kept, err = s.keptResults(ctx, store.ComparisonFilter{Limit: 1})
	}
	if err != nil {
		return KeptReport{}, err
	}
	if len(kept) == 0 {
		return KeptReport{}, notFound("no comparison from the last 30 days covers this").Then(hrimport.Compare.Action())
	}
	latest := kept[0]
	today, err := s.today(ctx)
	if err != nil {
		return KeptReport{}, err
	}
	if err := s.applyAcceptances(ctx, kept, today); err != nil {
		return KeptReport{}, err
	}
	report := latest.Report(units)
	like := store.Comparison{RanAt: latest.ranAt, Legacy: string(report.Summary.Legacy), Unit: report.Summary.Unit}
	earlier, lastFaults, err := s.earlierRuns(ctx, like)
	report.AddTrend(latest.ranAt, earlier, lastFaults)
	return KeptReport{Report: report, Number: latest.id, RanAt: latest.ranAt}, err
}

func (s *Service) applyAcceptances(ctx context.Context, kept []keptResult, today calendar.Date) error {
	acceptances, err := s.Store.Acceptances(ctx, nil)
	if err != nil {
		return err
	}
	for _, result := range kept {
		result.Accept(acceptances, today)
	}
	return nil
}

// LastComparison is what the newest comparison with the legacy import says of a unit, with today's acceptances.
type LastComparison struct {
	Unit string `json:"unit"`
	// RanAt is nil if no comparison has covered all of the unit.
	RanAt  *time.Time `json:"ran_at"`
	Ready  bool       `json:"ready"`
	Answer string     `json:"answer"`
	// Faults are all the differences that stand in the way.
	Faults []compare.KeptFault `json:"faults"`
}

// comparisonDays is how long a comparison's "ready" holds.
const comparisonDays = 7

// The kinds of other side that stand for a legacy import, and for Cerebrum's own DFØ import.
var (
	legacyKinds    = []string{string(legacy.Dump), string(legacy.CerebrumSAP)}
	ownImportKinds = []string{string(legacy.CerebrumDFO)}
)

// lastComparisons returns one for each unit, from the runs with some kinds of other side. The unit "" is the whole
// institution.
func (s *Service) lastComparisons(ctx context.Context, kinds, units []string) ([]LastComparison, error) {
	kept, err := s.keptResults(ctx, store.ComparisonFilter{Legacy: kinds})
	if err != nil {
		return nil, err
	}
	today, err := s.today(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.applyAcceptances(ctx, kept, today); err != nil {
		return nil, err
	}

	var all []LastComparison
	for _, unit := range units {
		last := answerFor(unit, kept, today)
		if last.RanAt == nil {
			filter := store.ComparisonFilter{Legacy: kinds, Covering: []string{unit}, Limit: 1}
			if last, err = s.lastFaults(ctx, filter, unit); err != nil {
				return nil, err
			}
		}
		all = append(all, last)
	}
	return all, nil
}

// answerFor goes by the newest result that covers the unit, unless a newer one has found a part of it not ready.
func answerFor(unit string, newestFirst []keptResult, today calendar.Date) LastComparison {
	var units []string
	if unit != "" {
		units = []string{unit}
	}
	for _, kept := range newestFirst {
		report := kept.Report(units)
		isPartUnready := report.Summary.People > 0 && !report.Summary.Ready
		if !kept.Covers(unit) && !isPartUnready {
			continue
		}
		last := LastComparison{
			Unit:   unit,
			RanAt:  &kept.ranAt,
			Ready:  report.Summary.Ready,
			Answer: report.Summary.Answer,
			Faults: report.Blockers(),
		}
		if kept.Date.Add(comparisonDays) < today {
			last.Ready = false
			last.Answer = fmt.Sprintf("It is over %d days old: compare again.", comparisonDays)
		}
		return last
	}
	return LastComparison{Unit: unit}
}

// lastFaults is answerFor for a run of which only the trend's share is kept. That is never ready.
func (s *Service) lastFaults(ctx context.Context, filter store.ComparisonFilter, unit string) (LastComparison, error) {
	last := LastComparison{Unit: unit}
	found, err := s.Store.FindComparisons(ctx, filter)
	if err != nil || len(found) == 0 {
		return last, err
	}
	stored := found[0]
	last.RanAt = &stored.RanAt
	last.Answer = "Only its faults are kept, since it is old or was for another day: compare again."
	err = json.Unmarshal(stored.Faults, &last.Faults)
	isInUnit := func(stedkode intermediate.Stedkode) bool { return stedkode.Under(unit) }
	last.Faults = slices.DeleteFunc(last.Faults, func(fault compare.KeptFault) bool {
		return unit != "" && !slices.ContainsFunc(fault.Units, isInUnit)
	})
	return last, err
}
