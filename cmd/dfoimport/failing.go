package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func errorFlag(command *cobra.Command, text *string) {
	command.Flags().StringVar(text, "error", "", "only those whose error holds this `TEXT`")
}

func (a *app) failingCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "failing",
		Short: "List the fetches that have failed, and are being retried",
		Args:  cobra.NoArgs,
	}
	var filter ops.FailingFilter
	errorFlag(command, &filter.Error)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		failing, err := a.service.Failing(ctx, a.actor, filter)
		if err != nil {
			return err
		}
		return failingTable.print(failing, *asJSON)
	})
	command.AddCommand(a.dropCommand())
	return command
}

var failingTable = table[ops.PendingFetch]{
	header: []string{"SUBJECT", "ASKED FOR", "ATTEMPTS", "NEXT", "ERROR"},
	ifNone: "No failing fetch matches.",
	cells: func(f ops.PendingFetch) []string {
		attempts := fmt.Sprint(f.Attempts)
		return []string{f.Subject.String(), calendar.Clock(f.RequestedAt), attempts, calendar.Clock(f.DueAt), f.LastError}
	},
}

func (a *app) dropCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drop [ID...]",
		Short: "Stop retrying fetches that will never succeed",
		Long: `Stop retrying fetches that will never succeed, such as those of ids that DFØ refuses.

Their messages stay in the journal as dismissed, and can be replayed. An employee who has access is never dropped,
since they might have left.`,
		Example: "  dfoimport failing drop 123456\n  dfoimport failing drop --error 'answered 400' --dry-run",
	}
	var request ops.DropRequest
	errorFlag(command, &request.Filter.Error)
	all := command.Flags().Bool("all", false, "drop every failing fetch")
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) (err error) {
		isChosen := len(args) > 0 || request.Filter.Error != ""
		if (*all && len(args) > 0) || (!*all && !isChosen) {
			return usagef("name the ids, or give --error or --all")
		}
		if request.Filter.IDs, err = parseAll(args, intermediate.ParseID); err != nil {
			return err
		}
		request.Intent = *intent
		result, err := a.service.DropFailing(ctx, a.actor, request)
		if err != nil {
			return err
		}
		noteDryRun(intent.DryRun)
		if err := failingTable.print(result.Dropped, *asJSON); err != nil {
			return err
		}
		if len(result.Kept) > 0 {
			return faultsf("kept %s with access, who might have left", words.People(len(result.Kept)))
		}
		return nil
	})
	return command
}
