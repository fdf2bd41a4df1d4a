package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// parsedVar adds a flag whose text is checked as it is read.
func parsedVar[T any](command *cobra.Command, value *T, name, usage string, parse func(string) (T, error)) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		*value, err = parse(text)
		return err
	})
}

// repeatedVar is parsedVar for a flag that may be given again, or with commas.
func repeatedVar[T any](command *cobra.Command, values *[]T, name, usage string, parse func(string) (T, error)) {
	command.Flags().Func(name, usage, func(text string) error {
		more, err := parseAll(strings.Split(text, ","), parse)
		*values = append(*values, more...)
		return err
	})
}

func parseAll[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for _, text := range texts {
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, usagef("%q: %w", intermediate.Scrub(text), err)
		}
		values = append(values, value)
	}
	return values, nil
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		var names []string
		for _, choice := range choices {
			if strings.EqualFold(text, string(choice)) {
				return choice, nil
			}
			names = append(names, string(choice))
		}
		return "", errors.New("must be one of " + strings.Join(names, ", "))
	}
}

func parseCount(text string) (int, error) {
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil || count == 0 {
		return 0, errors.New("must be a number above 0")
	}
	return int(count), nil
}

func needsArgument(otherwise string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(otherwise)
		}
		return nil
	}
}

func requiredString(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage)
	_ = command.MarkFlagRequired(name) // It fails only for a flag that does not exist.
}

func jsonFlag(command *cobra.Command) *bool { return command.Flags().Bool("json", false, "print JSON") }

func listFormatFlags(command *cobra.Command) (asJSON, asCSV *bool) {
	asJSON = jsonFlag(command)
	asCSV = command.Flags().Bool("csv", false, "print a table for a spreadsheet")
	command.MarkFlagsMutuallyExclusive("json", "csv")
	return asJSON, asCSV
}

func unitFlag(command *cobra.Command, prefixes *[]string) {
	repeatedVar(command, prefixes, "unit", "only people at units that begin with `PREFIX`", intermediate.ParsePrefix)
}

func dateFlag(command *cobra.Command, day *calendar.Date) {
	parsedVar(command, day, "date", "the day, as `YYYY-MM-DD` (default today)", calendar.ParseTyped)
}

func showIDsFlag(command *cobra.Command, showIDs *bool) {
	command.Flags().BoolVar(showIDs, "show-ids", false, "show national ids, passport numbers and private phone numbers")
}

func periodFlags(command *cobra.Command, since, until *time.Time) {
	parsedVar(command, since, "since", "from this `TIME`: 2027-01-04, \"2027-01-04 08:30\", 90m or 7d", calendar.ParseSince)
	parsedVar(command, until, "until", "through this day, or before this `TIME`", calendar.ParseUntil)
}
