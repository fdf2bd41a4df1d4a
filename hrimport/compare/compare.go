// Package compare sets our records against the legacy import's, and judges each difference. It does no I/O
// but to read its two tables.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Record is a person on our side. The times are zero for a record from a file.
type Record struct {
	*intermediate.Record
	Created, SourceChanged time.Time
}

// Input is what to compare, and how.
type Input struct {
	Day    calendar.Date
	Legacy *legacy.Snapshot
	Ours   []Record
	// OursFromFile means that our side, unlike the store, can have been cut short.
	OursFromFile bool
	// Enrolled holds, in order, those whom we maintain in Cerebrum.
	Enrolled []intermediate.ID
	IDMap    IDMap
	// SameNumbers says that an employee has the same number on both sides.
	SameNumbers bool
	Exceptions  []Exception
	// Unit limits the report to the people under a stedkode prefix.
	Unit      string
	UnitNames map[string]string
	ShowIDs   bool
}

// Report is the result, in the form that `compare --format json` prints.
type Report struct {
	Summary Summary   `json:"summary"`
	People  []*Person `json:"people"`

	showIDs bool
}

// Person is one person on one or both sides.
type Person struct {
	ID          intermediate.ID       `json:"id"`
	LegacyID    *string               `json:"legacy_id"`
	Name        string                `json:"name"`
	Stedkode    intermediate.Stedkode `json:"stedkode"`
	Verdict     Verdict               `json:"verdict"`
	TooRecent   bool                  `json:"too_recent,omitzero"`
	Suggestion  string                `json:"suggestion,omitzero"`
	Differences []Difference          `json:"differences"`

	legacy *legacy.Person
	ours   *Record
}

// Difference is one value that the sides disagree on.
type Difference struct {
	Field string `json:"field"`
	Reason
	Legacy     string        `json:"legacy"`
	DFO        string        `json:"dfo"`
	ResolvesOn calendar.Date `json:"resolves_on,omitzero"`
	// Accepted is why an exception has made the difference an expected one.
	Accepted string `json:"accepted,omitzero"`
}

// LegacyNumber is "" for someone whom only DFØ has.
func (p *Person) LegacyNumber() string {
	if p.legacy == nil {
		return ""
	}
	return p.legacy.Number
}

// Has reports whether the person has a fault for a reason.
func (p *Person) Has(r *Reason) bool {
	return slices.ContainsFunc(p.Differences, func(d Difference) bool { return d.Code == r.Code && d.Verdict == Fault })
}

// isUnjudged reports whether the difference would be a fault, had DFØ not changed the person since the snapshot.
func (d Difference) isUnjudged() bool { return d.Verdict == Review && Reasons[d.rank].Verdict == Fault }

// Compare pairs the two sides and judges them. It fails if they cannot be of the same staff.
func Compare(in Input) (*Report, error) {
	records := make([]*intermediate.Record, len(in.Ours))
	for i := range in.Ours {
		in.Ours[i].Record = in.Ours[i].On(in.Day)
		records[i] = in.Ours[i].Record
	}
	people := pair(in)
	if err := checkPlausible(in, people); err != nil {
		return nil, err
	}
	ourGrace := intermediate.GraceOf(records)
	if in.Legacy.Kind == legacy.CerebrumDFO {
		in.Legacy.Grace = ourGrace
	}
	for _, person := range people {
		(&judge{Input: &in, Person: person, ourGrace: ourGrace}).run()
	}
	stale, err := accept(people, in.Exceptions, in.Day)
	if err != nil {
		return nil, err
	}
	if in.Unit != "" {
		if people = slices.DeleteFunc(people, func(p *Person) bool { return !p.moveUnder(in.Unit) }); len(people) == 0 {
			return nil, fmt.Errorf("nobody on either side is at a unit that begins with %s", in.Unit)
		}
	}
	for _, person := range people {
		person.conclude(in.ShowIDs)
	}
	slices.SortFunc(people, func(a, b *Person) int {
		return cmp.Or(cmp.Compare(a.severity(), b.severity()), cmp.Compare(a.ID, b.ID), cmp.Compare(a.LegacyNumber(), b.LegacyNumber()))
	})
	return &Report{summarise(in, people, stale), people, in.ShowIDs}, nil
}

