package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

func (a *app) syncCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sync",
		Short: "Reconcile all records with DFØ",
		Long: `Reconcile all records with DFØ's listings, and print what the events had missed.

Whoever a listing lacks, or would harm, is looked up singly first. If one kind of harm exceeds what the brake has
left for it, all of that kind is held. It can be interrupted and run again. The daemon runs it each night.
It also mends what has drifted in Cerebrum, for those who are enrolled.

If the listings fail, everyone who is stored is looked up singly. New hires cannot be seen that way, so the exit
status is then 3.`,
		Example: "  dfoimport sync --dry-run\n  dfoimport sync",
		Args:    cobra.NoArgs,
	}
	printer := a.runFlags(command, showChanged)
	acceptOrgreg := command.Flags().Bool("accept-orgreg", false,
		"take Orgreg's list even if it has lost over a tenth of its units")
	command.RunE = a.withService(needSources|needCerebrum, func(ctx context.Context, _ []string) error {
		note("Fetching the listings.")
		request := ops.SyncRequest{RunRequest: printer.start(), AcceptOrgreg: *acceptOrgreg}
		synced, err := a.service.Sync(ctx, a.actor, request)
		err = printer.finish(synced.Summary, err)
		if synced.LookedUp > 0 {
			note("Looked up %s singly.", words.Count(synced.LookedUp, "employee", "employees"))
		}
		warn(synced.Notices...)
		if err == nil && synced.ListingError != "" {
			return faultsf("could not see new hires, since the listings failed: %s", synced.ListingError)
		}
		return err
	})
	return command
}
