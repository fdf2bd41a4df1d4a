// Package legacy is the other side of a comparison, and reads it from the SAP import's XML dump.
package legacy

import (
	"slices"
	"strings"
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

// LongestGrace is the most that any of the legacy imports gave, at either end.
var LongestGrace = intermediate.Grace{Start: 180, End: 3}

// Reservations says whether a snapshot knows who is reserved.
type Reservations int

// The zero value is that it does.
const (
	ReservationsKnown Reservations = iota
	// ReservationsNotKept is for a site that says that it has no such group.
	ReservationsNotKept
	// ReservationsUnknown is for a site where the group that is named does not exist.
	ReservationsUnknown
)

// Snapshot is everyone on the legacy side, on one day.
type Snapshot struct {
	Kind   Kind
	Taken  time.Time
	Grace  intermediate.Grace
	People []*Person
	// Units is empty if the snapshot does not say which units it has.
	Units        map[intermediate.Stedkode]bool
	Reservations Reservations
	// NoLeaders marks a site that has no leader groups.
	NoLeaders bool
	// Obstacles are why a comparison with the snapshot cannot be ready, and Notes what else its reader must know.
	Obstacles, Notes []string
}

// Person is someone as the legacy side has them.
type Person struct {
	// Number is the legacy employee number, as written.
	Number string
	// Record holds what both sides can have. Several affiliations may be active at one unit, and several be main.
	intermediate.Record
	// Skipped says why the legacy import skips this person.
	Skipped string
	// Origins has one for each affiliation, or is nil.
	Origins []Origin
	Dropped []Dropped
}

// Origin is what is known of where an affiliation comes from.
type Origin struct {
	// JobCode is the state's code for the job. Only a dump has it.
	JobCode int
	// Added is the day on which the import first wrote it. Only a database has it.
	Added calendar.Date
}

// OriginOf takes one of the person's affiliations.
func (p *Person) OriginOf(a intermediate.Affiliation) Origin {
	if p.Origins == nil {
		return Origin{}
	}
	return p.Origins[slices.Index(p.Affiliations, a)]
}

// AddAffiliation keeps Active and Origins in step.
func (p *Person) AddAffiliation(a intermediate.Affiliation, origin Origin) {
	p.Active = p.Active || a.Active
	p.Affiliations = append(p.Affiliations, a)
	p.Origins = append(p.Origins, origin)
}

// Dropped is a value that the new import does not carry.
type Dropped struct{ Field, Value string }

// These stand for any number of rows, whose values we never hold.
var (
	DroppedAddress    = Dropped{"address", "an address"}
	DroppedEmployment = Dropped{"employment", "an employment"}
)

// IsPrivate reports whether the value is a private phone number: PRIVATEMOBILE, PRIVMOBVISIBLE or PRIVPHONE.
func (d Dropped) IsPrivate() bool { return strings.HasPrefix(d.Field, "PRIV") }

// AddContact takes the first number of each type that a record has, and counts the others as dropped.
func (p *Person) AddContact(kind, value string) {
	var field *string
	switch kind {
	case intermediate.Phone:
		field = &p.Contacts.Phone
	case intermediate.Mobile:
		field = &p.Contacts.Mobile
	case intermediate.PrivateMobile:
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
