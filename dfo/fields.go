package dfo

import (
	"maps"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// Field is a key in DFØ's answer.
type Field string

// The fields that a problem in a record can name.
const (
	FirstName     Field = "fornavn"
	LastName      Field = "etternavn"
	BirthDate     Field = "fdato"
	Gender        Field = "kjonn"
	NationalID    Field = "fnr"
	OtherIDs      Field = "annenId"
	PersonalTitle Field = "tittel"
	Phone         Field = "telefonnummer"
	Mobile        Field = "mobilnummer"
	PrivateMobile Field = "mobilPrivat"
	Leader        Field = "lederflagg"
	Reserved      Field = "reservasjonPublisering"
	ExternalUser  Field = "eksternbruker"
	PositionCode  Field = "stillingskode"
)

// IsUnknownIn reports whether DFØ's last answer did not tell the field's value. The record then has an
// earlier value, or none.
func (f Field) IsUnknownIn(record *intermediate.Record) bool {
	return slices.Contains(record.Problems, intermediate.Problem{Code: intermediate.UnreadableField, Detail: string(f)})
}

// fieldReader reads single fields, and lists the unreadable ones in the record. It never quotes their
// values: a national id turns up in any field.
type fieldReader struct{ record *intermediate.Record }

func (f fieldReader) report(code intermediate.ProblemCode, detail string) {
	f.record.Problems = append(f.record.Problems, intermediate.Problem{Code: code, Detail: detail})
}

func orStored[T any](f fieldReader, field Field, value T, readable bool, stored T) T {
	if readable {
		return value
	}
	f.report(intermediate.UnreadableField, string(field))
	return stored
}

// text keeps the stored value if the answer lacks the key.
func (f fieldReader) text(field Field, value lenient.Value, stored string) string {
	if value.IsAbsent() {
		return stored
	}
	text, ok := value.Text()
	return orStored(f, field, text, ok, stored)
}

func (f fieldReader) flag(field Field, value lenient.Value, ifUnreadable bool) bool {
	flag, ok := value.Bool()
	return orStored(f, field, flag, ok, ifUnreadable)
}

func (f fieldReader) birthDate(value lenient.Value, stored calendar.Date) calendar.Date {
	if value.IsAbsent() {
		return stored
	}
	date, ok := value.Date()
	return orStored(f, BirthDate, date.AsEnd(), ok, stored)
}

func (f fieldReader) gender(value lenient.Value, stored intermediate.Gender) intermediate.Gender {
	text := f.text(Gender, value, string(stored))
	gender := intermediate.Gender(strings.ToUpper(text))
	if gender != intermediate.Male && gender != intermediate.Female {
		return intermediate.UnknownGender
	}
	return gender
}

func (f fieldReader) phone(field Field, value lenient.Value, stored string) string {
	if value.IsEmpty() {
		return ""
	}
	number, ok := intermediate.ParsePhone(value.String())
	return orStored(f, field, number, ok, stored)
}

func (f fieldReader) nationalID(value lenient.Value, stored string) string {
	if value.IsAbsent() { // One gateway plan strips the field.
		return stored
	}
	if isNoNationalID(value) {
		return ""
	}
	id, ok := intermediate.ParseNationalID(value.String())
	if withdrawsNationalID(value, stored) {
		stored = ""
	}
	return orStored(f, NationalID, id, ok, stored)
}

// isNoNationalID reports whether the field says that the person has none.
func isNoNationalID(value lenient.Value) bool {
	digits, ok := intermediate.NationalIDDigits(value.String())
	return value.IsEmpty() || value.Code() == "0" || (ok && intermediate.IsDummyNationalID(digits))
}

// withdrawsNationalID reports whether the field shows that id is not the person's: it is emptied, or it is a
// foreign number that id was made from by putting a zero in front.
func withdrawsNationalID(value lenient.Value, id string) bool {
	if value.IsAbsent() {
		return false
	}
	digits, ok := intermediate.ParseNationalID(value.String())
	return isNoNationalID(value) || (!ok && digits == id)
}

func (f fieldReader) passport(ids lenient.List[OtherID], stored string) string {
	if ids == nil {
		return stored
	}
	passport, ok := choosePassport(ids)
	return orStored(f, OtherIDs, passport, ok, stored)
}

// choosePassport returns the one that is valid longest. It fails if there is none, but an entry that cannot be read.
func choosePassport(ids []OtherID) (passport string, ok bool) {
	var chosenEnd calendar.Date
	allReadable := true
	for _, id := range ids {
		number, numberOK := id.Number.Text()
		country, countryOK := id.Country.Text()
		if !numberOK || !countryOK || id.Type.IsUnreadable() {
			allReadable = false
			continue
		}
		if number == "" || country == "" {
			continue
		}
		end, _ := id.End.Date()
		if passport == "" || calendar.EndsBefore(chosenEnd, end) {
			// Cerebrum has stored "Sv" for both Sverige and Sveits, and matches on it.
			letters := []rune(country)
			passport = string(letters[:min(2, len(letters))]) + "-" + number
			chosenEnd = end
		}
	}
	return passport, allReadable || passport != ""
}

func (f fieldReader) personalTitle(value lenient.Value, known titles, stored intermediate.Title) intermediate.Title {
	text, ok := value.Text()
	title, found := known[text]
	if ok && text != "" && !found {
		f.report(intermediate.UnknownPersonalTitle, intermediate.Scrub(text))
	}
	return orStored(f, PersonalTitle, title, ok, stored)
}

// extra takes the profile's extra fields: for each name in the record, a field of the employee.
func (f fieldReader) extra(fields map[string]string, employee *Employee, stored map[string]string) map[string]string {
	extra := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := fields[name]
		value := employee.Extra[field]
		text := orStored(f, Field(field), value.String(), !value.IsUnreadable(), stored[name])
		if text != "" {
			extra[name] = text
		}
	}
	return extra
}
