package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
)

func (a *app) dismissCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dismiss [MESSAGE...]",
		Short:   "Take parked messages off the list of what needs attention",
		Example: "  dfoimport journal dismiss 4711\n  dfoimport journal dismiss --all --dry-run",
	}
	all := command.Flags().Bool("all", false, "dismiss every parked message")
	asJSON, dryRun, operator := jsonFlag(command), dryRunFlag(command), operatorFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, args []string) error {
		if *all == (len(args) > 0) {
			return usagef("name the messages, or give --all")
		}
		numbers, err := parseAll(args, parseMessageNumber)
		if err != nil {
			return err
		}
		var parked []store.Entry
		var found []int64
		err = a.store.EachJournalPage(ctx, store.JournalFilter{Numbers: numbers, State: hrimport.Parked, Limit: math.MaxInt}, func(page []store.Entry) error {
			for _, entry := range page {
				entry.State, entry.SettledBy, entry.Body = hrimport.Dismissed, operator(), nil
				parked, found = append(parked, entry), append(found, entry.Number)
			}
			return nil
		})
		if i := slices.IndexFunc(numbers, func(n int64) bool { return !slices.Contains(found, n) }); err == nil && i >= 0 {
			err = fmt.Errorf("message %d is not parked, so nothing was dismissed", numbers[i])
		}
		if err == nil && !*dryRun {
			err = a.store.Dismiss(ctx, found, operator())
		}
		if err != nil {
			return err
		}
		noteDryRun(*dryRun)
		return printList(*asJSON, parked, "No message is parked.", entryHeader, entryCells)
	})
	return command
}
