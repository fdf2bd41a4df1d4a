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

// parsedFlag is a flag whose text is checked as it is read.
type parsedFlag[T any] struct {
	value T
	parse func(string) (T, error)
}

func (f *parsedFlag[T]) Set(text string) (err error) {
	f.value, err = f.parse(text)
	return err
}

func (f *parsedFlag[T]) String() string { return "" }
func (f *parsedFlag[T]) Type() string   { return "" }

func parsed[T any](command *cobra.Command, name, usage string, parse func(string) (T, error)) *T {
	flag := &parsedFlag[T]{parse: parse}
	command.Flags().Var(flag, name, usage)
	return &flag.value
}

// repeated is parsed for a flag that may be given again, or with commas.
func repeated[T any](command *cobra.Command, name, usage string, parse func(string) (T, error)) *[]T {
	var all []T
	return parsed(command, name, usage, func(text string) ([]T, error) {
		values, err := parseAll(strings.Split(text, ","), parse)
		all = append(all, values...)
		return all, err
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
		names := make([]string, len(choices))
		for i, choice := range choices {
			if names[i] = string(choice); strings.EqualFold(text, names[i]) {
				return choice, nil
			}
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

func dateFlag(command *cobra.Command) *calendar.Date {
	return parsed(command, "date", "the day, as `YYYY-MM-DD` (default today)", calendar.ParseTyped)
}

func jsonFlag(command *cobra.Command) *bool { return command.Flags().Bool("json", false, "print JSON") }

func dryRunFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("dry-run", false, "show what would change, and change nothing")
}

func parseSince(text string) (time.Time, error)    { return parseTime(text, -1, 0) }
func parseUntil(text string) (time.Time, error)    { return parseTime(text, -1, 1) }
func parseDeadline(text string) (time.Time, error) { return parseTime(text, +1, 1) }

// parseTime reads a time in Oslo, a time with its zone, or a span such as 90m or 7d in a direction from
// now. A day means its midnight, moved by dayShift: an upper bound includes the whole day.
func parseTime(text string, direction, dayShift int) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Now().AddDate(0, 0, direction*int(days)), nil
	}
	if span, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(time.Duration(direction) * span.Abs()), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", "2.1.2006 15:04"} {
		if t, err := time.ParseInLocation(layout, text, calendar.Oslo); err == nil {
			return t, nil
		}
	}
	if day, err := calendar.ParseTyped(text); err == nil && !strings.Contains(text, ":") {
		return day.Add(dayShift).Midnight(), nil
	}
	return time.Time{}, errors.New(`must be a time such as 2027-01-04, "2027-01-04 08:30", 90m or 7d`)
}
