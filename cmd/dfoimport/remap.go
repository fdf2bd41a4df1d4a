package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/internal/words"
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
	printer := a.runFlags(command, showChanged)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		summary, err := a.service.Remap(ctx, a.actor, printer.start())
		if err := printer.finish(summary, err); err != nil {
			return err
		}
		a.warnOfDaemons(ctx)
		if summary.NeedSync > 0 {
			note("A new extra field is not in the stored data of %s. Run `dfoimport sync` to fetch it.",
				words.Count(summary.NeedSync, "employee", "employees"))
		}
		return nil
	})
	return command
}
