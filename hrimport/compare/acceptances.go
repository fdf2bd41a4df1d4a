package compare

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Acceptances returns one for each difference that an exception selects among the people of some units, with the
// values of the first result that shows it. Their Why, Expires and By are left to the caller.
func Acceptances(results []*Result, selection []Exception, units []string) ([]hrimport.Acceptance, error) {
	var directories []directory
	for _, result := range results {
		directories = append(directories, newDirectory(peopleUnder(result.People, units)))
	}
	var acceptances []hrimport.Acceptance
	for _, e := range selection {
		matches, err := e.firstMatches(directories)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e, err)
		}
		for _, m := range matches {
			acceptances = append(acceptances, acceptanceOf(m.person, *m.difference))
		}
	}
	return acceptances, nil
}

// firstMatches takes each person's matches from the first directory that has any.
func (e Exception) firstMatches(directories []directory) ([]match, error) {
	var first []match
	whyNone := errNobody
	foundIn := map[string]int{}
	for i, people := range directories {
		concerned, err := people.find(e.Person)
		if err != nil {
			return nil, err
		}
		matches, refusal := e.matches(concerned)
		isMoreTelling := errors.Is(whyNone, errNobody) || errors.Is(whyNone, errNoMatch)
		if len(concerned) > 0 && isMoreTelling {
			whyNone = refusal
		}
		for _, m := range matches {
			earlier, isFound := foundIn[m.person.Key()]
			// Too-recent only says when the two sides were read, so it is never seen again.
			if (!isFound || earlier == i) && m.difference.Code != tooRecent.Code {
				foundIn[m.person.Key()] = i
				first = append(first, m)
			}
		}
	}
	if len(first) == 0 {
		return nil, cmp.Or(whyNone, errNoMatch)
	}
	return first, nil
}

func acceptanceOf(person *Person, d Difference) hrimport.Acceptance {
	return hrimport.Acceptance{
		ID:          person.ID,
		LegacyID:    person.LegacyID.Plain(),
		Name:        person.Name,
		Units:       person.Units,
		Reason:      d.Code,
		Legacy:      d.Legacy,
		DFO:         d.DFO,
		Fingerprint: d.Fingerprint,
	}
}

// Accept makes expected ones of the differences that still have the values that were accepted. It also takes back
// what a file accepted until a day that has now passed. An acceptance whose difference is gone is not stale.
func (r *Result) Accept(acceptances []hrimport.Acceptance, day calendar.Date) {
	type about struct {
		id               intermediate.ID
		legacyID, reason string
	}
	given := map[about][]hrimport.Acceptance{}
	for _, a := range acceptances {
		key := about{a.ID, a.LegacyID, a.Reason}
		given[key] = append(given[key], a)
	}
	for _, person := range r.People {
		for i := range person.Differences {
			d := &person.Differences[i]
			if !day.Within(0, d.Lapses) {
				d.Verdict = d.Unaccepted
				d.Accepted = ""
			}
			if candidates := given[about{person.ID, person.LegacyID.Plain(), d.Code}]; len(candidates) > 0 {
				r.acceptBy(candidates, day, person, d)
			}
		}
	}
}

// acceptBy takes the acceptances of the difference's person and reason, oldest first.
func (r *Result) acceptBy(candidates []hrimport.Acceptance, day calendar.Date, person *Person, d *Difference) {
	if d.Verdict == Expected {
		return
	}
	closest := candidates[len(candidates)-1]
	because := "the values have changed since"
	for _, a := range candidates {
		if a.Fingerprint != d.Fingerprint {
			continue
		}
		if day <= a.Expires {
			d.accept(fmt.Sprintf("%s (%s, until %s)", a.Why, a.By, a.Expires))
			return
		}
		closest = a
		because = expired(a.Expires).Error()
	}
	exception := Exception{Person: person.Key(), Reason: d.Code, Why: closest.Why, Expires: closest.Expires}
	r.Stale = append(r.Stale, StaleException{Exception: exception, Because: because, Units: person.Units})
}

// Select returns those of the stored acceptances that have the exception's person and reason.
func (e Exception) Select(acceptances []hrimport.Acceptance) []hrimport.Acceptance {
	side, number, hasSide := strings.Cut(e.Person, ":")
	if !hasSide {
		side, number = "", e.Person
	}
	number = canonicalNumber(number)
	var selected []hrimport.Acceptance
	for _, a := range acceptances {
		isOurs := side+":" != legacyKey && a.ID != 0 && a.ID.String() == number
		isTheirs := side+":" != dfoKey && a.LegacyID != "" && a.LegacyID == number
		if (e.Person == "" || isOurs || isTheirs) && (e.Reason == "" || e.Reason == a.Reason) {
			selected = append(selected, a)
		}
	}
	return selected
}
