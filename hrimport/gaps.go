package hrimport

import (
	"cmp"
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// claim says how early a period with a gap may choose among the stored affiliations. Without an order, a period
// that is over could take the one that today's period needs.
type claim int

const (
	mainClaim claim = iota
	todaysClaim
	claimWithinGrace
	pastOrComingClaim
	// anonymousClaim is last, since a position whose id cannot be read takes all that is left.
	anonymousClaim
)

func (a *affiliator) claimOf(period dfo.Period) claim {
	switch {
	case period.Main:
		return mainClaim
	case period.IsAnonymous():
		return anonymousClaim
	case a.today.Within(period.Start, period.End):
		return todaysClaim
	case a.isWithinGrace(period):
		return claimWithinGrace
	}
	return pastOrComingClaim
}

func (a *affiliator) isWithinGrace(period dfo.Period) bool {
	return a.today.Within(period.ActiveFrom, period.ActiveThrough)
}

// bridgeGaps lets each period with a gap keep what was stored for it.
func (a *affiliator) bridgeGaps(periods []dfo.Period) {
	slices.SortStableFunc(periods, func(p, q dfo.Period) int { return cmp.Compare(a.claimOf(p), a.claimOf(q)) })
	for _, period := range periods {
		kept := a.takeStored(period)
		for i, old := range kept {
			affiliation := a.redate(old, period)
			affiliation.Main = period.Main && i == 0
			affiliation.Kept = true
			affiliation.Held = false
			a.record.Affiliations = append(a.record.Affiliations, affiliation)
		}
		switch {
		case len(kept) > 0:
			a.keepWorkTitle(period)
		case period.GivesAffiliation():
			a.record.Affiliations = append(a.record.Affiliations, period.Affiliation)
		default:
			a.rememberEnd(period)
		}
	}
}

// rememberEnd keeps an affiliation that is over, so that the brake can see if its end is gone once the gap is.
func (a *affiliator) rememberEnd(period dfo.Period) {
	for _, old := range a.unclaimed {
		if old.Position == period.Position && old.IsOverOn(a.today) && old.Overlaps(period.Affiliation) {
			old.Main = period.Main
			a.record.Affiliations = appendOnce(a.record.Affiliations, old)
		}
	}
}

// keepWorkTitle lets the title stay with the main affiliation, while the profile does not know the position.
func (a *affiliator) keepWorkTitle(period dfo.Period) {
	if period.Main && period.Type == "" && a.record.Titles.Work.IsEmpty() {
		a.record.Titles.Work = a.stored.Titles.Work
	}
}

// takeStored removes from the unclaimed affiliations those that a period with a gap stands for.
func (a *affiliator) takeStored(period dfo.Period) []intermediate.Affiliation {
	switch {
	case period.Main:
		return a.takeForMain(period)
	case period.IsAnonymous():
		return a.takeAllSecondary(period)
	}
	return a.takeSamePosition(period)
}

// takeForMain takes the last main affiliation. If that was in another position, the person has moved, and may
// have held the new position as a secondary one.
func (a *affiliator) takeForMain(period dfo.Period) []intermediate.Affiliation {
	lastMain := a.takeFirst(period, func(old intermediate.Affiliation) bool {
		return old.Main && (a.isWithinGrace(period) || old.Overlaps(period.Affiliation))
	})
	if len(lastMain) > 0 && lastMain[0].Position == period.Position {
		return lastMain
	}
	return append(lastMain, a.takeSamePosition(period)...)
}

// takeAllSecondary is for a secondary position whose id cannot be read. It may be any of them.
func (a *affiliator) takeAllSecondary(period dfo.Period) []intermediate.Affiliation {
	if period.Coming || !a.isWithinGrace(period) {
		return nil
	}
	var taken []intermediate.Affiliation
	for {
		next := a.takeFirst(period, func(old intermediate.Affiliation) bool { return !old.Main })
		if len(next) == 0 {
			return taken
		}
		taken = append(taken, next...)
	}
}

func (a *affiliator) takeSamePosition(period dfo.Period) []intermediate.Affiliation {
	overlapping := a.takeFirst(period, func(old intermediate.Affiliation) bool {
		return old.Position == period.Position && old.Overlaps(period.Affiliation)
	})
	// A period that is long over, or far ahead, says nothing of an affiliation that it does not touch.
	if len(overlapping) > 0 || !a.isWithinGrace(period) {
		return overlapping
	}
	return a.takeFirst(period, func(old intermediate.Affiliation) bool { return old.Position == period.Position })
}

// takeFirst returns at most one affiliation. A gap gives nothing back, so it must have been in force until now.
func (a *affiliator) takeFirst(period dfo.Period, fits func(intermediate.Affiliation) bool) []intermediate.Affiliation {
	for i, old := range a.unclaimed {
		wasInForce := old.InForce(a.today) || old.InForce(a.today.Add(-1))
		hasStarted := old.Start <= a.today
		if !wasInForce || (period.Coming && hasStarted) || !fits(old) {
			continue
		}
		a.unclaimed = slices.Delete(a.unclaimed, i, i+1)
		return []intermediate.Affiliation{old}
	}
	return nil
}

// redate gives a kept affiliation those dates of the period that can be read, and are known to be its own.
func (a *affiliator) redate(old intermediate.Affiliation, period dfo.Period) intermediate.Affiliation {
	start := period.Start
	if period.StartUnreadable || period.IsAnonymous() {
		start = old.Start
	}
	end := period.End
	if period.EndUnreadable || period.IsAnonymous() {
		end = old.End
	}
	return old.During(start, end, a.grace)
}
