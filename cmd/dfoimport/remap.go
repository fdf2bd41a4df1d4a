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

It is refused while a daemon has another profile, since that would map people back. So restart every copy first.
If one kind of harm exceeds what the brake has left for it, all of that kind is held.`,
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
