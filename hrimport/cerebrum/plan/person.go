package plan

import (
	"maps"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// External id types.
const (
	EmployeeNumber = "DFO_PID"
	NationalID     = "NO_BIRTHNO"
	Passport       = "PASSNR"
	LegacyNumber   = "NO_SAPNO"
)

// Name variants.
const (
	FirstName = "FIRST"
	LastName  = "LAST"
	FullName  = "FULL"
)

// Kinds of title.
const (
	WorkTitle     = "WORKTITLE"
	PersonalTitle = "PERSONALTITLE"
)

// Entity is anything that a log entry can be about.
type Entity struct {
	ID int64
	// Kind is person, account or group. A person has no Name.
	Kind, Name string
	Spreads    []string
}

// Person is the rows that Cerebrum has about someone. Someone who is yet to be created has the ID 0.
type Person struct {
	Entity
	BirthDate, Deceased calendar.Date
	Gender              string
	IDs, Names          map[Sourced]string
	Contacts            []Contact
	Titles              []Title
	// Affiliations holds those of every source, ended ones too, by precedence.
	Affiliations []Affiliation
	// Places are those at which any source has ever had an affiliation.
	Places   []Place
	Accounts []*Account
	// Employments holds only our source's, and only if we write them.
	Employments []Employment
	// Groups holds only the reservation and leader groups.
	Groups []string
	// Lookalikes are named as leader groups, but have another type. They are left alone unless they are wanted.
	Lookalikes []string
}

// Sourced is a kind of value from one source system.
type Sourced struct{ Source, Kind string }

// Contact is a phone number or the like.
type Contact struct {
	Sourced
	Value string
}

// Title is a title in one language. It has no source.
type Title struct{ Kind, Language, Text string }

// Place is a unit and an affiliation type. Each source can have one status at a place.
type Place struct {
	Unit int64  `json:"ou_id"`
	Type string `json:"affiliation"`
}

// Affiliation is one source's status at a place.
type Affiliation struct {
	Place
	Source, Status string
	Precedence     int
	Live           bool
	// Created is the first day on which its source wrote it, and Confirmed the last.
	Created, Confirmed calendar.Date
	// Ended is the day on which it was ended, or none.
	Ended calendar.Date
}

// Role returns the type and the status.
func (a Affiliation) Role() intermediate.Role {
	return intermediate.Role{Type: a.Type, Status: a.Status}
}

func (a Affiliation) isSameRow(other Affiliation) bool {
	return a.Place == other.Place && a.Source == other.Source
}

// Account is one of a person's accounts.
type Account struct {
	Entity
	Expired bool
	Types   []AccountType
}

// AccountType ties an account to one of its owner's places. The lowest priority comes first.
type AccountType struct {
	Place
	Priority int
}

// NewPerson returns a person without rows.
func NewPerson(id int64) *Person {
	return &Person{Entity: Entity{ID: id, Kind: "person"}, IDs: map[Sourced]string{}, Names: map[Sourced]string{}}
}

// Live returns the affiliations from a source that have not ended.
func (p *Person) Live(source string) []Affiliation {
	var live []Affiliation
	for _, a := range p.Affiliations {
		if a.Live && a.Source == source {
			live = append(live, a)
		}
	}
	return live
}

func (p *Person) isLiveAt(place Place) bool {
	return slices.ContainsFunc(p.Affiliations, func(a Affiliation) bool {
		return a.Live && a.Source == OurSource && a.Place == place
	})
}

// HasHadOursAt reports whether our source has an affiliation at a place, live or ended.
func (p *Person) HasHadOursAt(place Place) bool {
	return slices.ContainsFunc(p.Affiliations, Affiliation{Place: place, Source: OurSource}.isSameRow)
}

// Number returns the employee number that the person has under our source, or "".
func (p *Person) Number() string { return p.IDs[Sourced{OurSource, EmployeeNumber}] }

// Identity returns who the person is by all sources, with the name on display first.
func (p *Person) Identity() intermediate.Identity {
	identity := intermediate.Identity{BirthDate: p.BirthDate}
	sources := map[string]bool{}
	for key := range p.Names {
		sources[key.Source] = true
	}
	for _, source := range slices.Insert(slices.Sorted(maps.Keys(sources)), 0, CachedSource) {
		name := p.NameFrom(source)
		if name != "" && !slices.Contains(identity.Names, name) {
			identity.Names = append(identity.Names, name)
		}
	}
	for key, id := range p.IDs {
		if key.Kind == NationalID || key.Kind == Passport {
			identity.IDs = append(identity.IDs, id)
		}
	}
	return identity
}

// NameFrom returns as much of a name as a source has.
func (p *Person) NameFrom(source string) string {
	if full := p.Names[Sourced{source, FullName}]; full != "" {
		return full
	}
	return strings.TrimSpace(p.Names[Sourced{source, FirstName}] + " " + p.Names[Sourced{source, LastName}])
}

// NameSource returns the source that the name on display comes from, or "" if none has that name. Without an order
// it can only tell if just one has.
func (p *Person) NameSource(order []string) string {
	if cached, source := cachedNames(p.Names, order); cached[FullName] == p.NameFrom(CachedSource) {
		return source
	}
	sources := map[string]bool{}
	for key := range p.Names {
		if key.Source != CachedSource && p.NameFrom(key.Source) == p.NameFrom(CachedSource) {
			sources[key.Source] = true
		}
	}
	if len(sources) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(sources))[0]
}

func (p *Person) isDeceased(today calendar.Date) bool {
	return !p.Deceased.IsZero() && p.Deceased < today
}

func (p *Person) unexpiredAccounts() []*Account {
	var accounts []*Account
	for _, account := range p.Accounts {
		if !account.Expired {
			accounts = append(accounts, account)
		}
	}
	return accounts
}
