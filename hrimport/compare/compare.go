// Package compare sets our records against the legacy import's, and judges each difference. It does no I/O
// but to read its two tables.
//
// Compare pairs and judges everyone, and gives a Result that can be stored. Result.Report gives the answer for
// some units.
package compare

import (
	"fmt"
	"strings"
	"time"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// maxLegacyAge is how many days older than the day compared the legacy data may be. It allows for a weekend.
const maxLegacyAge = 3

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
	// Units limits the result to the people under some stedkode prefixes.
	Units     []string
	UnitNames map[string]string
	ShowIDs   bool
}

// Compare pairs the two sides and judges them. It fails if they cannot be of the same staff.
func Compare(in Input) (*Result, error) {
	records := make([]*intermediate.Record, len(in.Ours))
	for i := range in.Ours {
		in.Ours[i].Record = in.Ours[i].On(in.Day)
		records[i] = in.Ours[i].Record
	}
	subjects := pair(in)
	if err := checkPlausible(in, subjects); err != nil {
		return nil, err
	}

	ourGrace := intermediate.GraceOf(records)
	if in.Legacy.Kind == legacy.CerebrumDFO {
		in.Legacy.Grace = ourGrace
	}
	result := &Result{Basis: basisOf(in), Units: in.Units, UnitNames: in.UnitNames, showsIDs: in.ShowIDs}
	for _, subject := range subjects {
		judge := judge{Input: &in, subject: subject, ourGrace: ourGrace}
		judge.run()
		result.People = append(result.People, subject.conclude(in.ShowIDs))
	}

	if err := result.applyExceptions(in.Exceptions); err != nil {
		return nil, err
	}
	result.People = peopleUnder(result.People, in.Units)
	if len(result.People) == 0 {
		return nil, fmt.Errorf("nobody on either side is at a unit that begins with %s", strings.Join(in.Units, " or "))
	}
	return result, nil
}

func basisOf(in Input) Basis {
	basis := Basis{
		Date:         in.Day,
		Legacy:       in.Legacy.Kind,
		LegacyTaken:  in.Legacy.Taken,
		Reservations: in.Legacy.Reservations,
		Obstacles:    in.Legacy.Obstacles,
		Notes:        in.Legacy.Notes,
	}
	if len(in.Ours) > 0 {
		basis.Institution = in.Ours[0].Institution
	}
	if in.Legacy.Kind == legacy.Dump && in.Legacy.Taken.IsZero() {
		basis.Obstacles = append(basis.Obstacles, "It is unknown when the dump was taken: give its time.")
	}
	// A file of records holds its own dates, so it is right on any day.
	canAge := in.Legacy.Kind != legacy.Records && !in.Legacy.Taken.IsZero()
	if taken := calendar.Of(in.Legacy.Taken); canAge && taken.Add(maxLegacyAge) < in.Day {
		basis.Obstacles = append(basis.Obstacles, fmt.Sprintf(
			"The legacy data is from %s, more than %d days before the day compared: compare with newer data.",
			taken, maxLegacyAge))
	}
	return basis
}

// checkPlausible refuses to report that half the staff is missing when the cause must be the input.
func checkPlausible(in Input, subjects []*subject) error {
	const enoughToTell = 100
	var legacyActive, oursActive, paired int
	for _, s := range subjects {
		if s.legacy != nil && s.legacy.Active && s.legacy.Skipped == "" {
			legacyActive++
		}
		if s.ours != nil && s.ours.Active {
			oursActive++
		}
		if s.legacy != nil && s.ours != nil {
			paired++
		}
	}
	isUnderHalf := func(count, other int) bool { return other >= enoughToTell && 2*count <= other }
	// A database has fewer and fewer in the course of a cutover, and a faculty may have a file of its own.
	isFile := in.Legacy.Kind == legacy.Records || in.Legacy.Kind == legacy.Dump
	hasEveryone := isFile && len(in.Units) == 0
	smaller := min(legacyActive, oursActive)

	switch {
	case in.OursFromFile && isUnderHalf(oursActive, legacyActive):
		return fmt.Errorf("the records file ends after %d active people, and the legacy side has %d: is it cut short?",
			oursActive, legacyActive)
	case hasEveryone && isUnderHalf(legacyActive, oursActive):
		return fmt.Errorf("the legacy file has %d active people whom its import would not skip, and our side has %d: "+
			"is it cut short, or in another format? For a file with one faculty, name the unit", legacyActive, oursActive)
	case smaller >= enoughToTell && 10*paired < smaller:
		return fmt.Errorf("only %d of %d people could be paired: are both sides of one institution, "+
			"and does DFØ's key let national ids through?", paired, smaller)
	}
	return nil
}
