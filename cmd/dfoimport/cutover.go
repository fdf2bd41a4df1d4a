package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

func (a *app) cutoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cutover",
		Short: "Move units into Cerebrum, and back",
		Long: `Move units into Cerebrum, and back. By itself it lists how far each unit has come.

cerebrum.write in the configuration permits units. Then: plan, apply, stop the legacy import for them, retire.
A unit is a stedkode prefix, such as 15 for a faculty.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		units, err := a.store.CutoverUnits(ctx)
		if err != nil {
			return err
		}
		note("cerebrum.write is %s.", a.config.Cerebrum.Write)
		return printList(*asJSON, units, "No unit has been enrolled by `cutover apply`.", "UNIT\tSTATE", func(unit store.CutoverUnit) []string {
			return []string{cmp.Or(unit.Prefix, "all"), string(unit.State)}
		})
	})

	apply := a.stepCommand(store.Enrolled, &cobra.Command{
		Use: "apply [PREFIX...]", Short: "Enrol units, and write their people",
		Long: `Enrol units, by default all that cerebrum.write permits, and return when their people are written.
From then on the daemon maintains them. It can be interrupted and run again.

Stop Cerebrum's own DFØ import first: the two would overwrite each other.`,
		Example: "  dfoimport cutover apply 15 --dry-run\n  dfoimport cutover apply 15 --rate 20",
	})
	retire := a.stepCommand(store.Retired, &cobra.Command{
		Use: "retire [PREFIX...]", Short: "End the SAP affiliations that ours have replaced",
		Long: `End each SAP affiliation that one of ours replaces, in the units named or all that cerebrum.write permits.
Every other one is listed as a leftover, with a case. From then on a leaver's SAP employments there end with ours.

Stop the legacy import for these units first, or it brings the affiliations back.`,
		Example: "  dfoimport cutover retire 15 --dry-run\n  dfoimport cutover retire 15",
	})
	undo := a.stepCommand(store.Undone, &cobra.Command{
		Use: "undo [PREFIX...]", Short: "Give units back to the legacy import",
		Long: `Un-enrol the units named, or all that are enrolled. End our affiliations there, restore each value that is still the
one that we wrote, and revive the retired SAP affiliations of those who have not left. No person is deleted.`,
		Example: "  dfoimport cutover undo 15 --dry-run\n  dfoimport cutover undo 15",
	})
	command.AddCommand(a.planCommand(), apply, retire, undo)
	return command
}

func (a *app) cerebrumWriter() (*cerebrum.Writer, error) {
	if a.config.Cerebrum.Database == "" {
		return nil, usagef("the configuration has no cerebrum.database")
	}
	return cerebrum.NewWriter(a.config.Cerebrum, a.store)
}

// withStep makes a command's body that runs with a writer, and the step for the units in the arguments.
func (a *app) withStep(to store.CutoverState, body func(context.Context, *cerebrum.Writer, cerebrum.Step) error) func(*cobra.Command, []string) error {
	return a.withStore(needCerebrum, func(ctx context.Context, args []string) error {
		prefixes, err := parseAll(args, intermediate.ParsePrefix)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			if prefixes, err = a.defaultUnits(ctx, to); err != nil {
				return err
			}
		}
		writer, err := a.cerebrumWriter()
		if err != nil {
			return err
		}
		defer writer.Close()
		if to == store.Enrolled {
			checked, _ := writer.Check(ctx, nil)
			warn(checked.Warnings...)
		}
		if err = body(ctx, writer, cerebrum.Step{To: to, Prefixes: prefixes}); errors.Is(err, cerebrum.ErrRefused) {
			return usageError(err)
		}
		return err
	})
}

func (a *app) defaultUnits(ctx context.Context, to store.CutoverState) ([]string, error) {
	prefixes := slices.Clone(a.config.Cerebrum.Write)
	if to != store.Undone {
		return prefixes, nil
	}
	units, err := a.store.CutoverUnits(ctx)
	for _, unit := range units {
		prefixes = append(prefixes, unit.Prefix)
	}
	return prefixes, err
}

func (a *app) stepCommand(to store.CutoverState, command *cobra.Command) *cobra.Command {
	asJSON, dryRun := jsonFlag(command), dryRunFlag(command)
	rate := parsed(command, "rate", "write at most `N` people a second, for the sake of Cerebrum's subscribers", parseCount)
	var afterDays uint16
	if to == store.Retired {
		command.Flags().Uint16Var(&afterDays, "after-days", 14, "only for people whom we have maintained for `N` days")
	}
	command.RunE = a.withStep(to, func(ctx context.Context, writer *cerebrum.Writer, step cerebrum.Step) error {
		if step.AfterDays = int(afterDays); *dryRun {
			return dryRunStep(ctx, writer, step, *asJSON)
		}
		if err := writer.Allow(ctx, step); err != nil {
			return err
		}
		warn(a.daemonWarnings(ctx)...)
		if to == store.Enrolled {
			a.warnOfKnownFaults(ctx, step.Prefixes)
		}
		result, err := writer.Take(ctx, step, float64(*rate), progress("written:"))
		if err != nil {
			return err
		}
		note("The units are %s. Went through %s.", to, plural(result.People, "person", "people"))
		if *asJSON {
			return printJSON(result)
		}
		if len(result.Cases) > 0 {
			note("These need a person:\n")
			err = printCases(result.Cases, false, false)
		}
		return cmp.Or(err, toStdout(func(out io.Writer) error {
			writeLeftovers(out, result.Leftovers)
			return nil
		}))
	})
	return command
}

func (a *app) warnOfKnownFaults(ctx context.Context, prefixes []string) {
	for _, prefix := range prefixes {
		if last, _ := a.store.LastComparison(ctx, prefix); len(last.Faults) > 0 {
			warn(fmt.Sprintf("The last comparison found %s in %s. `dfoimport cutover plan` lists them.", plural(len(last.Faults), "fault", "faults"), cmp.Or(prefix, "all units")))
		}
	}
}

func dryRunStep(ctx context.Context, writer *cerebrum.Writer, step cerebrum.Step, asJSON bool) error {
	// The values may be seen before any write is permitted.
	if err := writer.Allow(ctx, step); err != nil && (step.To != store.Enrolled || len(step.Prefixes) == 0) {
		return err
	}
	preview, err := writer.Preview(ctx, step, true)
	if err != nil {
		return err
	}
	defer note("Dry run, so nothing was changed: %s.", describeOutcomes(preview.Outcomes))
	if asJSON {
		return printJSON(preview)
	}
	return toStdout(func(out io.Writer) error {
		for _, person := range preview.People {
			fmt.Fprintf(out, "%s %s: %s\n", person.ID, person.Name, previewCells(person)[2])
			writeChanges(out, person.Changes)
		}
		writeLeftovers(out, preview.Leftovers)
		return nil
	})
}

func writeLeftovers(out io.Writer, leftovers []cerebrum.Leftover) {
	writeSection(out, fmt.Sprintf("Leftover SAP affiliations (%d)", len(leftovers)), "PERSON\tNAME\tAFFILIATION\tSTEDKODE\tWHY", leftovers, func(l cerebrum.Leftover) []string {
		return []string{fmt.Sprint(l.Person), l.Name, l.Affiliation, string(l.Stedkode), l.Why}
	})
}
