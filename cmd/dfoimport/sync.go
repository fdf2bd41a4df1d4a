package main

import (
	"context"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/worker"
)

func (a *app) syncCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sync",
		Short: "Reconcile all records with DFØ",
		Long: `Reconcile all records with DFØ's listings, and print what the events had missed.

Whoever a listing lacks is looked up singly before anything is removed. If the losses exceed what the
brake has left, all of them are held. It can be interrupted and run again. The daemon runs it each night.
It also mends what has drifted in Cerebrum, for those who are enrolled.`,
		Example: "  dfoimport sync --dry-run\n  dfoimport sync",
		Args:    cobra.NoArgs,
	}
	flags := addResultFlags(command)
	acceptOrgreg := command.Flags().Bool("accept-orgreg", false, "take Orgreg's list even if it has lost over a tenth of its units")
	command.RunE = a.withStore(needSources|needCerebrum, func(ctx context.Context, _ []string) error {
		spareMemory()
		summary, err := flags.print("sync", false, func(run worker.Run) (worker.Summary, error) {
			note("Fetching the listings.")
			return a.worker().Sync(ctx, run, *acceptOrgreg)
		})
		if summary.LookedUp > 0 {
			note("The listings lacked all or part of %s, looked up singly.", plural(summary.LookedUp, "employee", "employees"))
		}
		if err == nil && !*flags.dryRun && !a.config.Cerebrum.Write.IsNone() {
			if err := a.drainToCerebrum(ctx); err != nil {
				note("The records are stored, and the daemon will write them when it can: %v", err)
			}
		}
		return err
	})
	return command
}

func (a *app) drainToCerebrum(ctx context.Context) error {
	writer, err := a.cerebrumWriter()
	if err != nil {
		return err
	}
	defer writer.Close()
	note("Going through those who are enrolled in Cerebrum.")
	return writer.Drain(ctx)
}
