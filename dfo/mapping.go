package dfo

import (
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// Mapping is a snapshot in the record's terms.
type Mapping struct {
	// Record has every field but the affiliations, which also depend on what is stored.
	Record  *intermediate.Record
	Periods []Period
	// LastDay is the employee's own sluttdato, or none.
	LastDay calendar.Date
}

// Map applies the profile to the snapshot of someone who is not gone. A field that cannot be read keeps
// its value in stored, which is an empty record for a new person.
func (p *Profile) Map(snapshot *Snapshot, units orgreg.Index, stored *intermediate.Record, today calendar.Date) Mapping {
	employee := snapshot.person()
	record := &intermediate.Record{}
	fields := fieldReader{record}

	record.FirstName = fields.text(FirstName, employee.FirstName, stored.FirstName)
	record.LastName = fields.text(LastName, employee.LastName, stored.LastName)
	record.BirthDate = fields.birthDate(employee.BirthDate, stored.BirthDate)
	record.Gender = fields.gender(employee.Gender, stored.Gender)
	record.IDs.NationalID = fields.nationalID(employee.NationalID, stored.IDs.NationalID)
	record.IDs.Passport = fields.passport(employee.OtherIDs, stored.IDs.Passport)
	record.Contacts = intermediate.Contacts{
		Phone:         fields.phone(Phone, employee.Phone, stored.Contacts.Phone),
		Mobile:        fields.phone(Mobile, employee.Mobile, stored.Contacts.Mobile),
		PrivateMobile: fields.phone(PrivateMobile, employee.PrivateMobile, stored.Contacts.PrivateMobile),
	}
	record.Titles.Personal = fields.personalTitle(employee.Title, p.personalTitles, stored.Titles.Personal)
	record.Reserved = stored.Reserved
	if !employee.Reserved.IsEmpty() {
		record.Reserved = fields.flag(Reserved, employee.Reserved, true)
	}
	if p.requireExternalUser && !employee.ExternalUser.IsEmpty() &&
		!fields.flag(ExternalUser, employee.ExternalUser, stored.Blocked != intermediate.NotExternalUser) {
		record.Blocked = intermediate.NotExternalUser
	}
	if len(p.Extra) > 0 {
		record.Extra = fields.extra(p.Extra, employee, stored.Extra)
	}

	mapping := Mapping{Record: record, Periods: p.periods(snapshot, units, today)}
	if snapshot.Today != nil {
		lastDay, _ := employee.End.Date()
		mapping.LastDay = lastDay.AsEnd()
	}
	if len(mapping.Periods) > 0 && mapping.Periods[0].Main {
		p.followMainPosition(fields, &mapping.Periods[0], employee, stored)
	}
	return mapping
}

// followMainPosition sets the title and the leadership, which do not depend on an affiliation.
func (p *Profile) followMainPosition(fields fieldReader, main *Period, employee *Employee, stored *intermediate.Record) {
	record := fields.record
	record.MainPosition = main.Position
	samePosition := main.Position != 0 && main.Position == stored.MainPosition
	record.Titles.Work = p.workTitles[main.Code]
	if main.codeUnknowable && (samePosition || main.Position == 0) {
		record.Titles.Work = stored.Titles.Work
	}
	switch {
	case !fields.flag(Leader, employee.Leader, samePosition && len(stored.LeaderOf) > 0):
	case main.Stedkode != "":
		record.LeaderOf = []intermediate.Stedkode{main.Stedkode}
	default:
		if samePosition {
			record.LeaderOf = stored.LeaderOf
		}
		if main.None {
			main.Gaps = append(main.Gaps, main.unitGap())
		}
	}
}
