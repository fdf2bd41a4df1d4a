package dfo

import (
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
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
	if p.requireExternalUser && !employee.ExternalUser.IsEmpty() {
		wasExternalUser := stored.Blocked != intermediate.NotExternalUser
		if !fields.flag(ExternalUser, employee.ExternalUser, wasExternalUser) {
			record.Blocked = intermediate.NotExternalUser
		}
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
		// The title and the leadership follow the main position, whether or not it gives an affiliation.
		main := &mapping.Periods[0]
		record.MainPosition = main.Position
		record.Titles.Work = p.workTitle(main, stored)
		record.LeaderOf = fields.leaderOf(employee.Leader, main, stored)
	}
	return mapping
}

func (p *Profile) workTitle(main *Period, stored *intermediate.Record) intermediate.Title {
	mayBeSamePosition := main.Position == 0 || main.Position == stored.MainPosition
	if main.isCodeUnknown && mayBeSamePosition {
		return stored.Titles.Work
	}
	return p.workTitles[main.Code]
}

func (f fieldReader) leaderOf(flag lenient.Value, main *Period, stored *intermediate.Record) []intermediate.Stedkode {
	isSamePosition := main.Position != 0 && main.Position == stored.MainPosition
	wasLeaderThere := isSamePosition && len(stored.LeaderOf) > 0
	if flag.IsAbsent() {
		if !wasLeaderThere {
			return stored.LeaderOf
		}
		flag = lenient.Of("true")
	}
	if !f.flag(Leader, flag, wasLeaderThere) {
		return nil
	}
	if main.Stedkode != "" {
		return []intermediate.Stedkode{main.Stedkode}
	}

	// A position that gives no affiliation needs no unit, unless its holder leads that unit.
	if main.None {
		main.Gaps = append(main.Gaps, main.unitGap())
	}
	if isSamePosition {
		return stored.LeaderOf
	}
	return nil
}
