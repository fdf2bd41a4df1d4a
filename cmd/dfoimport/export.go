package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Print the stored records, or all that we hold about someone",
		Long: `Print the stored records, inactive ones too: one JSON object per line, ordered by id.
A past date gives the versions of that day. Nothing is masked.

With --id and --all, it prints every row that we hold about one employee, as one JSON object. That is audited.`,
		Example: `  dfoimport export > records.jsonl
  dfoimport export --date 2027-08-01 | jq 'select(.active) | .id'
  dfoimport export --id 123456 --all --why 'Asked to see it'`,
		Args: cobra.NoArgs,
	}
	var request ops.ExportRequest
	dateFlag(command, &request.Day)
	repeatedVar(command, &request.IDs, "id", "only the employee with this `ID`", intermediate.ParseID)
	all := command.Flags().Bool("all", false, "all that we hold about the employee")
	command.MarkFlagsMutuallyExclusive("all", "date")
	var intent ops.Intent
	whyFlag(command, &intent)
	command.Flags().Bool("json", true, "print JSON, as it always does")
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		if *all {
			return a.printDossier(ctx, intent, request.IDs)
		}
		return toStdout(func(out io.Writer) error {
			write := func(record *intermediate.Record) error { return writeRecord(out, record) }
			notices, err := a.service.Export(ctx, a.actor, request, write)
			warn(notices...)
			return err
		})
	})
	return command
}

func (a *app) printDossier(ctx context.Context, intent ops.Intent, ids []intermediate.ID) error {
	if len(ids) != 1 {
		return usagef("--all is for one employee, given with --id")
	}
	dossier, err := a.service.Dossier(ctx, a.actor, intent, ids[0])
	if err != nil {
		return err
	}
	return printJSON(dossier)
}
