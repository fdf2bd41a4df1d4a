// Package legacy is the other side of a comparison, and reads it from the SAP import's XML dump.
package legacy

import (
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Kind says where a snapshot comes from, and so what can be compared.
type Kind string

// The kinds of snapshot.
const (
	Dump        Kind = "sap-xml"
	CerebrumSAP Kind = "cerebrum-sap"
	CerebrumDFO Kind = "cerebrum-dfo"
	Records     Kind = "records"
)

// IsDFO reports whether the side is itself made from DFØ, and so has its employee numbers and its leaders.
func (k Kind) IsDFO() bool { return k == CerebrumDFO || k == Records }

// Window is the grace of the import that read the XML dump.
var Window = intermediate.Grace{Start: 14, End: 3}

// Snapshot is everyone on the legacy side, on one day.
type Snapshot struct {
	Kind   Kind
	Taken  time.Time
	Grace  intermediate.Grace
	People []*Person
	// Units is empty if the snapshot does not say which units it has.
	Units map[intermediate.Stedkode]bool
	// NoReservations and NoLeaders mark what the site does not keep, and so cannot be compared.
	NoReservations, NoLeaders bool
	// Warning says what else the reader of the report must know.
	Warning string
}

// Person is someone as the legacy side has them.
type Person struct {
	// Number is the legacy employee number, as written.
	Number string
	// Record holds what both sides can have. Several affiliations may be active at one unit, and several be main.
	intermediate.Record
	// Skipped says why the legacy import skips this person.
	Skipped string
	// JobCodes holds the state job code behind each affiliation, or is nil.
	JobCodes []int
	Dropped  []Dropped
}

// Dropped is a value that the new import does not carry.
type Dropped struct{ Field, Value string }

// DroppedAddress stands for any address, since we never hold one.
var DroppedAddress = Dropped{"address", "an address"}

// AddContact takes the first number of each type that a record has, and counts the others as dropped.
func (p *Person) AddContact(kind, value string) {
	var field *string
	switch kind {
	case "PHONE":
		field = &p.Contacts.Phone
	case "MOBILE":
		field = &p.Contacts.Mobile
	case "PRIVATEMOBILE":
		field = &p.Contacts.PrivateMobile
	}
	if field == nil || *field != "" {
		p.Dropped = append(p.Dropped, Dropped{kind, value})
	} else if number, ok := intermediate.ParsePhone(value); ok {
		*field = number
	} else {
		*field = value
	}
}

// AddTitle takes a title in Bokmål or English, and counts any other as dropped.
func (p *Person) AddTitle(kind, language, text string) {
	title := &p.Titles.Work
	if kind == "PERSONALTITLE" {
		title = &p.Titles.Personal
	}
	switch language {
	case "nb":
		title.NB = text
	case "en":
		title.EN = text
	default:
		p.Dropped = append(p.Dropped, Dropped{kind + "/" + language, text})
	}
}

// FromRecords makes a snapshot of records of ours.
func FromRecords(records []*intermediate.Record, day calendar.Date) *Snapshot {
	snapshot := &Snapshot{Kind: Records, Grace: intermediate.GraceOf(records)}
	for _, record := range records {
		snapshot.People = append(snapshot.People, &Person{Number: record.ID.String(), Record: *record.On(day)})
	}
	return snapshot
}
