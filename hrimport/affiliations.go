package hrimport

import (
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// affiliator gives a mapped record its affiliations. They come from three places, in this order:
//
//  1. Each period that DFØ describes in full gives one, and replaces what was stored for it.
//  2. A period with a gap keeps what was stored for it. See gaps.go.
//  3. A stored affiliation that DFØ no longer names ends, but lasts through the end grace.
//
// For example, with an end grace of 3 days: Kari is stored in the positions A and B. On 10 March, DFØ names
// only A, and gives it a unit that Orgreg lacks. A has a gap, so it stays as it was stored. B ends on 9 March,
// and is active through 12 March.
type affiliator struct {
	today   calendar.Date
	grace   intermediate.Grace
	mapping dfo.Mapping
	stored  *intermediate.Record
	record  *intermediate.Record
	// unclaimed are the stored affiliations that no period has replaced or kept so far.
	unclaimed []intermediate.Affiliation
}

func (r Rules) affiliate(mapping dfo.Mapping, stored *intermediate.Record) *intermediate.Record {
	a := affiliator{today: r.Today, grace: r.Profile.Grace, mapping: mapping, stored: stored, record: mapping.Record}
	// A blocked person's affiliations were not in effect, so there is nothing to keep.
	if stored.Blocked == "" {
		a.unclaimed = slices.Clone(stored.Affiliations)
	}

	var withGaps []dfo.Period
	for _, period := range mapping.Periods {
		a.noteTrouble(period)
		if len(period.Gaps) > 0 && !period.None {
			withGaps = append(withGaps, period)
		} else {
			a.addWhole(period)
		}
	}
	a.bridgeGaps(withGaps)
	a.endUnclaimed()
	return a.record
}

// noteTrouble lists the gaps of a period that is not over, and plans a fetch for the day that a coming one
// may look different.
func (a *affiliator) noteTrouble(period dfo.Period) {
	mayChangeOnStart := period.ComingMain || len(period.Gaps) > 0
	if period.Start > a.today && mayChangeOnStart {
		a.record.RecheckOn = appendOnce(a.record.RecheckOn, period.Start)
	}
	if !period.IsOverOn(a.today) {
		a.record.Problems = appendOnce(a.record.Problems, period.Gaps...)
	}
}

func (a *affiliator) addWhole(period dfo.Period) {
	for _, old := range a.stored.Affiliations {
		if old.Position == period.Position && old.Overlaps(period.Affiliation) {
			period.Job = period.Job.Or(old.Job)
		}
	}
	if !period.None {
		a.record.Affiliations = appendOnce(a.record.Affiliations, period.Affiliation)
	}
	a.unclaimed = slices.DeleteFunc(a.unclaimed, func(old intermediate.Affiliation) bool {
		return old.Position == period.Position && old.Main == period.Main && old.Overlaps(period.Affiliation)
	})
}

func (a *affiliator) endUnclaimed() {
	for _, old := range a.unclaimed {
		switch {
		case a.isStillNamed(old):
			// DFØ's periods in that position say all that there is to say.
		case a.liesBetweenAnswers(old):
			a.record.Affiliations = append(a.record.Affiliations, old)
			a.record.RecheckOn = appendOnce(a.record.RecheckOn, old.Start)
		default:
			a.end(old)
		}
	}
}

// isStillNamed does not count a coming contract against an affiliation that has already started.
func (a *affiliator) isStillNamed(old intermediate.Affiliation) bool {
	return slices.ContainsFunc(a.mapping.Periods, func(period dfo.Period) bool {
		return period.Position == old.Position && (!period.Coming || old.Start > a.today)
	})
}

// liesBetweenAnswers finds a short coming contract. We ask DFØ about today and about the end of the start
// grace, and one that starts and ends between those days is in neither answer.
func (a *affiliator) liesBetweenAnswers(old intermediate.Affiliation) bool {
	laterDay := a.today.Add(a.grace.Start)
	return old.Start > a.today && old.EndsBy(laterDay.Add(-1)) && slices.Contains(a.stored.RecheckOn, old.Start)
}

func (a *affiliator) end(old intermediate.Affiliation) {
	lastDay := calendar.Earliest(old.End, a.mapping.LastDay, a.today.Add(-1))
	ended := old.During(old.Start, lastDay, a.grace)
	ended.Main = false
	ended.Kept = false
	ended.Held = false
	hasStarted := ended.Start <= ended.End
	if hasStarted && ended.InForce(a.today) {
		a.record.Affiliations = append(a.record.Affiliations, ended)
	}
}

func appendOnce[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
