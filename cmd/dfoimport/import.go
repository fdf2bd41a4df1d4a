package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

func (a *app) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import [ID...]",
		Short: "Fetch employees now, and print what changed",
		Long: `Fetch employees from DFØ now, and print what changed.
Without arguments the numbers are read from standard input.`,
		Example: "  dfoimport import 123456 --dry-run\n  dfoimport import < numbers.txt",
	}
	printer := a.runFlags(command, showEveryone)
	command.RunE = a.withService(needSources, func(ctx context.Context, args []string) error {
		ids, err := readIDs(args)
		if err != nil {
			return err
		}
		summary, err := a.service.Import(ctx, a.actor, ops.ImportRequest{RunRequest: printer.start(), IDs: ids})
		if err := printer.finish(summary, err); err != nil {
			return err
		}
		if unknown := summary.Outcomes[importer.Unknown]; unknown > 0 {
			return fmt.Errorf("%s unknown to DFØ", words.Count(unknown, "number is", "numbers are"))
		}
		return nil
	})
	return command
}
