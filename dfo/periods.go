package dfo

import (
	"cmp"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
	"dfoimport/orgreg"
)

// Period is one period in one position, with as much of its affiliation as DFØ's data determines.
type Period struct {
	intermediate.Affiliation
	// Coming marks a period that only the later answer shows. ComingMain marks one that will be the main one.
	Coming, ComingMain bool
	// None marks a period that the profile gives no affiliation.
	None bool
	// Gaps say what leaves the period undetermined.
	Gaps []intermediate.Problem
	// StartUnreadable and EndUnreadable mark a date that is none here, but not open.
	StartUnreadable, EndUnreadable bool
	// Code is the position's stillingskode.
	Code string
	// DecidedBy is the entry in the profile that gave the role, or None.
	DecidedBy Rule

	isCodeUnknown bool
	isVacant      bool
}

// Rule is an entry in a profile.
type Rule struct{ Table, Key string }

// GivesAffiliation reports whether the role and the dates are known. The unit may not be.
func (p *Period) GivesAffiliation() bool {
	return p.Type != "" && p.Position != 0 && !p.StartUnreadable && !p.EndUnreadable
}

// IsAnonymous reports whether this is a secondary position whose id cannot be read.
func (p *Period) IsAnonymous() bool { return p.Position == 0 && !p.Main }

// periodReader reads the periods in one answer.
type periodReader struct {
	profile *Profile
	units   orgreg.Index
	answer  *Answer
	// day is the day that the answer is about.
	day calendar.Date
}

// periods returns today's main period first, if there is one.
func (p *Profile) periods(snapshot *Snapshot, units orgreg.Index, today calendar.Date) []Period {
	var periods []Period
	if snapshot.Today != nil {
		reader := periodReader{profile: p, units: units, answer: snapshot.Today, day: today}
		periods = reader.present()
	}
	if snapshot.Later != nil {
		reader := periodReader{profile: p, units: units, answer: snapshot.Later, day: snapshot.LaterDay}
		periods = append(periods, reader.coming(snapshot)...)
	}
	return periods
}

func (r periodReader) present() []Period {
	var periods []Period
	employee := r.answer.Employee
	if employee.namesPosition() {
		period := r.readMain(employee.Assignment)
		period.Main = true
		periods = append(periods, period)
	}
	for _, assignment := range employee.Secondary {
		// HR may forget the side jobs of someone who has left.
		if idOf(employee.Position) == noPosition {
			assignment = assignment.endedBy(employee.End)
		}
		if assignment.namesPosition() {
			periods = append(periods, r.readSecondary(assignment))
		}
	}
	return periods
}

// endedBy cuts the assignment short at a day, unless that is none. One that would begin later names no position.
func (a Assignment) endedBy(day lenient.Value) Assignment {
	lastDay, isReadable := day.Date()
	if !isReadable {
		a.End = lenient.Unreadable
		return a
	}
	if lastDay.AsEnd().IsZero() {
		return a
	}
	if start, _ := a.Start.Date(); start > lastDay {
		return Assignment{}
	}
	end, _ := a.End.Date()
	a.End = lenient.Of(calendar.Earliest(end, lastDay).String())
	return a
}

func (r periodReader) coming(snapshot *Snapshot) []Period {
	var periods []Period
	main, secondary := comingAssignments(snapshot.todaysEmployee(), r.answer.Employee)
	if main != nil {
		assignment := *main
		assignment.Start = lenient.Of(snapshot.comingStart().String())
		period := r.readMain(assignment)
		period.Coming = true
		period.ComingMain = true
		periods = append(periods, period)
	}
	for _, assignment := range secondary {
		period := r.readSecondary(assignment)
		period.Coming = true
		periods = append(periods, period)
	}
	return periods
}

// comingStart returns the day on which the later answer's main position begins. The employee's own
// startdato tells only for a new contract: after a move it is the day that the person was first hired.
func (s *Snapshot) comingStart() calendar.Date {
	var start calendar.Date
	if position := s.Later.position(idOf(s.Later.Employee.Position)); position != nil {
		for _, holder := range position.Holders {
			if from, _ := holder.Start.Date(); from > s.Day {
				start = calendar.Earliest(start, from.AsEnd())
			}
		}
	}
	if hired, _ := s.Later.Employee.Start.Date(); hired > s.Day {
		return cmp.Or(start, hired)
	}
	return cmp.Or(start, s.LaterDay)
}

