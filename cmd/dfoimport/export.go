package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/intermediate"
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
	var day calendar.Date
	dateFlag(command, &day)
	command.Flags().Bool("json", true, "print JSON, as it always does")
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		return toStdout(func(out io.Writer) error {
			write := func(record *intermediate.Record) error { return writeRecord(out, record) }
			return a.service.Export(ctx, a.actor, day, write)
		})
	})
	return command
}
