package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Exception selects the differences of a person, those with a reason, or a person's with a reason. As a row in a
// file, it accepts them whatever their values, through the day that it expires.
type Exception struct {
	// File and Line are empty for an acceptance from the store.
	File    string        `json:"file"`
	Line    int           `json:"line"`
	Person  string        `json:"person"`
	Reason  string        `json:"reason"`
	Why     string        `json:"why"`
	Expires calendar.Date `json:"expires"`
}

func (e Exception) String() string { return strings.TrimSpace(e.Person + " " + e.Reason) }

// StaleException no longer accepts anything.
type StaleException struct {
	Exception
	Because string `json:"because"`
	// Units are those of the person whom it names.
	Units []intermediate.Stedkode `json:"-"`
}

// Why an exception accepts nothing.
var (
	errNoMatch     = errors.New("it matches no difference")
	errNobody      = errors.New("the comparison has no such person in those units")
	errNeedsPerson = errors.New("that reason is accepted only person by person")
	errNeedsReason = errors.New("a loss is accepted only with its reason code")
)

// refusalOf is nil if the exception accepts the difference.
func (e Exception) refusalOf(d Difference) error {
	switch {
	case e.Reason != "" && e.Reason != d.Code, d.Verdict == Expected && d.Accepted == "":
		return errNoMatch
	case e.Reason == "" && (d.EndsAccess || isAcceptedOnlyByName(d.Code)):
		return errNeedsReason
	case e.Person == "" && isAcceptedOnlyByName(d.Code):
		return errNeedsPerson
	}
	return nil
}

// match is a difference that an exception accepts.
type match struct {
	person     *Person
	difference *Difference
}

// matches says why, if it finds none.
func (e Exception) matches(people []*Person) ([]match, error) {
	var matches []match
	whyNone := errNoMatch
	for _, person := range people {
		for i, d := range person.Differences {
			refusal := e.refusalOf(d)
			if refusal == nil {
				matches = append(matches, match{person, &person.Differences[i]})
			} else if !errors.Is(refusal, errNoMatch) {
				whyNone = refusal
			}
		}
	}
	if len(matches) == 0 {
		return nil, whyNone
	}
	return matches, nil
}

func (d *Difference) accept(why string) {
	d.Unaccepted = cmp.Or(d.Unaccepted, d.Verdict)
	d.Verdict = Expected
	d.Accepted = why
}

// directory finds people by the number on either side.
type directory struct {
	everyone []*Person
	byKey    map[string][]*Person
}

func newDirectory(people []*Person) directory {
	byKey := make(map[string][]*Person, 2*len(people))
	for _, person := range people {
		if person.ID != 0 {
			byKey[person.Key()] = []*Person{person}
		}
		if person.LegacyValues != nil {
			key := legacyKey + person.LegacyID.Plain()
			byKey[key] = append(byKey[key], person)
		}
	}
	return directory{everyone: people, byKey: byKey}
}

// find takes what ParsePerson gives, or "" for everyone.
func (d directory) find(person string) ([]*Person, error) {
	if person == "" {
		return d.everyone, nil
	}
	if side, number, hasSide := strings.Cut(person, ":"); hasSide {
		return d.byKey[side+":"+canonicalNumber(number)], nil
	}
	ours := d.byKey[dfoKey+canonicalNumber(person)]
	theirs := d.byKey[legacyKey+canonicalNumber(person)]
	switch {
	case len(theirs) == 0:
		return ours, nil
	case len(ours) == 0 || slices.Contains(theirs, ours[0]):
		return theirs, nil
	}
	return nil, fmt.Errorf("%s is one person in DFØ and another in the legacy import; write dfo:%[1]s or legacy:%[1]s",
		person)
}

// applyExceptions makes the differences that the rows of a file accept expected ones.
func (r *Result) applyExceptions(exceptions []Exception) error {
	if len(exceptions) == 0 {
		return nil
	}
	people := newDirectory(r.People)
	for _, e := range exceptions {
		concerned, err := people.find(e.Person)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", e.File, e.Line, err)
		}
		matches, whyNone := e.matches(concerned)
		if !r.Date.Within(0, e.Expires) {
			matches = nil
			whyNone = expired(e.Expires)
		}
		for _, m := range matches {
			d := m.difference
			holdsLonger := d.Accepted == "" || e.Expires.IsZero() || (!d.Lapses.IsZero() && d.Lapses < e.Expires)
			if holdsLonger {
				d.accept(e.Why)
				d.Lapses = e.Expires
			}
		}
		if whyNone == nil {
			continue
		}
		stale := StaleException{Exception: e, Because: whyNone.Error()}
		if e.Person != "" && len(concerned) > 0 {
			stale.Units = concerned[0].Units
		}
		r.Stale = append(r.Stale, stale)
	}
	return nil
}

func expired(day calendar.Date) error { return fmt.Errorf("it expired on %s", day) }
