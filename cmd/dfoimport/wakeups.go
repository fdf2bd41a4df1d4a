package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) wakeUpsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "wakeups",
		Short: "List the fetches that are planned",
		Long: `List the fetches that are planned, soonest first.
One for a date that DFØ has since changed stays in the list, and is harmless: it only fetches afresh.`,
		Example: "  dfoimport wakeups --until 2027-08-01\n  dfoimport wakeups --id 123456",
		Args:    cobra.NoArgs,
	}
	var filter ops.WakeUpFilter
	repeatedVar(command, &filter.IDs, "id", "only this employee or position `ID`", intermediate.ParseID)
	parsedVar(command, &filter.Until, "until", "only those through this day or before this `TIME`", calendar.ParseDeadline)
	parsedVar(command, &filter.Limit, "limit", "at most `N` (default all)", parseCount)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		wakeUps, err := a.service.WakeUps(ctx, a.actor, filter)
		if err != nil {
			return err
		}
		return wakeUpTable.print(wakeUps, *asJSON)
	})
	return command
}

var wakeUpTable = table[ops.WakeUp]{
	header: []string{"DUE", "SUBJECT", "STATE"},
	ifNone: "Nothing is planned.",
	cells: func(w ops.WakeUp) []string {
		state := "planned"
		if w.Fired {
			state = "being fetched"
		}
		return []string{calendar.Clock(w.DueAt), w.Subject.String(), state}
	},
}
