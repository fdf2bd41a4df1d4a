package draft

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/orgreg"
)

// posting is a position in DFØ, with what the legacy import made of it.
type posting struct {
	dfo.Posting
	// person is the holder's place in the input.
	person int
	// given is TYPE/status, none, or "" if that cannot be told.
	given string
	// title is the holder's work title on the legacy side, if it must be this position's.
	title intermediate.Title
}

type evidence struct {
	postings []posting
	// titles has the legacy side's personal title, or none, for each holder of a tittel.
	titles map[string][]intermediate.Title
	paired int
}

func gather(in Input, units orgreg.Index) evidence {
	e := evidence{titles: map[string][]intermediate.Title{}}
	legacyPeople := byID(in.Legacy)
	for i, employee := range in.Employees {
		theirs := cmp.Or(legacyPeople[employee.IDs.NationalID], legacyPeople[employee.IDs.Passport])
		for j := range employee.Postings {
			employee.Postings[j].Stedkode = intermediate.Stedkode(units[employee.Postings[j].OrgUnit.String()])
		}
		var personalTitle intermediate.Title
		if theirs != nil {
			e.paired++
			personalTitle = theirs.Titles.Personal
		}
		if employee.Title != "" && intermediate.Scrub(employee.Title) == employee.Title {
			e.titles[employee.Title] = append(e.titles[employee.Title], personalTitle)
		}

		for _, held := range employee.Postings {
			p := posting{Posting: held, person: i}
			if theirs != nil {
				p.given = givenFor(held, employee.Postings, theirs, in)
			}
			if theirs != nil && len(employee.Postings) == 1 {
				p.title = theirs.Titles.Work
			}
			e.postings = append(e.postings, p)
		}
	}
	return e
}

// byID leaves out an id that several have, and those whom the legacy import skips.
func byID(snapshot *legacy.Snapshot) map[string]*legacy.Person {
	people := map[string]*legacy.Person{}
	if snapshot == nil {
		return people
	}
	for _, person := range snapshot.People {
		for _, id := range []string{person.IDs.NationalID, person.IDs.Passport} {
			_, isRepeated := people[id]
			switch {
			case id == "" || person.Skipped != "":
			case isRepeated:
				people[id] = nil
			default:
				people[id] = person
			}
		}
	}
	return people
}

// givenFor goes by the unit, so it cannot tell if either side has several there.
func givenFor(held dfo.Posting, all []dfo.Posting, theirs *legacy.Person, in Input) string {
	for _, other := range all {
		if held.Stedkode == "" || (other.Stedkode == held.Stedkode && other.Position != held.Position) {
			return ""
		}
	}
	given := votes{}
	for _, a := range theirs.Affiliations {
		if a.Stedkode == held.Stedkode {
			given.add(a.Role.String())
		}
	}
	switch {
	case len(given) == 1:
		return given.winner()
	case len(given) == 0 && held.InForce(in.Day):
		return none
	}
	return ""
}

// proposeKeys also returns the other keys that could have been the DFØ id.
func proposeKeys(keys []orgreg.KeyCount, in Input) (proposed orgreg.Keys, rivals []orgreg.KeyType, err error) {
	bestFit := 0
	for _, key := range keys {
		fit := 0
		for _, value := range key.Values {
			fit += fitAsStedkode(key.KeyType, value, in.Legacy)
		}
		if fit > bestFit {
			bestFit = fit
			proposed.Stedkode = key.KeyType
		}
	}
	if bestFit == 0 {
		return proposed, nil, errors.New("no key in Orgreg looks like a stedkode")
	}

	// Orgreg may have the ids from DFØ's test system too, under a longer name. They find units, but the wrong ones.
	keys = slices.Clone(keys)
	slices.SortStableFunc(keys, func(a, b orgreg.KeyCount) int { return len(a.String()) - len(b.String()) })
	var best keyFit
	for _, key := range keys {
		fit := fitAsDFOID(orgreg.Keys{DFOID: key.KeyType, Stedkode: proposed.Stedkode}, in)
		switch {
		case fit.found > 0 && fit == best:
			rivals = append(rivals, key.KeyType)
		case cmp.Or(fit.agreed-best.agreed, fit.found-best.found) > 0:
			best, proposed.DFOID, rivals = fit, key.KeyType, nil
		}
	}
	if best.found == 0 {
		return proposed, nil, errors.New("no key in Orgreg has the ids of DFØ's units: are both of one institution, " +
			"and both from production or both from test?")
	}
	return proposed, rivals, nil
}

// keyFit counts the positions whose unit is found, and those that the legacy side has at that unit too.
type keyFit struct{ found, agreed int }

func fitAsDFOID(keys orgreg.Keys, in Input) keyFit {
	var fit keyFit
	for _, p := range gather(in, orgreg.NewIndex(in.Units, keys, in.Day)).postings {
		if p.Stedkode != "" {
			fit.found++
		}
		if p.given != "" && p.given != none {
			fit.agreed++
		}
	}
	return fit
}

// fitAsStedkode counts the signs that a value is one.
func fitAsStedkode(key orgreg.KeyType, value string, snapshot *legacy.Snapshot) int {
	if _, err := intermediate.ParsePrefix(value); err != nil || len(value) < 5 {
		return 0
	}
	fit := 1
	if strings.Contains(strings.ToLower(key.Type), "stedkode") {
		fit++
	}
	if snapshot != nil && snapshot.Units[intermediate.Stedkode(value)] {
		fit++
	}
	return fit
}
