package dfo

import (
	"slices"

	"dfoimport/internal/lenient"
)

// A gateway's owner can remove keys from DFØ's answers. A key that is missing says nothing, unlike null and "".
// This file fills in those that decide the affiliations, from DFØ's last answer. The person's own fields keep
// their values in the stored record: see fieldReader.

// LacksKeys reports whether Completed has anything to fill in.
func (s *Snapshot) LacksKeys() bool { return s.Today.lacksKeys() || s.Later.lacksKeys() }

func (a *Answer) lacksKeys() bool {
	if a == nil {
		return false
	}
	e := a.Employee
	return e.Group.IsAbsent() || e.Subgroup.IsAbsent() || e.Assignment.lacksKeys() ||
		slices.ContainsFunc(e.Secondary, Assignment.lacksKeys) || slices.ContainsFunc(a.Positions, Position.lacksKeys)
}

func (a Assignment) lacksKeys() bool {
	return a.Position.IsAbsent() || a.Start.IsAbsent() || a.End.IsAbsent()
}

func (p Position) lacksKeys() bool { return p.Code.IsAbsent() || p.OrgUnit.IsAbsent() }

// Completed returns the snapshot with the earlier one's values for the keys that it lacks. A date that neither has
// becomes unreadable, so that it makes a gap and not an open period.
func (s *Snapshot) Completed(earlier *Snapshot) *Snapshot {
	completed := *s
	completed.Today = s.Today.completed(earlier)
	completed.Later = s.Later.completed(earlier)

	// Without these keys we cannot see a coming contract or move, so the one that we knew of stays.
	isBlind := s.Today != nil && s.Today.Employee.Assignment.lacksKeys()
	if isBlind && s.Later == nil && earlier.Later != nil {
		if coming, _ := comingAssignments(completed.Today.Employee, earlier.Later.Employee); coming != nil {
			completed.Later = earlier.Later
			completed.Day = earlier.Day
			completed.LaterDay = earlier.LaterDay
		}
	}
	return &completed
}

func (a *Answer) completed(earlier *Snapshot) *Answer {
	if a == nil {
		return nil
	}
	employee := *a.Employee
	completed := &Answer{Employee: &employee, Positions: slices.Clone(a.Positions)}
	if donor := earlier.employmentLike(employee.Assignment); donor != nil {
		fill(&employee.Group, donor.Group)
		fill(&employee.Subgroup, donor.Subgroup)
		fill(&employee.Position, donor.Position)
		employee.fillDates(donor.Assignment)
	}
	employee.markUnknownDates()

	employee.Secondary = slices.Clone(employee.Secondary)
	for i := range employee.Secondary {
		earlier.completeSecondary(&employee.Secondary[i])
	}

	for i := range completed.Positions {
		position := &completed.Positions[i]
		if donor := earlier.position(position.ID); donor != nil {
			fill(&position.Code, donor.Code)
			fill(&position.OrgUnit, donor.OrgUnit)
		}
	}
	// Without its id, the main position has not been fetched.
	if a.Employee.Position.IsAbsent() && completed.position(idOf(employee.Position)) == nil {
		if donor := earlier.position(employee.Position); donor != nil {
			completed.Positions = slices.Insert(completed.Positions, 0, *donor)
		}
	}
	return completed
}

func fill(value *lenient.Value, earlier lenient.Value) {
	if value.IsAbsent() {
		*value = earlier
	}
}

func (a *Assignment) fillDates(earlier Assignment) {
	// An absent date in a stored answer is one that DFØ sent as null.
	fill(&earlier.Start, lenient.Null)
	fill(&earlier.End, lenient.Null)
	fill(&a.Start, earlier.Start)

	// The end of an earlier contract says nothing of a new one.
	start, _ := a.Start.Date()
	earlierEnd, _ := earlier.End.Date()
	if start.Within(0, earlierEnd) {
		fill(&a.End, earlier.End)
	}
}

func (a *Assignment) markUnknownDates() {
	fill(&a.Start, lenient.Unreadable)
	fill(&a.End, lenient.Unreadable)
}

// employmentLike returns the one that is most like a main assignment, or nil if the snapshot has none.
func (s *Snapshot) employmentLike(main Assignment) *Employment {
	var best *Employment
	for _, answer := range s.answers() {
		if best == nil || main.likeness(answer.Employee.Assignment) > main.likeness(best.Assignment) {
			best = &answer.Employee.Employment
		}
	}
	return best
}

// likeness is 0 for another position, and counts the dates that agree too.
func (a Assignment) likeness(other Assignment) int {
	if a.Position.Code() != other.Position.Code() {
		return 0
	}
	likeness := 1
	if a.Start == other.Start {
		likeness++
	}
	if a.End == other.End {
		likeness++
	}
	return likeness
}

func (s *Snapshot) completeSecondary(assignment *Assignment) {
	var best Assignment
	bestLikeness := 0
	for _, answer := range s.answers() {
		for _, earlier := range answer.Employee.Secondary {
			if likeness := assignment.likeness(earlier); likeness > bestLikeness {
				best = earlier
				bestLikeness = likeness
			}
		}
	}
	if bestLikeness > 0 {
		assignment.fillDates(best)
	}
	assignment.markUnknownDates()
	fill(&assignment.Position, lenient.Unreadable)
}

func (s *Snapshot) position(id lenient.Value) *Position {
	for _, answer := range s.answers() {
		if position := answer.position(idOf(id)); position != nil {
			return position
		}
	}
	return nil
}

// Lacks reports whether the answer had no key for one of the person's own fields.
func (s *Snapshot) Lacks(field Field) bool {
	valueOf, isGuarded := employeeKeys[field]
	return isGuarded && !s.IsGone() && valueOf(s.person()).IsAbsent()
}

// employeeKeys and positionKeys are those that the import cannot do without.
var employeeKeys = map[Field]func(*Employee) lenient.Value{
	FirstName:                func(e *Employee) lenient.Value { return e.FirstName },
	LastName:                 func(e *Employee) lenient.Value { return e.LastName },
	BirthDate:                func(e *Employee) lenient.Value { return e.BirthDate },
	Gender:                   func(e *Employee) lenient.Value { return e.Gender },
	Leader:                   func(e *Employee) lenient.Value { return e.Leader },
	Reserved:                 func(e *Employee) lenient.Value { return e.Reserved },
	"startdato":              func(e *Employee) lenient.Value { return e.Start },
	"sluttdato":              func(e *Employee) lenient.Value { return e.End },
	"stillingId":             func(e *Employee) lenient.Value { return e.Position },
	"medarbeidergruppe":      func(e *Employee) lenient.Value { return e.Group },
	"medarbeiderundergruppe": func(e *Employee) lenient.Value { return e.Subgroup },
}

var positionKeys = map[Field]func(*Position) lenient.Value{
	PositionCode:     func(p *Position) lenient.Value { return p.Code },
	"organisasjonId": func(p *Position) lenient.Value { return p.OrgUnit },
}

// MissingKeys returns those that no employee, or no position, has.
func (c *Census) MissingKeys() []Field {
	missing := slices.Concat(missingFrom(c.employees, employeeKeys), missingFrom(c.positions, positionKeys))
	slices.Sort(missing)
	return missing
}

func missingFrom[T Employee | Position](listing Listing[T], keys map[Field]func(*T) lenient.Value) []Field {
	var missing []Field
	for field, valueOf := range keys {
		hasKey := func(object *T) bool { return !valueOf(object).IsAbsent() }
		if !listing.IsEmpty() && !listing.hasAny(hasKey) {
			missing = append(missing, field)
		}
	}
	return missing
}
