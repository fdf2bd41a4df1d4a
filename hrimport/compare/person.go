package compare

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Person is one person on one or both sides.
type Person struct {
	ID       intermediate.ID `json:"id"`
	LegacyID LegacyNumber    `json:"legacy_id"`
	Name     string          `json:"name"`
	// Units are where the person is active on either side or, if that is nowhere, has been or will be.
	Units []intermediate.Stedkode `json:"units"`
	// Stedkode is the first of them that the report is for.
	Stedkode    intermediate.Stedkode `json:"stedkode"`
	Verdict     Verdict               `json:"verdict"`
	TooRecent   bool                  `json:"too_recent,omitzero"`
	Suggestion  string                `json:"suggestion,omitzero"`
	Differences []Difference          `json:"differences"`

	// LegacyValues and DFOValues hold Fields, or nothing on a side that lacks the person.
	LegacyValues []string `json:"-"`
	DFOValues    []string `json:"-"`
	// NotCompared names the Fields that were left out for this person.
	NotCompared []string `json:"-"`
}

// LegacyNumber is an employee number as the legacy side writes it, or "" for someone whom only DFØ has.
type LegacyNumber string

// MarshalJSONTo writes null for no number.
func (n LegacyNumber) MarshalJSONTo(enc *jsontext.Encoder) error {
	if n == "" {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(string(n)))
}

// Plain returns the number without leading zeros.
func (n LegacyNumber) Plain() string { return canonicalNumber(string(n)) }

// Difference is one value that the sides disagree on.
type Difference struct {
	Field string `json:"field"`
	Reason
	Legacy     string        `json:"legacy"`
	DFO        string        `json:"dfo"`
	ResolvesOn calendar.Date `json:"resolves_on,omitzero"`
	// EndsAccess marks the loss of a guest's last affiliation.
	EndsAccess bool `json:"ends_access,omitzero"`
	// GraceMayExplain marks a loss that may be no more than the legacy import's longer grace.
	GraceMayExplain bool `json:"grace_may_explain,omitzero"`
	// Accepted is why someone has made the difference an expected one.
	Accepted string `json:"accepted,omitzero"`
	// Lapses is the last day of an acceptance from a file, or none. Unaccepted is the verdict after that.
	Lapses     calendar.Date `json:"-"`
	Unaccepted Verdict       `json:"-"`
	// Fingerprint tells the two values from any others, though they be masked.
	Fingerprint string `json:"-"`
}

// Concern is why those who sign off the switch must see a difference.
type Concern string

// The concerns. Those that are not accepted stand in the way of the switch.
const (
	LosesAccess          Concern = "access"
	LosesReservation     Concern = "reservation"
	LosesLastAffiliation Concern = "last-affiliation"
	UnjudgedLoss         Concern = "unjudged"
	OtherFault           Concern = "other-fault"
	AcceptedLoss         Concern = "accepted-loss"
	AcceptedUnpaired     Concern = "accepted-unpaired"
)

// Concern is "" for most differences.
func (d Difference) Concern() Concern {
	isLoss := d.Code == AccessLost.Code || d.Code == ReservationLost.Code
	switch {
	case d.Accepted != "" && (isLoss || d.EndsAccess):
		return AcceptedLoss
	case d.Accepted != "" && isAcceptedOnlyByName(d.Code):
		return AcceptedUnpaired
	case isLoss && d.Verdict != Fault:
		return UnjudgedLoss
	case d.Code == AccessLost.Code:
		return LosesAccess
	case d.Code == ReservationLost.Code:
		return LosesReservation
	case d.EndsAccess:
		return LosesLastAffiliation
	case d.Verdict == Fault:
		return OtherFault
	}
	return ""
}

// Blocks reports whether the difference stands in the way of the switch.
func (d Difference) Blocks() bool { return d.Concern() != "" && d.Accepted == "" }

// isUnjudged reports whether the difference would be a fault, had DFØ not changed the person since the snapshot.
func (d Difference) isUnjudged() bool { return d.Verdict == Review && Reasons[d.rank].Verdict == Fault }

// severity is lowest for the worst.
func (d Difference) severity() int { return d.Verdict.Rank()*len(Reasons) + d.rank }

// Key names the person so that it can mean nobody else.
func (p *Person) Key() string {
	if p.ID != 0 {
		return dfoKey + p.ID.String()
	}
	return legacyKey + p.LegacyID.Plain()
}

// The beginnings of a Key.
const (
	dfoKey    = "dfo:"
	legacyKey = "legacy:"
)

// With returns the person's differences that have a concern.
func (p *Person) With(concern Concern) []Difference {
	var found []Difference
	for _, d := range p.Differences {
		if d.Concern() == concern {
			found = append(found, d)
		}
	}
	return found
}

// Has reports whether any of the person's differences is one that is wanted.
func (p *Person) Has(isWanted func(Difference) bool) bool {
	return slices.ContainsFunc(p.Differences, isWanted)
}

// VerdictOn is "" for a field that was not compared. The affiliations of someone who is not paired stand for the
// whole person.
func (p *Person) VerdictOn(field string) Verdict {
	for _, d := range p.Differences {
		if d.Field == field || (field == fieldAffiliations && d.Field == fieldPerson && d.Code != tooRecent.Code) {
			return d.Verdict
		}
	}
	if slices.Contains(p.NotCompared, field) {
		return ""
	}
	return Equal
}

// rank puts the worst difference first, and takes its verdict.
func (p *Person) rank() {
	slices.SortStableFunc(p.Differences, func(a, b Difference) int { return cmp.Compare(a.severity(), b.severity()) })
	p.Verdict = Equal
	if len(p.Differences) > 0 {
		p.Verdict = p.Differences[0].Verdict
	}
}

func (p *Person) severity() int {
	if len(p.Differences) == 0 {
		return Equal.Rank() * len(Reasons)
	}
	return p.Differences[0].severity()
}

func (p *Person) clone() *Person {
	clone := *p
	clone.Differences = slices.Clone(p.Differences)
	clone.LegacyValues = slices.Clone(p.LegacyValues)
	clone.DFOValues = slices.Clone(p.DFOValues)
	return &clone
}

// unitsUnder returns those of the units that have one of the prefixes or, with no prefixes, all.
func unitsUnder(units []intermediate.Stedkode, prefixes []string) []intermediate.Stedkode {
	if len(prefixes) == 0 {
		return units
	}
	var under []intermediate.Stedkode
	for _, unit := range units {
		if unit.Under(prefixes...) {
			under = append(under, unit)
		}
	}
	return under
}

// isUnder is true of anyone if there are no prefixes.
func isUnder(units []intermediate.Stedkode, prefixes []string) bool {
	return len(prefixes) == 0 || len(unitsUnder(units, prefixes)) > 0
}

func peopleUnder(people []*Person, prefixes []string) []*Person {
	var under []*Person
	for _, person := range people {
		if isUnder(person.Units, prefixes) {
			under = append(under, person)
		}
	}
	return under
}
