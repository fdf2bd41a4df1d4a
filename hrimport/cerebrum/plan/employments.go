package plan

import (
	"fmt"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Employment is a row in person_employment. A person has one for each unit and description.
type Employment struct {
	Unit              int64
	Description, Code string
	Main              bool
	Percentage        string
	// End is none for an open end.
	Start, End calendar.Date
}

func (e Employment) isSameRow(other Employment) bool {
	return e.Unit == other.Unit && e.Description == other.Description
}

func (e Employment) terms() string {
	terms := fmt.Sprintf("%s %s%% %s", e.Code, e.Percentage, intermediate.Period(e.Start, e.End))
	if e.Main {
		return terms + " main"
	}
	return terms
}

// endedDays is how long an employment that is over keeps its row, so that its readers get to see the end.
const endedDays = 30

// employ gives the target a row for each of the record's employments, also those that are to come or have just
// ended. While one cannot be written, the rows that the person has stay too.
func (p Planner) employ(wanted *target, record *intermediate.Record, person *Person) []hrimport.Case {
	if !p.Site.Settings.WritesEmployments() || record.Blocked != "" || person.isDeceased(p.Site.Today) {
		return nil
	}
	var cases []hrimport.Case
	isComplete := !record.HasGap()
	// Of two that would be one row, the one in force wins.
	for _, isInForce := range []bool{true, false} {
		for _, a := range record.Affiliations {
			if a.Type != intermediate.Employed || a.InForce(record.Date) != isInForce || a.EndsBy(p.Site.Today.Add(-endedDays-1)) {
				continue
			}
			row := p.Site.employmentOf(a)
			isKnown := row.Description != "" && row.Percentage != "" && !row.Start.IsZero()
			switch {
			case row.Unit != 0 && isKnown:
				wanted.addEmployment(row)
			case a.Active && !isKnown:
				isComplete = false
				cases = []hrimport.Case{{Cause: EmploymentUnknown, Subject: a.Stedkode.Faculty(), Detail: a.String()}}
			case isInForce:
				isComplete = false
			}
		}
	}
	if !isComplete {
		for _, row := range person.Employments {
			wanted.addEmployment(row)
		}
	}
	return cases
}

func (t *target) addEmployment(row Employment) {
	if !slices.ContainsFunc(t.employments, row.isSameRow) {
		t.employments = append(t.employments, row)
	}
}

func (s *Site) employmentOf(a intermediate.Affiliation) Employment {
	// The widths of Cerebrum's columns.
	return Employment{
		Unit:        s.placeOf(a).Unit,
		Description: fmt.Sprintf("%.128s", a.JobTitle),
		Code:        fmt.Sprintf("%.16s", a.JobCode),
		Main:        a.Main,
		Percentage:  a.Percentage,
		Start:       a.Start,
		End:         a.End,
	}
}

func (p *Plan) planEmployments() {
	ours := Sourced{Source: OurSource}
	for _, old := range p.Person.Employments {
		if !slices.ContainsFunc(p.target.employments, old.isSameRow) {
			p.add(Change{Type: EmploymentRemove, Sourced: ours, Employment: &old, Old: old.terms()})
		}
	}
	for _, wanted := range p.target.employments {
		if slices.Contains(p.Person.Employments, wanted) {
			continue
		}
		change := Change{Type: EmploymentSet, Sourced: ours, Employment: &wanted, New: wanted.terms()}
		if i := slices.IndexFunc(p.Person.Employments, wanted.isSameRow); i >= 0 {
			change.Old = p.Person.Employments[i].terms()
		}
		p.add(change)
	}
}
