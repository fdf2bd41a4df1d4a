package dfo

import (
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
	"dfoimport/internal/yamlfile"
)

// Listed is what a profile must know about one employee, as DFØ writes it.
type Listed struct {
	IDs intermediate.IDs
	// Title is the employee's tittel.
	Title    string
	Postings []Posting
}

// Posting is one of an employee's positions.
type Posting struct {
	// Affiliation has the dates, the DFØ unit and the job, but no role or stedkode.
	intermediate.Affiliation
	// Group is medarbeidergruppe/medarbeiderundergruppe. Only the main position has one.
	Group string
	// Code is the whole stillingskode.
	Code                   string
	Category, CategoryName string
}

// Inventory returns everyone in the census, with no profile applied.
func (c *Census) Inventory(day calendar.Date) []Listed {
	var everyone []Listed
	blank := &Profile{}
	for _, id := range c.IDs() {
		snapshot, _ := c.Snapshot(id)
		if snapshot == nil {
			continue
		}
		employee := snapshot.Today.Employee
		mapping := blank.Map(snapshot, nil, &intermediate.Record{}, day)
		title, _ := employee.Title.Text()
		listed := Listed{IDs: mapping.Record.IDs, Title: lenient.Clean(title)}
		for _, period := range mapping.Periods {
			if position := snapshot.Today.position(period.Position); position != nil && !period.Coming {
				listed.Postings = append(listed.Postings, postingOf(period, position, employee, day))
			}
		}
		everyone = append(everyone, listed)
	}
	return everyone
}

// postingOf leaves out a code that no profile could name.
func postingOf(period Period, position *Position, employee *Employee, day calendar.Date) Posting {
	posting := Posting{Affiliation: period.Affiliation}
	if group, err := groupKey(employee.Group.Code() + "/" + employee.Subgroup.Code()); err == nil && period.Main {
		posting.Group = group
	}
	if numberPattern.MatchString(period.Code) && intermediate.Scrub(period.Code) == period.Code {
		posting.Code = period.Code
	}
	for _, category := range position.Categories {
		if numberPattern.MatchString(category.ID.Code()) && (posting.Category == "" || category.isCurrent(day)) {
			posting.Category = category.ID.Code()
			posting.CategoryName = category.Name.String()
		}
	}
	return posting
}

// Tables are the paths of a profile's two tables. One that it does not name is "".
type Tables struct{ PositionCodes, PersonalTitles string }

// TablesOf reads them off a profile's file.
func TablesOf(path string) (Tables, error) {
	var in profileFile
	file, err := yamlfile.Read(path, &in)
	if err != nil {
		return Tables{}, err
	}
	return Tables{PositionCodes: file.Resolve(in.PositionCodes), PersonalTitles: file.Resolve(in.PersonalTitles)}, nil
}

// HasCode reports whether the table of position codes has a row for one.
func (p *Profile) HasCode(code string) bool {
	_, has := p.workTitles[code]
	return has
}

// HasPersonalTitle reports whether the table of personal titles has a row for one.
func (p *Profile) HasPersonalTitle(title string) bool {
	_, has := p.personalTitles[title]
	return has
}

// HasCategory reports whether the profile maps one.
func (p *Profile) HasCategory(id string) bool {
	_, has := p.categories[id]
	return has
}
