package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
)

func (a *app) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "import [ID...]",
		Short:   "Fetch employees now, and print what changed",
		Long:    "Fetch employees from DFØ now, and print what changed. Without arguments the numbers are read from standard input.",
		Example: "  dfoimport import 123456 --dry-run\n  dfoimport import < numbers.txt",
	}
	flags := addResultFlags(command)
	command.RunE = a.withStore(needSources, func(ctx context.Context, args []string) error {
		ids, err := readIDs(args)
		if err != nil {
			return err
		}
		summary, err := flags.print("import", true, func(run worker.Run) (worker.Summary, error) {
			return a.worker().Import(ctx, run, ids, false)
		})
		if unknown := summary.Outcomes[store.Unknown]; err == nil && unknown > 0 {
			return fmt.Errorf("%s unknown to DFØ", plural(unknown, "number is", "numbers are"))
		}
		return err
	})
	return command
}
