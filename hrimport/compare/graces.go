package compare

import (
	"fmt"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// resolvesOn returns the day on which two graces agree again about a period, or none if the narrower one
// covers today too.
func (j *judge) resolvesOn(a affiliation, narrower, wider intermediate.Grace) calendar.Date {
	narrow := a.During(a.Start, a.End, narrower)
	wide := a.During(a.Start, a.End, wider)
	switch {
	case narrow.InForce(j.Day) || !wide.InForce(j.Day):
		return 0
	case j.Day < narrow.ActiveFrom:
		return narrow.ActiveFrom
	}
	return wide.ActiveThrough.Add(1)
}

// gainedUntil is resolvesOn for an affiliation of ours.
func (j *judge) gainedUntil(a affiliation) calendar.Date {
	return j.resolvesOn(a, j.Legacy.Grace, j.ourGrace)
}

// lostUntil is resolvesOn for a legacy affiliation.
func (j *judge) lostUntil(a affiliation) calendar.Date {
	day := j.resolvesOn(a, j.ourGrace, j.Legacy.Grace)
	for _, dated := range j.datesFor(a) {
		day = calendar.Earliest(day, j.resolvesOn(dated, j.ourGrace, j.Legacy.Grace))
	}
	return day
}

// datesFor returns our affiliations at the place of one in a legacy database, which has no dates of its own.
func (j *judge) datesFor(a affiliation) []affiliation {
	if j.Legacy.Kind != legacy.CerebrumSAP || j.ours == nil || j.ours.Blocked != "" {
		return nil
	}
	var dated []affiliation
	for _, b := range j.ours.Affiliations {
		if samePlace(a)(b) {
			dated = append(dated, b)
		}
	}
	return dated
}

func (j *judge) window(legacyValue, ourValue string, resolves calendar.Date) {
	d := j.add(fieldAffiliations, graceWindow, legacyValue, ourValue)
	d.ResolvesOn = resolves
	d.Sentence += " It resolves on " + resolves.String() + "."
}

// noteGrace says so if the graces may explain a loss, though we cannot be sure of it.
func (j *judge) noteGrace(d *Difference, lost ...affiliation) {
	for _, a := range lost {
		if how := j.howGraceMayExplain(a); how != "" {
			d.GraceMayExplain = true
			d.Sentence += " " + how
			return
		}
	}
}

func (j *judge) howGraceMayExplain(a affiliation) string {
	for _, dated := range j.datesFor(a) {
		if !j.resolvesOn(dated, j.ourGrace, legacy.LongestGrace).IsZero() {
			return fmt.Sprintf("DFØ has it %s, so a longer grace in the legacy import than the %d/%d days "+
				"that were assumed would explain this.",
				intermediate.Period(dated.Start, dated.End), j.Legacy.Grace.Start, j.Legacy.Grace.End)
		}
	}
	added := j.legacy.OriginOf(a).Added
	daysEarlier := j.Legacy.Grace.Start - j.ourGrace.Start
	if !added.IsZero() && daysEarlier > 0 && j.Day < added.Add(daysEarlier) {
		return fmt.Sprintf("The legacy import added it on %s, and does so %d days before a start, "+
			"so it may be a start or a move that we do not see yet.", added, j.Legacy.Grace.Start)
	}
	return ""
}
