package dfo

import (
	"maps"
	"slices"
	"strings"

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

	record.FirstName = fields.text("fornavn", employee.FirstName, stored.FirstName)
	record.LastName = fields.text("etternavn", employee.LastName, stored.LastName)
	record.BirthDate = fields.birthDate(employee.BirthDate, stored.BirthDate)
	record.Gender = fields.gender(employee.Gender, stored.Gender)
	record.IDs.NationalID = fields.nationalID(employee.NationalID, stored.IDs.NationalID)
	record.IDs.Passport = fields.passport(employee.OtherIDs, stored.IDs.Passport)
	record.Contacts = intermediate.Contacts{
		Phone:         fields.phone("telefonnummer", employee.Phone, stored.Contacts.Phone),
		Mobile:        fields.phone("mobilnummer", employee.Mobile, stored.Contacts.Mobile),
		PrivateMobile: fields.phone("mobilPrivat", employee.PrivateMobile, stored.Contacts.PrivateMobile),
	}
	record.Titles.Personal = fields.personalTitle(employee.Title, p.personalTitles, stored.Titles.Personal)
	record.Reserved = stored.Reserved
	if !employee.Reserved.IsEmpty() {
		record.Reserved = fields.flag("reservasjonPublisering", employee.Reserved, true)
	}
	if p.requireExternalUser && !employee.ExternalUser.IsEmpty() &&
		!fields.flag("eksternbruker", employee.ExternalUser, stored.Blocked != intermediate.NotExternalUser) {
		record.Blocked = intermediate.NotExternalUser
	}
	if len(p.Extra) > 0 {
		record.Extra = fields.extra(p.Extra, employee.Extra, stored.Extra)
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
	case !fields.flag("lederflagg", employee.Leader, samePosition && len(stored.LeaderOf) > 0):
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

// fieldReader reads single fields, and lists the unreadable ones in the record. It never quotes their
// values: a national id turns up in any field.
type fieldReader struct{ record *intermediate.Record }

func (f fieldReader) report(code intermediate.ProblemCode, detail string) {
	f.record.Problems = append(f.record.Problems, intermediate.Problem{Code: code, Detail: detail})
}

func orStored[T any](f fieldReader, field string, value T, readable bool, stored T) T {
	if readable {
		return value
	}
	f.report(intermediate.UnreadableField, field)
	return stored
}

func (f fieldReader) text(field string, value lenient.Value, stored string) string {
	text, ok := value.Text()
	return orStored(f, field, text, ok, stored)
}

func (f fieldReader) flag(field string, value lenient.Value, ifUnreadable bool) bool {
	flag, ok := value.Bool()
	return orStored(f, field, flag, ok, ifUnreadable)
}

func (f fieldReader) birthDate(value lenient.Value, stored calendar.Date) calendar.Date {
	date, ok := value.Date()
	return orStored(f, "fdato", date.AsEnd(), ok, stored)
}

func (f fieldReader) gender(value lenient.Value, stored intermediate.Gender) intermediate.Gender {
	gender := intermediate.Gender(strings.ToUpper(f.text("kjonn", value, string(stored))))
	if gender != intermediate.Male && gender != intermediate.Female {
		return intermediate.UnknownGender
	}
	return gender
}

func (f fieldReader) phone(field string, value lenient.Value, stored string) string {
	if value.IsEmpty() {
		return ""
	}
	number, ok := intermediate.ParsePhone(value.String())
	return orStored(f, field, number, ok, stored)
}

func (f fieldReader) nationalID(value lenient.Value, stored string) string {
	id, ok := intermediate.ParseNationalID(value.String())
	switch {
	case value.IsZero(): // One gateway plan strips the field.
		return stored
	case value.IsEmpty(), value.Code() == "0", ok && intermediate.IsDummyNationalID(id):
		return ""
	}
	return orStored(f, "fnr", id, ok, stored)
}

// passport returns the one that is valid longest.
func (f fieldReader) passport(ids lenient.List[OtherID], stored string) string {
	if ids == nil {
		return stored
	}
	var best string
	var bestEnd calendar.Date
	readable := true
	for _, id := range ids {
		number, numberOK := id.Number.Text()
		country, countryOK := id.Country.Text()
		readable = readable && numberOK && countryOK && id.Type != lenient.Unreadable
		end, _ := id.End.Date()
		if numberOK && countryOK && number != "" && country != "" && (best == "" || (bestEnd != 0 && !end.Within(1, bestEnd))) {
			// Cerebrum has stored "Sv" for both Sverige and Sveits, and matches on it.
			letters := []rune(country)
			best, bestEnd = string(letters[:min(2, len(letters))])+"-"+number, end
		}
	}
	return orStored(f, "annenId", best, readable || best != "", stored)
}

func (f fieldReader) personalTitle(value lenient.Value, known titles, stored intermediate.Title) intermediate.Title {
	text, ok := value.Text()
	title, found := known[text]
	if ok && text != "" && !found {
		f.report(intermediate.UnknownPersonalTitle, intermediate.Scrub(text))
	}
	return orStored(f, "tittel", title, ok, stored)
}

func (f fieldReader) extra(names map[string]string, fetched map[string]lenient.Value, stored map[string]string) map[string]string {
	extra := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		value := fetched[names[name]]
		text := orStored(f, names[name], value.String(), value != lenient.Unreadable, stored[name])
		if text != "" {
			extra[name] = text
		}
	}
	return extra
}
