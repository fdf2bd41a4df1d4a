package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/worker"
)

func (a *app) remapCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remap",
		Short: "Map the stored source data again after a profile change",
		Long: `Map everyone's stored source data again with the present profile, with no call to DFØ.

Restart the daemon first: it reads the profile only at start, and would map people back.
If the losses exceed what the brake has left, all of them are held.`,
		Example: "  dfoimport remap --dry-run\n  dfoimport remap",
		Args:    cobra.NoArgs,
	}
	flags := addResultFlags(command)
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		summary, err := flags.print("remap", false, func(run worker.Run) (worker.Summary, error) {
			return (&worker.Worker{Store: a.store}).Remap(ctx, run)
		})
		warn(a.daemonWarnings(ctx)...)
		if summary.NeedSync > 0 {
			note("A new extra field is not in the stored data of %s. Run `dfoimport sync` to fetch it.", plural(summary.NeedSync, "employee", "employees"))
		}
		return err
	})
	return command
}
