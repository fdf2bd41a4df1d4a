package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport/compare/legacy"
)

// Report is a result for some units, in the form that `compare --format json` prints.
type Report struct {
	Summary Summary `json:"summary"`
	// People has the worst first.
	People []*Person `json:"people"`
}

// Summary is the answer, and the counts behind it.
type Summary struct {
	Basis
	// Unit is the stedkode prefixes with commas between them, or "" for all.
	Unit string `json:"unit"`
	// Ready means that no difference blocks, and that there is no obstacle. Answer says so, or why not.
	Ready  bool   `json:"ready"`
	Answer string `json:"answer"`
	// Sentences are the parts of the answer.
	Sentences []string `json:"-"`
	Tally
	AccessLost int `json:"access_lost"`
	// ReservationLost is nil if reservations were not compared.
	ReservationLost     *int `json:"reservation_lost"`
	LastAffiliationLost int  `json:"last_affiliation_lost"`
	UnjudgedLosses      int  `json:"unjudged_losses"`
	AcceptedLosses      int  `json:"accepted_losses"`
	AcceptedUnpaired    int  `json:"accepted_unpaired"`
	GraceMayExplain     int  `json:"grace_may_explain"`
	TooRecent           int  `json:"too_recent"`
	// Accepted counts differences. All other counts are of people.
	Accepted        int              `json:"accepted"`
	Reasons         []ReasonCount    `json:"reasons"`
	Fields          []Group          `json:"fields"`
	Faculties       []Group          `json:"faculties"`
	StaleExceptions []StaleException `json:"stale_exceptions"`
	Trend           *Trend           `json:"trend"`
}

// Tally counts people by verdict.
type Tally struct {
	People   int `json:"people"`
	Equal    int `json:"equal"`
	Expected int `json:"expected"`
	Review   int `json:"review"`
	Fault    int `json:"fault"`
}

func (t *Tally) add(verdict Verdict) {
	t.People++
	switch verdict {
	case Equal:
		t.Equal++
	case Expected:
		t.Expected++
	case Review:
		t.Review++
	case Fault:
		t.Fault++
	}
}

// Group is the tally of one field or faculty.
type Group struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	Tally
}

// ReasonCount is how many people have a reason with a verdict. An accepted or too recent difference has a
// milder verdict than its reason.
type ReasonCount struct {
	Reason
	People int `json:"people"`
}

// Report gives the answer for the people under some stedkode prefixes or, with none, for all that were compared.
func (r *Result) Report(units []string) *Report {
	isWhole := len(units) == 0
	if isWhole {
		units = r.Units
	}
	people := peopleUnder(r.People, units)
	for i, original := range people {
		original.rank()
		person := *original
		if under := unitsUnder(person.Units, units); len(under) > 0 {
			person.Stedkode = under[0]
		}
		people[i] = &person
	}
	slices.SortFunc(people, func(a, b *Person) int {
		return cmp.Or(cmp.Compare(a.severity(), b.severity()), cmp.Compare(a.ID, b.ID), cmp.Compare(a.LegacyID, b.LegacyID))
	})

	s := Summary{Basis: r.Basis, Unit: strings.Join(units, ",")}
	s.count(people)
	s.Reasons = countReasons(people)
	s.Fields = countFields(people)
	s.Faculties = r.countFaculties(people, units)
	for _, stale := range r.Stale {
		switch {
		case isUnder(stale.Units, units):
			s.StaleExceptions = append(s.StaleExceptions, stale)
		case isWhole && stale.Line != 0 && len(stale.Units) == 0:
			// It may be the faculty's own mistake, or about anyone. So only its place is shown.
			stale.Exception = Exception{File: stale.File, Line: stale.Line, Reason: stale.Reason}
			s.StaleExceptions = append(s.StaleExceptions, stale)
		}
	}
	s.conclude()
	return &Report{Summary: s, People: people}
}

func (s *Summary) count(people []*Person) {
	concerned := map[Concern]int{}
	for _, person := range people {
		s.add(person.Verdict)
		var concerns []Concern
		for _, d := range person.Differences {
			if concern := d.Concern(); concern != "" && !slices.Contains(concerns, concern) {
				concerns = append(concerns, concern)
				concerned[concern]++
			}
			if d.Accepted != "" {
				s.Accepted++
			}
		}
		if person.TooRecent {
			s.TooRecent++
		}
		if person.Has(Difference.AwaitsGrace) {
			s.GraceMayExplain++
		}
	}
	s.AccessLost = concerned[LosesAccess]
	s.LastAffiliationLost = concerned[LosesLastAffiliation]
	s.UnjudgedLosses = concerned[UnjudgedLoss]
	s.AcceptedLosses = concerned[AcceptedLoss]
	s.AcceptedUnpaired = concerned[AcceptedUnpaired]
	if s.Reservations == legacy.ReservationsKnown {
		s.ReservationLost = new(concerned[LosesReservation])
	}
}

// AwaitsGrace reports whether the graces may explain the difference, and nobody has accepted it.
func (d Difference) AwaitsGrace() bool { return d.GraceMayExplain && d.Accepted == "" }

func countReasons(people []*Person) []ReasonCount {
	bySeverity := map[int]*ReasonCount{}
	for _, person := range people {
		for i, d := range person.Differences {
			if i > 0 && d.severity() == person.Differences[i-1].severity() {
				continue
			}
			if bySeverity[d.severity()] == nil {
				reason := *Reasons[d.rank]
				reason.Verdict = d.Verdict
				bySeverity[d.severity()] = &ReasonCount{Reason: reason}
			}
			bySeverity[d.severity()].People++
		}
	}
	var counts []ReasonCount
	for _, severity := range slices.Sorted(maps.Keys(bySeverity)) {
		counts = append(counts, *bySeverity[severity])
	}
	return counts
}

func countFields(people []*Person) []Group {
	var groups []Group
	for _, field := range Fields {
		group := Group{Key: field, Name: strings.ReplaceAll(field, "_", " ")}
		for _, person := range people {
			if verdict := person.VerdictOn(field); verdict != "" {
				group.add(verdict)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// countFaculties counts a person in each faculty where they are, as that faculty's own report does.
func (r *Result) countFaculties(people []*Person, units []string) []Group {
	tallies := map[string]*Tally{}
	for _, person := range people {
		for _, key := range facultiesOf(person, units) {
			if tallies[key] == nil {
				tallies[key] = &Tally{}
			}
			tallies[key].add(person.Verdict)
		}
	}
	var groups []Group
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		name := "no unit"
		if key != "" {
			stedkode := (key + "0000")[:6]
			name = strings.TrimSpace(key + " " + r.UnitNames[stedkode])
		}
		groups = append(groups, Group{Key: key, Name: name, Tally: *tallies[key]})
	}
	return groups
}

// facultiesOf returns the person's units on the level below the report's: a faculty's own is divided by institute.
func facultiesOf(person *Person, units []string) []string {
	var keys []string
	for _, unit := range unitsUnder(person.Units, units) {
		length := 2
		for _, prefix := range units {
			if unit.Under(prefix) {
				length = len(prefix)/2*2 + 2
			}
		}
		key := string(unit[:min(length, len(unit))])
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return []string{""}
	}
	return keys
}

// ReasonCodes returns each code that anyone has, once.
func (s Summary) ReasonCodes() []string {
	var codes []string
	for _, reason := range s.Reasons {
		if !slices.Contains(codes, reason.Code) {
			codes = append(codes, reason.Code)
		}
	}
	return codes
}
