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
	a.Start = start
	a.End = end
	a.ActiveFrom = start.Add(-grace.Start)
	a.ActiveThrough = end.Add(grace.End)
	return a
}

// InForce reports whether the dates and the unit make the affiliation eligible on a day. It is Active only
// if the person is not blocked, and no other outranks it.
func (a Affiliation) InForce(day calendar.Date) bool {
	return a.Stedkode != "" && day.Within(a.ActiveFrom, a.ActiveThrough)
}

// EndsBy reports whether the period has an end, on that day or before it.
func (a Affiliation) EndsBy(day calendar.Date) bool { return !a.End.IsZero() && a.End <= day }

// IsOverOn reports whether the end grace has run out before a day.
func (a Affiliation) IsOverOn(day calendar.Date) bool {
	return !a.ActiveThrough.IsZero() && a.ActiveThrough < day
}

// Overlaps reports whether two periods have a day in common, not counting the graces.
func (a Affiliation) Overlaps(other Affiliation) bool {
	return a.Start.Within(0, other.End) && other.Start.Within(0, a.End)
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
	on.Date = day
	on.Active = false
	on.NextChange = 0
	on.Affiliations = slices.Clone(r.Affiliations)
	slices.SortStableFunc(on.Affiliations, CompareAffiliations)
	for i := range on.Affiliations {
		a := &on.Affiliations[i]
		a.Active = r.Blocked == "" && a.InForce(day) && !a.isOutrankedBy(on.Affiliations[:i])
		on.Active = on.Active || a.Active
		on.expectChange(a.ActiveFrom)
		on.expectChange(a.ActiveThrough.Add(1))
	}
	for _, recheck := range r.RecheckOn {
		on.expectChange(recheck)
	}
	return &on
}

// isOutrankedBy exists because Cerebrum holds only one status for each type and unit.
func (a Affiliation) isOutrankedBy(earlier []Affiliation) bool {
	return slices.ContainsFunc(earlier, func(other Affiliation) bool {
		return other.Active && other.Type == a.Type && other.Stedkode == a.Stedkode
	})
}

func (r *Record) expectChange(day calendar.Date) {
	if day > r.Date {
		r.NextChange = calendar.Earliest(r.NextChange, day)
	}
}

// ActiveAffiliations returns those that are active on the record's date, the main one first.
func (r *Record) ActiveAffiliations() []Affiliation {
	return slices.DeleteFunc(slices.Clone(r.Affiliations), func(a Affiliation) bool { return !a.Active })
}

// IsCurrent reports whether the person has a period that is not over: one in force, or one to come.
func (r *Record) IsCurrent() bool { return r.IsCurrentOn(r.Date) }

// IsCurrentOn is IsCurrent for any day.
func (r *Record) IsCurrentOn(day calendar.Date) bool {
	if r.Blocked != "" {
		return false
	}
	isNotOver := func(a Affiliation) bool { return !a.IsOverOn(day) }
	return len(r.RecheckOn) > 0 || slices.ContainsFunc(r.Affiliations, isNotOver)
}

// Stedkoder returns the known units of all the affiliations, also those that are over or to come.
func (r *Record) Stedkoder() []Stedkode {
	var units []Stedkode
	for _, a := range r.Affiliations {
		if a.Stedkode != "" && !slices.Contains(units, a.Stedkode) {
			units = append(units, a.Stedkode)
		}
	}
	return units
}

// GraceOf reads the profile's grace off its records. A part that none of them shows is 0.
func GraceOf(records []*Record) Grace {
	var grace Grace
	for _, record := range records {
		for _, a := range record.Affiliations {
			grace.Start = max(grace.Start, int(a.Start-a.ActiveFrom))
			grace.End = max(grace.End, int(a.ActiveThrough-a.End))
		}
	}
	return grace
}
