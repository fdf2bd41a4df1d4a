package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) holdsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "holds",
		Short: "List the losses that the brake holds",
		Long: `List the losses that the brake holds. At most brake.limit people lose access or their reservation in 24 hours.
A hold disappears by itself if DFØ is corrected.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		holds, err := a.store.Holds(ctx, 0)
		if err != nil {
			return err
		}
		return printList(*asJSON, holds, "Nothing is held.", "ID\tNAME\tHELD SINCE\tWOULD LOSE\tCAUSE", func(h store.Hold) []string {
			return []string{h.ID.String(), h.Name, calendar.Clock(h.HeldAt), h.Loss, h.Cause}
		})
	})
	command.AddCommand(a.releaseCommand())
	return command
}

func (a *app) releaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "release [ID...]",
		Short:   "Fetch held employees afresh, and let their losses pass",
		Example: "  dfoimport holds release 123456\n  dfoimport holds release --all --dry-run",
	}
	flags := addResultFlags(command)
	all := command.Flags().Bool("all", false, "release every hold")
	command.RunE = a.withStore(needSources, func(ctx context.Context, args []string) error {
		if *all == (len(args) > 0) {
			return usagef("name the employees (or - for standard input), or give --all")
		}
		holds, err := a.store.Holds(ctx, 0)
		if err != nil {
			return err
		}
		if *all && len(holds) == 0 && !*flags.asJSON {
			note("Nothing is held.")
			return nil
		}
		ids := make([]intermediate.ID, len(holds))
		for i, hold := range holds {
			ids[i] = hold.ID
		}
		if !*all {
			held := slices.Sorted(slices.Values(ids))
			if ids, err = readIDs(args); err != nil {
				return err
			}
			for _, id := range ids {
				if _, found := slices.BinarySearch(held, id); !found {
					return fmt.Errorf("employee %s is not held, so nothing was released", id)
				}
			}
		}
		_, err = flags.print("release", true, func(run worker.Run) (worker.Summary, error) { return a.worker().Import(ctx, run, ids, true) })
		return err
	})
	return command
}
