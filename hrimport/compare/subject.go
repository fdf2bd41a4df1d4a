package compare

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
)

// subject is a Person who is being paired and judged, with their records. One of the two may be nil.
type subject struct {
	Person
	legacy *legacy.Person
	ours   *Record
	// rivals are those whose ids keep the person from being paired.
	rivals []*subject
}

func (s *subject) record() *intermediate.Record {
	if s.legacy != nil {
		return &s.legacy.Record
	}
	return s.ours.Record
}

func (s *subject) number() string {
	if s.legacy != nil {
		return s.legacy.Number
	}
	return s.ours.ID.String()
}

// conclude copies from the records all that a report shows.
func (s *subject) conclude(showIDs bool) *Person {
	person := s.Person
	if s.legacy != nil {
		person.LegacyID = LegacyNumber(s.legacy.Number)
		person.Name = s.legacy.Name()
		person.LegacyValues = valuesOf(&s.legacy.Record)
	}
	if s.ours != nil {
		person.ID = s.ours.ID
		person.Name = cmp.Or(s.ours.Name(), person.Name)
		person.DFOValues = valuesOf(s.ours.Record)
	}
	person.Units = s.units()
	for i, d := range person.Differences {
		if d.Verdict != Expected {
			person.Differences[i].Fingerprint = s.fingerprint(d)
		}
	}
	person.rank()
	if !showIDs {
		person.mask()
	}
	return &person
}

// fingerprint has the birth date too, since a legacy number may be missing or repeated. Someone who is not paired is
// not compared, so theirs has all that could turn into a loss.
func (s *subject) fingerprint(d Difference) string {
	parts := []string{s.record().BirthDate.String(), d.Field, d.Legacy, d.DFO}
	if d.EndsAccess {
		parts = append(parts, "ends access")
	}
	for _, rival := range s.rivals {
		record := rival.record()
		parts = append(parts, rival.number(), describe(record.ActiveAffiliations()), publication(record.Reserved))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// units puts the legacy side's first.
func (s *subject) units() []intermediate.Stedkode {
	var all []intermediate.Affiliation
	if s.legacy != nil {
		all = slices.SortedStableFunc(slices.Values(s.legacy.Affiliations), intermediate.CompareAffiliations)
	}
	if s.ours != nil {
		all = append(all, s.ours.Affiliations...)
	}
	isActive := slices.ContainsFunc(all, func(a intermediate.Affiliation) bool { return a.Active })
	var units []intermediate.Stedkode
	for _, a := range all {
		if a.Active == isActive && a.Stedkode != "" && !slices.Contains(units, a.Stedkode) {
			units = append(units, a.Stedkode)
		}
	}
	return units
}
