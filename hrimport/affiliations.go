package hrimport

import (
	"cmp"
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
	slices.SortStableFunc(gaps, func(a, b dfo.Period) int { return cmp.Compare(r.claimOnStored(b), r.claimOnStored(a)) })
	for _, period := range gaps {
		var kept []intermediate.Affiliation
		kept, previous = r.keep(previous, period)
		record.Affiliations = append(record.Affiliations, kept...)
		if len(kept) > 0 && period.Main && record.Titles.Work == (intermediate.Title{}) && period.Type == "" {
			record.Titles.Work = stored.Titles.Work
		}
		if len(kept) == 0 && period.GivesAffiliation() {
			record.Affiliations = append(record.Affiliations, period.Affiliation)
		}
	}

	for _, a := range previous {
		if slices.ContainsFunc(mapping.Periods, func(p dfo.Period) bool { return p.Position == a.Position && (!p.Coming || a.Start > r.Today) }) {
			continue
		}
		// A short coming contract that lies between today and the later day is in neither answer.
		if a.Start > r.Today && a.End.Within(1, r.Today.Add(r.Profile.Grace.Start-1)) && slices.Contains(stored.RecheckOn, a.Start) {
			record.Affiliations, record.RecheckOn = append(record.Affiliations, a), appendOnce(record.RecheckOn, a.Start)
			continue
		}
		a.Main, a.Kept, a.Held = false, false, false
		a = a.During(a.Start, calendar.Earliest(a.End, mapping.LastDay, r.Today.Add(-1)), r.Profile.Grace)
		if a.Start <= a.End && a.InForce(r.Today) {
			record.Affiliations = append(record.Affiliations, a)
		}
	}
	return record
}

// claimOnStored orders the periods that have gaps, so that one that is over cannot take what today's needs.
func (r Rules) claimOnStored(period dfo.Period) int {
	switch {
	case period.Main:
		return 4
	case period.Position == 0:
		return 0
	case r.Today.Within(period.Start, period.End):
		return 3
	case r.Today.Within(period.ActiveFrom, period.ActiveThrough):
		return 2
	}
	return 1
}

// keep returns the stored affiliations that stay because of a period's gap, and the rest.
func (r Rules) keep(previous []intermediate.Affiliation, period dfo.Period) (kept, rest []intermediate.Affiliation) {
	take := func(wanted func(intermediate.Affiliation) bool) bool {
		i := slices.IndexFunc(previous, func(a intermediate.Affiliation) bool {
			recent := a.InForce(r.Today) || a.InForce(r.Today.Add(-1))
			return recent && (!period.Coming || a.Start > r.Today) && wanted(a)
		})
		if i >= 0 {
			a := r.redate(previous[i], period)
			a.Main, a.Kept, a.Held = period.Main && len(kept) == 0, true, false
			kept, previous = append(kept, a), slices.Delete(previous, i, i+1)
		}
		return i >= 0
	}
	// A period that is long over, or far ahead, says nothing of an affiliation that it does not touch.
	isCurrent := r.Today.Within(period.ActiveFrom, period.ActiveThrough)
	switch {
	case period.Main && take(func(a intermediate.Affiliation) bool { return a.Main && (isCurrent || overlap(a, period.Affiliation)) }) &&
		kept[0].Position == period.Position:
	case period.Position == 0 && !period.Main:
		// An unreadable secondary position may be any of them.
		for !period.Coming && isCurrent && take(func(a intermediate.Affiliation) bool { return !a.Main }) {
			continue
		}
	case take(func(a intermediate.Affiliation) bool {
		return a.Position == period.Position && overlap(a, period.Affiliation)
	}):
	default:
		take(func(a intermediate.Affiliation) bool { return a.Position == period.Position && isCurrent })
	}
	return kept, previous
}

// redate gives a kept affiliation those dates of the period that can be read, and are known to be its own.
func (r Rules) redate(a intermediate.Affiliation, period dfo.Period) intermediate.Affiliation {
	start, end := period.Start, period.End
	anonymous := period.Position == 0 && !period.Main
	if period.StartUnreadable || anonymous {
		start = a.Start
	}
	if period.EndUnreadable || anonymous {
		end = a.End
	}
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
