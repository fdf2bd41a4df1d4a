package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Print all stored records",
		Long: `Print all stored records, inactive ones too: one JSON object per line, ordered by id.
The records hold national ids.`,
		Example: "  dfoimport export > records.jsonl\n  dfoimport export --date 2027-08-01 | jq 'select(.active) | .id'",
		Args:    cobra.NoArgs,
	}
	date := dateFlag(command)
	command.Flags().Bool("json", true, "print JSON, as it always does")
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		day, err := a.dayOrToday(ctx, *date)
		if err != nil {
			return err
		}
		return toStdout(func(out io.Writer) error {
			return a.store.EachPerson(ctx, func(person store.Person) error { return writeRecord(out, person.On(day)) })
		})
	})
	return command
}

// dayOrToday takes today from the database's clock, as the import does.
func (a *app) dayOrToday(ctx context.Context, day calendar.Date) (calendar.Date, error) {
	if !day.IsZero() {
		return day, nil
	}
	now, err := a.store.Now(ctx)
	return calendar.Of(now), err
}
