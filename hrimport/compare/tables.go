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

// numberPattern refuses a national id. A person in Cerebrum who has no employee number goes by their entity id.
var numberPattern = regexp.MustCompile(`^(\d{1,10}|entity-\d+)$`)

// ReadIDMap reads a table with the columns legacy_id and id.
func ReadIDMap(path string) (IDMap, error) {
	pairs := IDMap{}
	err := table.Read(path, []string{"legacy_id", "id"}, func(row table.Row) error {
		number := canonicalNumber(table.PlainNumber(row.Cell("legacy_id")))
		id, err := intermediate.ParseID(table.PlainNumber(row.Cell("id")))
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
	return pairs, err
}

// ParsePerson takes an employee number of either side, or a Person's Key.
func ParsePerson(text string) (string, error) {
	person := strings.ToLower(table.PlainNumber(text))
	number := strings.TrimPrefix(strings.TrimPrefix(person, dfoKey), legacyKey)
	if !numberPattern.MatchString(number) {
		return "", errors.New("must be an employee number, written in full")
	}
	return person, nil
}

// ParseReason takes a reason's code.
func ParseReason(text string) (string, error) {
	code := strings.ToLower(text)
	if ReasonNamed(code) == nil {
		return "", errors.New("is no reason code; the report shows each difference's code")
	}
	return code, nil
}

var exceptionColumns = []string{"person", "reason", "why"}

// ReadExceptions reads a table with the columns person, reason, why and, if wanted, expires. That may be a CSV
// report in which some rows have been given a why.
func ReadExceptions(path string) ([]Exception, error) {
	var exceptions []Exception
	var headerErr error
	err := table.Read(path, exceptionColumns, func(row table.Row) error {
		if headerErr == nil {
			headerErr = requireKnownColumns(row)
		}
		isReport := slices.Contains(row.Columns, "verdict")
		if isReport && row.Cell("why") == "" && row.Cell("expires") == "" {
			return nil
		}
		exception, err := readException(row)
		exception.File = path
		exceptions = append(exceptions, exception)
		return err
	})
	if headerErr != nil {
		return nil, fmt.Errorf("%s: %w", path, headerErr)
	}
	return exceptions, err
}

// requireKnownColumns keeps a misnamed expires from making an acceptance hold for ever.
func requireKnownColumns(row table.Row) error {
	if slices.Contains(row.Columns, "expires") {
		return nil
	}
	unknown := row.Others(exceptionColumns)
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("the table has no column expires, and these that are unknown: %s. "+
		"Rename the one with the dates, or add an empty column expires", intermediate.Scrub(strings.Join(unknown, ", ")))
}

func readException(row table.Row) (Exception, error) {
	e := Exception{Line: row.Line, Why: intermediate.Scrub(row.Cell("why"))}
	var err error
	if text := row.Cell("person"); text != "" {
		if e.Person, err = ParsePerson(text); err != nil {
			return e, fmt.Errorf("person: %w", err)
		}
	}
	if text := row.Cell("reason"); text != "" {
		if e.Reason, err = ParseReason(text); err != nil {
			return e, fmt.Errorf("reason: %q %w", intermediate.Scrub(text), err)
		}
	}
	if text := row.Cell("expires"); text != "" {
		if e.Expires, err = calendar.ParseTyped(text); err != nil {
			return e, fmt.Errorf("expires: %q is %w", intermediate.Scrub(text), err)
		}
	}
	switch {
	case e.Person == "" && e.Reason == "":
		return e, errors.New("give a person, a reason or both")
	case e.Why == "":
		return e, errors.New("why: is empty; say why the difference is accepted")
	}
	return e, nil
}