// readMain lets the employee's group decide the role first. It speaks only of the main position.
func (r periodReader) readMain(assignment Assignment) Period {
	period, position := r.readFacts(assignment)
	employee := r.answer.Employee
	period.lookUp("employee_groups", r.profile.groups, employee.Group.Code()+"/"+employee.Subgroup.Code())

	// An unreadable group might be one that decides otherwise, so the search may not go past it.
	isGroupUnreadable := employee.Group.IsUnreadable() || employee.Subgroup.IsUnreadable()
	if !isGroupUnreadable || len(r.profile.groups) == 0 {
		r.lookUpPosition(&period, position)
	}
	period.findGaps()
	return period
}

func (r periodReader) readSecondary(assignment Assignment) Period {
	period, position := r.readFacts(assignment)
	r.lookUpPosition(&period, position)
	period.findGaps()
	return period
}

// readFacts reads all but the role. A vacant position is returned as an empty one.
func (r periodReader) readFacts(assignment Assignment) (Period, *Position) {
	var period Period
	period.Position = idOf(assignment.Position)

	start, isStartReadable := assignment.Start.Date()
	end, isEndReadable := assignment.End.Date()
	// A start in year 9999 is a placeholder. Read as "none" it would give access at once.
	period.StartUnreadable = !isStartReadable || start != start.AsEnd()
	period.EndUnreadable = !isEndReadable
	period.Affiliation = period.During(start.AsEnd(), end.AsEnd(), r.profile.Grace)

	position := r.answer.position(period.Position)
	if position == nil {
		period.isVacant = true
		position = &Position{}
	}
	period.Code = position.Code.Code()
	period.isCodeUnknown = period.isVacant || position.Code.IsUnreadable()
	period.Job = jobOf(assignment, position)
	period.OrgUnit = idOf(position.OrgUnit)
	period.Stedkode = intermediate.Stedkode(r.units[period.OrgUnit.String()])
	return period, position
}

// lookUpPosition tries the position's code, then its present categories, and then its others.
func (r periodReader) lookUpPosition(period *Period, position *Position) {
	if period.isCodeUnknown {
		return
	}
	period.lookUp("position_codes", r.profile.codes, period.Code)
	if period.isDecided() {
		return
	}
	for _, category := range position.Categories {
		if category.isCurrent(r.day) {
			period.lookUp("categories", r.profile.categories, category.ID.Code())
		}
	}
	for _, category := range position.Categories {
		period.lookUp("categories", r.profile.categories, category.ID.Code())
	}
}

func (c Category) isCurrent(day calendar.Date) bool {
	start, isStartReadable := c.Start.Date()
	end, isEndReadable := c.End.Date()
	return isStartReadable && isEndReadable && day.Within(start, end)
}

func (p *Period) isDecided() bool { return p.DecidedBy.Table != "" }

// lookUp lets the first table that knows its key settle the role.
func (p *Period) lookUp(name string, table roles, key string) {
	role, isKnown := table[key]
	if !isKnown || p.isDecided() {
		return
	}
	p.Role = role
	p.None = role.Type == ""
	p.DecidedBy = Rule{Table: name, Key: key}
}

func (p *Period) findGaps() {
	if p.None {
		return
	}
	if p.Stedkode == "" {
		p.Gaps = append(p.Gaps, p.unitGap())
	}
	if p.Type == "" && !p.isVacant {
		detail := cmp.Or(intermediate.Scrub(p.Code), "position-"+p.Position.String())
		p.Gaps = append(p.Gaps, intermediate.Problem{Code: intermediate.UnmappedPosition, Detail: detail})
	}
	if p.StartUnreadable || p.EndUnreadable {
		p.Gaps = append(p.Gaps, intermediate.Problem{Code: intermediate.UndatedPosition, Detail: p.Position.String()})
	}
}

// unitGap says why the period has no stedkode.
func (p *Period) unitGap() intermediate.Problem {
	switch {
	case p.Position == 0:
		return intermediate.Problem{Code: intermediate.UnreadablePosition, Detail: "stillingId"}
	case p.isVacant:
		return intermediate.Problem{Code: intermediate.VacantPosition, Detail: p.Position.String()}
	case p.OrgUnit == 0:
		return intermediate.Problem{Code: intermediate.PositionWithoutUnit, Detail: p.Position.String()}
	}
	return intermediate.Problem{Code: intermediate.UnknownUnit, Detail: p.OrgUnit.String()}
}
