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

	codeUnknowable bool
	vacant         bool
}

// Rule is an entry in a profile.
type Rule struct{ Table, Key string }

// GivesAffiliation reports whether the role and the dates are known. The unit may not be.
func (p *Period) GivesAffiliation() bool {
	return p.Type != "" && p.Position != 0 && !p.StartUnreadable && !p.EndUnreadable
}

// periods returns today's main period first, if there is one.
func (p *Profile) periods(snapshot *Snapshot, units orgreg.Index, today calendar.Date) []Period {
	var periods []Period
	var current *Employee
	if answer := snapshot.Today; answer != nil {
		current = answer.Employee
		for i, assignment := range current.assignments() {
			if assignment.namesPosition() {
				period := p.period(answer, assignment, i == 0, units, today)
				period.Main = i == 0
				periods = append(periods, period)
			}
		}
	}
	if answer := snapshot.Later; answer != nil {
		main, secondary := comingAssignments(current, answer.Employee)
		if main != nil {
			assignment := *main
			assignment.Start = lenient.Of(snapshot.comingStart().String())
			period := p.period(answer, assignment, true, units, snapshot.LaterDay)
			period.Coming, period.ComingMain = true, true
			periods = append(periods, period)
		}
		for _, assignment := range secondary {
			period := p.period(answer, assignment, false, units, snapshot.LaterDay)
			period.Coming = true
			periods = append(periods, period)
		}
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

func (p *Profile) period(answer *Answer, assignment Assignment, useGroup bool, units orgreg.Index, day calendar.Date) Period {
	var period Period
	period.Position = idOf(assignment.Position)
	start, startOK := assignment.Start.Date()
	end, endOK := assignment.End.Date()
	// A start in year 9999 is a placeholder. Read as "none" it would give access at once.
	period.StartUnreadable, period.EndUnreadable = !startOK || start != start.AsEnd(), !endOK
	period.Affiliation = period.During(start.AsEnd(), end.AsEnd(), p.Grace)

	position := answer.position(period.Position)
	if period.vacant = position == nil; period.vacant {
		position = &Position{}
	}
	period.Code = position.Code.Code()
	period.codeUnknowable = period.vacant || position.Code == lenient.Unreadable
	period.OrgUnit = idOf(position.OrgUnit)
	period.Stedkode = intermediate.Stedkode(units[period.OrgUnit.String()])

	if useGroup {
		period.decide("employee_groups", p.groups, answer.Employee.Group.Code()+"/"+answer.Employee.Subgroup.Code())
	}
	// An unreadable value might be one that decides otherwise, so the search may not pass it.
	undecidable := useGroup && len(p.groups) > 0 &&
		(answer.Employee.Group == lenient.Unreadable || answer.Employee.Subgroup == lenient.Unreadable)
	if !undecidable && !period.codeUnknowable {
		period.decide("position_codes", p.codes, period.Code)
		for _, wantCurrent := range []bool{true, false} {
			for _, category := range position.Categories {
				if category.isCurrent(day) == wantCurrent {
					period.decide("categories", p.categories, category.ID.Code())
				}
			}
		}
	}
	if !period.None {
		period.findGaps()
	}
	return period
}

func (c Category) isCurrent(day calendar.Date) bool {
	start, startOK := c.Start.Date()
	end, endOK := c.End.Date()
	return startOK && endOK && day.Within(start, end)
}

// decide lets the first table that knows its key settle the role.
func (p *Period) decide(name string, table roles, key string) {
	if role, known := table[key]; known && p.DecidedBy.Table == "" {
		p.Role, p.None, p.DecidedBy = role, role.Type == "", Rule{name, key}
	}
}

func (p *Period) findGaps() {
	if p.Stedkode == "" {
		p.Gaps = append(p.Gaps, p.unitGap())
	}
	if p.Type == "" && !p.vacant {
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
	case p.vacant:
		return intermediate.Problem{Code: intermediate.VacantPosition, Detail: p.Position.String()}
	case p.OrgUnit == 0:
		return intermediate.Problem{Code: intermediate.PositionWithoutUnit, Detail: p.Position.String()}
	}
	return intermediate.Problem{Code: intermediate.UnknownUnit, Detail: p.OrgUnit.String()}
}
