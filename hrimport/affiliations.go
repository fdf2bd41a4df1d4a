package hrimport

import (
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// affiliate completes the mapped record with DFØ's periods, and with those stored affiliations that a gap
// in the data or the end grace keeps.
func (r Rules) affiliate(mapping dfo.Mapping, stored *intermediate.Record) *intermediate.Record {
	record := mapping.Record
	var previous []intermediate.Affiliation
	if stored.Blocked == "" {
		previous = slices.Clone(stored.Affiliations)
	}

	// Whole periods go first, so that a gap cannot keep what another period has replaced.
	var gaps []dfo.Period
	for _, period := range mapping.Periods {
		if period.Start > r.Today && (period.ComingMain || len(period.Gaps) > 0) {
			record.RecheckOn = appendOnce(record.RecheckOn, period.Start)
		}
		if r.Today.Within(0, period.ActiveThrough) {
			record.Problems = appendOnce(record.Problems, period.Gaps...)
		}
		if len(period.Gaps) > 0 && !period.None {
			gaps = append(gaps, period)
			continue
		}
		if !period.None {
			record.Affiliations = appendOnce(record.Affiliations, period.Affiliation)
		}
		previous = slices.DeleteFunc(previous, func(a intermediate.Affiliation) bool {
			return a.Position == period.Position && a.Main == period.Main && overlap(a, period.Affiliation)
		})
	}
	for _, period := range gaps {
		kept := false
		for i := r.keepable(previous, period); i >= 0; i = r.keepable(previous, period) {
			record.Affiliations = append(record.Affiliations, r.keep(previous[i], period))
			previous, kept = slices.Delete(previous, i, i+1), true
			// Only an unreadable list of secondary positions can stand for several.
			if period.Position != 0 || period.Main {
				break
			}
		}
		if kept && period.Main && record.Titles.Work == (intermediate.Title{}) && period.Type == "" {
			record.Titles.Work = stored.Titles.Work
		}
		if !kept && period.GivesAffiliation() {
			record.Affiliations = append(record.Affiliations, period.Affiliation)
		}
	}

	for _, a := range previous {
		named := slices.ContainsFunc(mapping.Periods, func(p dfo.Period) bool { return p.Position == a.Position && !p.Coming })
		a.Main, a.Kept, a.Held = false, false, false
		a = a.During(a.Start, calendar.Earliest(a.End, mapping.LastDay, r.Today.Add(-1)), r.Profile.Grace)
		if !named && a.Start <= a.End && a.InForce(r.Today) {
			record.Affiliations = append(record.Affiliations, a)
		}
	}
	return record
}

// keepable returns the index of the stored affiliation that a period with a gap keeps, or -1.
func (r Rules) keepable(previous []intermediate.Affiliation, period dfo.Period) int {
	best, bestRank := -1, 0
	for i, a := range previous {
		recent := a.InForce(r.Today) || a.InForce(r.Today.Add(-1))
		relevant := overlap(a, period.Affiliation) || r.Today.Within(period.ActiveFrom, period.ActiveThrough)
		rank := 0
		switch {
		case !recent || !relevant || (period.Coming && a.Start <= r.Today):
		case a.Position == period.Position && a.Main == period.Main:
			rank = 3
		case a.Position == period.Position:
			rank = 2
		case a.Main == period.Main && (period.Main || (period.Position == 0 && !period.Coming)):
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// keep gives a stored affiliation those dates of the period that can be read.
func (r Rules) keep(a intermediate.Affiliation, period dfo.Period) intermediate.Affiliation {
	start, end := period.Start, period.End
	if unreadableList := period.Position == 0 && !period.Main && start == 0 && end == 0; unreadableList {
		start, end = a.Start, a.End
	}
	if period.StartUnreadable {
		start = a.Start
	}
	if period.EndUnreadable {
		end = a.End
	}
	a.Main, a.Kept, a.Held = period.Main, true, false
	return a.During(start, end, r.Profile.Grace)
}

func overlap(a, b intermediate.Affiliation) bool {
	return a.Start.Within(0, b.End) && b.Start.Within(0, a.End)
}

func appendOnce[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
