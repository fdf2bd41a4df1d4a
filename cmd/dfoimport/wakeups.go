package main

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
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
	ids := repeated(command, "id", "only this employee or position `ID`", intermediate.ParseID)
	until := parsed(command, "until", "only those through this day or before this `TIME`", parseDeadline)
	limit := parsed(command, "limit", "at most `N` (default all)", parseCount)
	asJSON := jsonFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		wakeUps, err := a.store.WakeUps(ctx, *ids, *until, cmp.Or(*limit, math.MaxInt32))
		if err != nil {
			return err
		}
		return printList(*asJSON, wakeUps, "Nothing is planned.", "DUE\tSUBJECT\tSTATE", func(w store.WakeUp) []string {
			state := "planned"
			if w.Fired {
				state = "being fetched"
			}
			return []string{calendar.Clock(w.DueAt), w.Subject.String(), state}
		})
	})
	return command
}
