package compare

import (
	"cmp"
	"strings"

	"dfoimport/intermediate"
)

// The fields that are compared, as a report names them.
const (
	fieldPerson        = "person"
	fieldAffiliations  = "affiliations"
	fieldReserved      = "reserved"
	fieldFirstName     = "first_name"
	fieldLastName      = "last_name"
	fieldBirthDate     = "birth_date"
	fieldGender        = "gender"
	fieldNationalID    = "national_id"
	fieldPassport      = "passport"
	fieldPhones        = "phones"
	fieldPrivateMobile = "private_mobile"
	fieldWorkTitle     = "work_title"
	fieldPersonalTitle = "personal_title"
	fieldLeaderOf      = "leader_of"
	fieldOther         = "other"
)

// Fields names the values that a report shows side by side.
var Fields = []string{
	fieldAffiliations, fieldReserved, fieldFirstName, fieldLastName, fieldBirthDate, fieldGender, fieldNationalID,
	fieldPassport, fieldPhones, fieldPrivateMobile, fieldWorkTitle, fieldPersonalTitle, fieldLeaderOf,
}

// valuesOf returns a record's Fields.
func valuesOf(record *intermediate.Record) []string {
	return []string{
		describe(record.ActiveAffiliations()),
		publication(record.Reserved),
		record.FirstName,
		record.LastName,
		record.BirthDate.String(),
		string(record.Gender),
		record.IDs.NationalID,
		record.IDs.Passport,
		join(record.Contacts.Phone, record.Contacts.Mobile),
		record.Contacts.PrivateMobile,
		join(record.Titles.Work.NB, record.Titles.Work.EN),
		join(record.Titles.Personal.NB, record.Titles.Personal.EN),
		join(record.LeaderOf...),
	}
}

// mask hides national ids, passport numbers and private phone numbers.
func (p *Person) mask() {
	p.Name = intermediate.Scrub(p.Name)
	for i, d := range p.Differences {
		p.Differences[i].Legacy = mask(d.Field, d.Legacy)
		p.Differences[i].DFO = mask(d.Field, d.DFO)
	}
	for _, side := range [][]string{p.LegacyValues, p.DFOValues} {
		for i, value := range side {
			side[i] = mask(Fields[i], value)
		}
	}
}

func mask(field, value string) string {
	switch field {
	case fieldNationalID, fieldPrivateMobile:
		return intermediate.Mask(value)
	case fieldPassport:
		if country, number, _ := strings.Cut(value, "-"); number != "" {
			return country + "-" + intermediate.Mask(number)
		}
		return intermediate.Mask(value)
	}
	return intermediate.Scrub(value)
}

func describe(affiliations []intermediate.Affiliation) string {
	names := make([]string, len(affiliations))
	for i, a := range affiliations {
		names[i] = a.String()
	}
	return cmp.Or(join(names...), "none active")
}

func join[T ~string](values ...T) string {
	var text strings.Builder
	for _, value := range values {
		if value != "" && text.Len() > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(value))
	}
	return text.String()
}

func publication(reserved bool) string {
	if reserved {
		return "reserved"
	}
	return "public"
}