// checkPlausible refuses to report that half the staff is missing when the cause must be the input.
func checkPlausible(in Input, people []*Person) error {
	const enoughToTell = 100
	var legacyActive, oursActive, paired int
	for _, p := range people {
		if p.legacy != nil && p.legacy.Active && p.legacy.Skipped == "" {
			legacyActive++
		}
		if p.ours != nil && p.ours.Active {
			oursActive++
		}
		if p.legacy != nil && p.ours != nil {
			paired++
		}
	}
	smaller := min(legacyActive, oursActive)
	switch {
	case in.OursFromFile && legacyActive >= enoughToTell && 2*oursActive <= legacyActive:
		return fmt.Errorf("the records file ends after %d active people, and the legacy side has %d: is it cut short?", oursActive, legacyActive)
	// A database has fewer and fewer in the course of a cutover, and a faculty may have a file of its own.
	case (in.Legacy.Kind == legacy.Records || in.Legacy.Kind == legacy.Dump) && in.Unit == "" && oursActive >= enoughToTell && 2*legacyActive <= oursActive:
		return fmt.Errorf("the legacy file has %d active people whom its import would not skip, and our side has %d: is it cut short, or in another format? "+
			"For a file with one faculty, give --unit", legacyActive, oursActive)
	case smaller >= enoughToTell && 10*paired < smaller:
		return fmt.Errorf("only %d of %d people could be paired: are both sides of one institution, and does DFØ's key let national ids through?", paired, smaller)
	}
	return nil
}

// stedkoder returns the person's units: active ones first, and the legacy side's before ours.
func (p *Person) stedkoder() (active, others []intermediate.Stedkode) {
	var all []intermediate.Affiliation
	if p.legacy != nil {
		all = slices.SortedStableFunc(slices.Values(p.legacy.Affiliations), intermediate.CompareAffiliations)
	}
	if p.ours != nil {
		all = append(all, p.ours.Affiliations...)
	}
	for _, a := range all {
		if a.Active {
			active = append(active, a.Stedkode)
		} else if a.Stedkode != "" {
			others = append(others, a.Stedkode)
		}
	}
	return active, others
}

// moveUnder files the person under their first unit with that prefix, and reports whether there is one.
func (p *Person) moveUnder(prefix string) bool {
	units, others := p.stedkoder()
	if len(units) == 0 {
		units = others
	}
	i := slices.IndexFunc(units, func(unit intermediate.Stedkode) bool { return unit.Under(prefix) })
	if i >= 0 {
		p.Stedkode = units[i]
	}
	return i >= 0
}

func (p *Person) conclude(showIDs bool) {
	slices.SortStableFunc(p.Differences, func(a, b Difference) int { return cmp.Compare(a.severity(), b.severity()) })
	if p.Verdict = Equal; len(p.Differences) > 0 {
		p.Verdict = p.Differences[0].Verdict
	}
	if p.Stedkode == "" {
		p.moveUnder("")
	}
	if p.legacy != nil {
		p.LegacyID, p.Name = &p.legacy.Number, p.legacy.Name()
	}
	if p.ours != nil {
		p.ID, p.Name = p.ours.ID, cmp.Or(p.ours.Name(), p.Name)
	}
	if showIDs {
		return
	}
	p.Name = intermediate.Scrub(p.Name)
	for i := range p.Differences {
		d := &p.Differences[i]
		d.Legacy, d.DFO = mask(d.Field, d.Legacy), mask(d.Field, d.DFO)
	}
}

func (d Difference) severity() int { return d.Verdict.Rank()*len(Reasons) + d.rank }

func (p *Person) severity() int {
	if len(p.Differences) == 0 {
		return Equal.Rank() * len(Reasons)
	}
	return p.Differences[0].severity()
}
