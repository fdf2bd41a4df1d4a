package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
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
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		holds, err := a.service.Holds(ctx, a.actor, ops.HoldFilter{})
		if err != nil {
			return err
		}
		return holdTable.print(holds, *asJSON)
	})
	command.AddCommand(a.releaseCommand())
	return command
}

var holdTable = table[ops.Hold]{
	header: []string{"ID", "NAME", "HELD SINCE", "WOULD LOSE", "CAUSE"},
	ifNone: "Nothing is held.",
	cells: func(h ops.Hold) []string {
		return []string{h.ID.String(), h.Name, calendar.Clock(h.HeldAt), h.Loss, h.Cause}
	},
}

func (a *app) releaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "release [ID...]",
		Short:   "Fetch held employees afresh, and let their losses pass",
		Example: "  dfoimport holds release 123456\n  dfoimport holds release --all --dry-run",
	}
	printer := a.runFlags(command, showEveryone)
	all := command.Flags().Bool("all", false, "release every hold")
	command.RunE = a.withService(needSources, func(ctx context.Context, args []string) (err error) {
		if *all == (len(args) > 0) {
			return usagef("name the employees (or - for standard input), or give --all")
		}
		var request ops.ReleaseRequest
		if !*all {
			if request.IDs, err = readIDs(args); err != nil {
				return err
			}
		}
		request.RunRequest = printer.start()
		return printer.finish(a.service.Release(ctx, a.actor, request))
	})
	return command
}
