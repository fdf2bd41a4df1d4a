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
	fieldWorkTitle     = "work_title"
	fieldPersonalTitle = "personal_title"
	fieldLeaderOf      = "leader_of"
	fieldOther         = "other"
)

// Fields names the values that Sides returns.
var Fields = []string{
	fieldAffiliations, fieldReserved, fieldFirstName, fieldLastName, fieldBirthDate, fieldGender,
	fieldNationalID, fieldPassport, fieldPhones, fieldWorkTitle, fieldPersonalTitle, fieldLeaderOf,
}

// Sides returns a person's Fields on each side, or nil for a side that lacks the person.
func (r *Report) Sides(p *Person) (legacy, ours []string) {
	if p.legacy != nil {
		legacy = r.values(&p.legacy.Record)
	}
	if p.ours != nil {
		ours = r.values(p.ours.Record)
	}
	return legacy, ours
}

func (r *Report) values(record *intermediate.Record) []string {
	values := []string{
		describe(record.ActiveAffiliations()), publication(record.Reserved), record.FirstName, record.LastName, record.BirthDate.String(),
		string(record.Gender), record.IDs.NationalID, record.IDs.Passport,
		join(record.Contacts.Phone, record.Contacts.Mobile, record.Contacts.PrivateMobile),
		join(record.Titles.Work.NB, record.Titles.Work.EN), join(record.Titles.Personal.NB, record.Titles.Personal.EN), join(record.LeaderOf...),
	}
	for i := 0; i < len(values) && !r.showIDs; i++ {
		values[i] = mask(Fields[i], values[i])
	}
	return values
}

func mask(field, value string) string {
	switch country, number, _ := strings.Cut(value, "-"); {
	case field == fieldPassport && number != "":
		return country + "-" + intermediate.Mask(number)
	case field == fieldNationalID, field == fieldPassport:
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
