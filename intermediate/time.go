package intermediate

import (
	"cmp"
	"slices"

	"dfoimport/internal/calendar"
)

// Grace is how many days access begins before a period starts, and lasts after it ends.
type Grace struct{ Start, End int }

// During returns the affiliation with a new period.
func (a Affiliation) During(start, end calendar.Date, grace Grace) Affiliation {
	a.Start, a.End = start, end
	a.ActiveFrom, a.ActiveThrough = start.Add(-grace.Start), end.Add(grace.End)
	return a
}

// InForce reports whether the dates and the unit make the affiliation eligible on a day. It is Active only
// if the person is not blocked, and no other outranks it.
func (a Affiliation) InForce(day calendar.Date) bool {
	return a.Stedkode != "" && day.Within(a.ActiveFrom, a.ActiveThrough)
}

// CompareAffiliations puts the main affiliation first, then orders by position and start.
func CompareAffiliations(a, b Affiliation) int {
	switch {
	case a.Main && !b.Main:
		return -1
	case b.Main && !a.Main:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Start, b.Start))
}

// On returns the record as it stands on a day.
func (r *Record) On(day calendar.Date) *Record {
	on := *r
	on.Date, on.Active, on.NextChange = day, false, 0
	on.Affiliations = slices.Clone(r.Affiliations)
	slices.SortStableFunc(on.Affiliations, CompareAffiliations)
	plan := func(change calendar.Date) {
		if change > day {
			on.NextChange = calendar.Earliest(on.NextChange, change)
		}
	}
	for i := range on.Affiliations {
		a := &on.Affiliations[i]
		// Cerebrum holds one status for each type and unit.
		outranked := slices.ContainsFunc(on.Affiliations[:i], func(other Affiliation) bool {
			return other.Active && other.Type == a.Type && other.Stedkode == a.Stedkode
		})
		a.Active = r.Blocked == "" && a.InForce(day) && !outranked
		on.Active = on.Active || a.Active
		plan(a.ActiveFrom)
		plan(a.ActiveThrough.Add(1))
	}
	for _, recheck := range r.RecheckOn {
		plan(recheck)
	}
	return &on
}

// ActiveAffiliations returns those that are active on the record's date, the main one first.
func (r *Record) ActiveAffiliations() []Affiliation {
	return slices.DeleteFunc(slices.Clone(r.Affiliations), func(a Affiliation) bool { return !a.Active })
}

// IsCurrent reports whether the person has a period that is not over: one in force, or one to come.
func (r *Record) IsCurrent() bool {
	return r.Blocked == "" && (len(r.RecheckOn) > 0 || slices.ContainsFunc(r.Affiliations, func(a Affiliation) bool {
		return r.Date.Within(0, a.ActiveThrough)
	}))
}

// GraceOf reads the profile's grace off its records. A part that none of them shows is 0.
func GraceOf(records []*Record) Grace {
	var grace Grace
	for _, record := range records {
		for _, a := range record.Affiliations {
			grace.Start, grace.End = max(grace.Start, int(a.Start-a.ActiveFrom)), max(grace.End, int(a.ActiveThrough-a.End))
		}
	}
	return grace
}
