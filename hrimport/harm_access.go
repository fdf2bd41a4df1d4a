package hrimport

import (
	"slices"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// anyType stands for every type of affiliation.
const anyType = ""

// inEffect returns the affiliations that can give access.
func inEffect(record *intermediate.Record) []intermediate.Affiliation {
	if record.Blocked != "" {
		return nil
	}
	return record.Affiliations
}

func hasAffiliation(affiliations []intermediate.Affiliation, kind string, day calendar.Date) bool {
	for _, a := range affiliations {
		if (kind == anyType || a.Type == kind) && a.InForce(day) {
			return true
		}
	}
	return false
}

// firstDayLost returns the first day, from today on, on which before has an affiliation of a type and after has
// none. That can only be today, a day when one of before's begins, or the day after one of after's ends.
func firstDayLost(before, after []intermediate.Affiliation, kind string, today calendar.Date) calendar.Date {
	var first calendar.Date
	try := func(day calendar.Date) {
		if day >= today && hasAffiliation(before, kind, day) && !hasAffiliation(after, kind, day) {
			first = calendar.Earliest(first, day)
		}
	}
	try(today)
	for _, a := range before {
		try(a.ActiveFrom)
	}
	for _, a := range after {
		try(a.ActiveThrough.Add(1))
	}
	return first
}

// firstDayMissed returns the first day on which nothing in after makes up for one affiliation.
func firstDayMissed(a intermediate.Affiliation, after []intermediate.Affiliation, today calendar.Date) calendar.Date {
	kind := anyType
	if a.Type == intermediate.Employed {
		kind = intermediate.Employed
	}
	return firstDayLost([]intermediate.Affiliation{a}, after, kind, today)
}

func (c change) findLostAccess() *Harm {
	before := inEffect(c.stored)
	after := inEffect(c.record)
	withoutAny := firstDayLost(before, after, anyType, c.today)
	withoutEmployment := firstDayLost(before, after, intermediate.Employed, c.today)
	from := calendar.Earliest(withoutAny, withoutEmployment)
	if from.IsZero() {
		return nil
	}

	harm := &Harm{From: from, AllFrom: withoutAny, Old: c.describe(c.missed()), New: c.describe(after)}
	switch {
	case withoutAny.IsZero():
		harm.What = "ANSATT from " + from.String()
	case withoutAny == from:
		harm.What = "all affiliations from " + from.String()
	default:
		harm.What = "ANSATT from " + from.String() + ", and all affiliations from " + withoutAny.String()
	}
	if c.record.Blocked != "" {
		harm.New = string(c.record.Blocked)
	}
	return harm
}

// missed returns the stored affiliations that the new record does not make up for.
func (c change) missed() []intermediate.Affiliation {
	var missed []intermediate.Affiliation
	for _, a := range inEffect(c.stored) {
		if !firstDayMissed(a, inEffect(c.record), c.today).IsZero() {
			missed = append(missed, a)
		}
	}
	return missed
}

// holdAccess puts the missed affiliations back, beside all the access that DFØ gives.
func (c change) holdAccess(Harm) {
	record := c.record
	held := c.missed()
	// IKKE ANSATT has no fields to apply, and someone who stays must not be wiped by an answer that is in doubt.
	if record.Blocked == intermediate.Gone {
		record.Gender = c.stored.Gender
		record.Contacts = c.stored.Contacts
		record.Titles = c.stored.Titles
		record.Extra = c.stored.Extra
	}
	// The person was blocked, so DFØ's affiliations are not in effect. Drop them, or clearing Blocked would
	// activate them.
	if record.Blocked != "" {
		record.Blocked = ""
		record.Affiliations = nil
	}
	record.Affiliations = slices.DeleteFunc(record.Affiliations, func(a intermediate.Affiliation) bool {
		return slices.ContainsFunc(held, func(h intermediate.Affiliation) bool { return covers(h, a, c.today) })
	})

	hasMain := slices.ContainsFunc(record.Affiliations, func(a intermediate.Affiliation) bool { return a.Main })
	for _, a := range held {
		a.Held = true
		a.Main = a.Main && !hasMain
		record.Affiliations = append(record.Affiliations, a)
	}
	// The title and the leadership follow the main position, so they stay while DFØ gives no other.
	if !hasMain && record.MainPosition != c.stored.MainPosition {
		record.MainPosition = c.stored.MainPosition
		record.Titles.Work = c.stored.Titles.Work
		record.LeaderOf = c.stored.LeaderOf
	}
}

// covers reports whether a is the held affiliation cut short, and so adds nothing to it.
func covers(held, a intermediate.Affiliation, today calendar.Date) bool {
	isSame := held.Position == a.Position && held.Type == a.Type && held.Stedkode == a.Stedkode
	startsEarlier := a.ActiveFrom < held.ActiveFrom && today < held.ActiveFrom
	endsLater := calendar.EndsBefore(held.ActiveThrough, a.ActiveThrough)
	return isSame && held.Overlaps(a) && !startsEarlier && !endsLater
}
