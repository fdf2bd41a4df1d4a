package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

func (a *app) forgetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "forget ID --why REASON",
		Short: "Erase someone who has left from every table",
		Long: `Erase an employee from every table of ours, and say what is kept elsewhere. It cannot be undone.

It is refused while DFØ still knows them, and while a write, a hold or a case is open.`,
		Example: "  dfoimport forget 123456 --why 'Asked to be erased' --dry-run",
		Args:    cobra.ExactArgs(1),
	}
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(needSources|needCerebrum, func(ctx context.Context, args []string) error {
		ids, err := parseAll(args, intermediate.ParseID)
		if err != nil {
			return err
		}
		forgotten, err := a.service.Forget(ctx, a.actor, *intent, ids[0])
		if err != nil {
			return err
		}
		defer noteDryRun(intent.DryRun)
		if *asJSON {
			return printJSON(forgotten)
		}
		return printText(func(out io.Writer) { writeForgotten(out, ids[0], forgotten) })
	})
	return command
}

func writeForgotten(out io.Writer, id intermediate.ID, forgotten *ops.Forgotten) {
	var rows [][]string
	for _, table := range slices.Sorted(maps.Keys(forgotten.Rows)) {
		rows = append(rows, []string{table, fmt.Sprint(forgotten.Rows[table])})
	}
	fmt.Fprintf(out, "Rows about employee %s\n", id)
	textRows.write(out, "  ", rows)
	fmt.Fprintln(out, "\nWhat remains")
	for _, remains := range forgotten.Remains {
		writeLine(out, "  %s", remains)
	}
	if forgotten.Cerebrum != nil {
		writeCerebrumPerson(out, forgotten.Cerebrum)
	}
}
