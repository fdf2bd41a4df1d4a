package compare

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
)

// IDMap gives the DFØ number for a legacy number without leading zeros.
type IDMap map[string]intermediate.ID

// ReadIDMap reads a table with the columns legacy_id and id.
func ReadIDMap(path string) (IDMap, error) {
	pairs := IDMap{}
	return pairs, table.Read(path, []string{"legacy_id", "id"}, func(row table.Row) error {
		number := canonicalNumber(numberCell(row, "legacy_id"))
		id, err := intermediate.ParseID(numberCell(row, "id"))
		switch {
		case err != nil:
			return fmt.Errorf("id: %w", err)
		case !numberPattern.MatchString(number):
			return errors.New("legacy_id: must be an employee number, written in full")
		case pairs[number] != 0 && pairs[number] != id:
			return fmt.Errorf("legacy_id: %s is already paired with %s", number, pairs[number])
		}
		pairs[number] = id
		return nil
	})
}

// numberPattern refuses a national id. A person in Cerebrum who has no employee number goes by their entity id.
var numberPattern = regexp.MustCompile(`^(\d{1,10}|entity-\d+)$`)

// numberCell also takes a cell that was copied from our own CSV report.
func numberCell(row table.Row, column string) string {
	return table.PlainNumber(strings.TrimPrefix(row.Cell(column), "'"))
}

// Exception accepts the differences of a person, those with a reason, or a person's with a reason.
type Exception struct {
	Line    int           `json:"line"`
	Person  string        `json:"person"`
	Reason  string        `json:"reason"`
	Why     string        `json:"why"`
	Expires calendar.Date `json:"expires"`
}

// StaleException no longer accepts anything.
type StaleException struct {
	Exception
	Because string `json:"because"`
}

// ReadExceptions reads a table with the columns person, reason, why and, if wanted, expires.
func ReadExceptions(path string) ([]Exception, error) {
	var exceptions []Exception
	err := table.Read(path, []string{"person", "reason", "why"}, func(row table.Row) (err error) {
		e := Exception{Line: row.Line, Person: strings.ToLower(numberCell(row, "person")), Reason: strings.ToLower(row.Cell("reason")), Why: row.Cell("why")}
		if text := row.Cell("expires"); text != "" {
			if e.Expires, err = calendar.ParseTyped(text); err != nil {
				return fmt.Errorf("expires: %q is %w", text, err)
			}
		}
		switch {
		case e.Person == "" && e.Reason == "":
			return errors.New("give a person, a reason or both")
		case e.Person != "" && !numberPattern.MatchString(strings.TrimPrefix(strings.TrimPrefix(e.Person, "dfo:"), "legacy:")):
			return errors.New("person: must be an employee number, written in full")
		case e.Reason != "" && !slices.ContainsFunc(Reasons, func(r *Reason) bool { return r.Code == e.Reason }):
			return fmt.Errorf("reason: %q is no reason code; the report shows each difference's code", e.Reason)
		case e.Why == "":
			return errors.New("why: is empty; say why the difference is accepted")
		}
		exceptions = append(exceptions, e)
		return nil
	})
	return exceptions, err
}

// accept makes the differences that an exception covers expected ones. An exception holds through the day it expires.
func accept(people []*Person, exceptions []Exception, day calendar.Date) (stale []StaleException, err error) {
	if len(exceptions) == 0 {
		return nil, nil
	}
	named := map[string][]*Person{}
	for _, p := range people {
		if p.ours != nil {
			named["dfo:"+p.ours.ID.String()] = []*Person{p}
		}
		if key := "legacy:" + canonicalNumber(p.LegacyNumber()); p.legacy != nil {
			named[key] = append(named[key], p)
		}
	}
	for _, e := range exceptions {
		concerned := people
		if side, number, sided := strings.Cut(e.Person, ":"); sided {
			concerned = named[side+":"+canonicalNumber(number)]
		} else if e.Person != "" {
			ours, theirs := named["dfo:"+canonicalNumber(e.Person)], named["legacy:"+canonicalNumber(e.Person)]
			if concerned = slices.Concat(ours, theirs); len(ours) > 0 && len(theirs) > 0 && !slices.Contains(theirs, ours[0]) {
				return nil, fmt.Errorf("accepted differences, line %d: %s is one person in DFØ and another in the legacy import; write dfo:%[2]s or legacy:%[2]s", e.Line, e.Person)
			}
		}
		if !day.Within(0, e.Expires) {
			stale = append(stale, StaleException{e, "it expired on " + e.Expires.String()})
		} else if !e.apply(concerned) {
			stale = append(stale, StaleException{e, "it matches no difference"})
		}
	}
	return stale, nil
}

func (e Exception) apply(people []*Person) (matched bool) {
	for _, person := range people {
		for i := range person.Differences {
			if d := &person.Differences[i]; (e.Reason == "" || e.Reason == d.Code) && (d.Verdict != Expected || d.Accepted != "") {
				d.Verdict, d.Accepted, matched = Expected, e.Why, true
			}
		}
	}
	return matched
}
