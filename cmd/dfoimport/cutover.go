package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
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
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		units, err := a.service.CutoverUnits(ctx, a.actor)
		if err != nil {
			return err
		}
		note("cerebrum.write is %s.", a.config.Cerebrum.Write)
		return unitTable.print(units, *asJSON)
	})

	apply := a.stepCommand(ops.Enrolled, &cobra.Command{
		Use:   "apply [PREFIX...]",
		Short: "Enrol units, and write their people",
		Long: `Enrol units, by default all that cerebrum.write permits, and return when their people are written.
From then on the daemon maintains them. It can be interrupted and run again.

Stop Cerebrum's own DFØ import first: the two would overwrite each other.`,
		Example: "  dfoimport cutover apply 15 --dry-run\n  dfoimport cutover apply 15 --rate 20",
	})
	retire := a.stepCommand(ops.Retired, &cobra.Command{
		Use:   "retire [PREFIX...]",
		Short: "End the SAP affiliations that ours have replaced",
		Long: `End each SAP affiliation that one of ours replaces, in the units named or all that cerebrum.write permits.
Every other one is listed as a leftover, with a case. From then on a leaver's SAP employments there end with ours.

Stop the legacy import for these units first, or it brings the affiliations back.`,
		Example: "  dfoimport cutover retire 15 --dry-run\n  dfoimport cutover retire 15",
	})
	undo := a.stepCommand(ops.Undone, &cobra.Command{
		Use:   "undo [PREFIX...]",
		Short: "Give units back to the legacy import",
		Long: `Un-enrol the units named, or all that are enrolled. End our affiliations there, restore each value that is still the
one that we wrote, and revive the retired SAP affiliations of those who have not left. No person is deleted.`,
		Example: "  dfoimport cutover undo 15 --dry-run\n  dfoimport cutover undo 15",
	})
	command.AddCommand(a.planCommand(), apply, retire, undo)
	return command
}

var unitTable = table[ops.CutoverUnit]{
	header: []string{"UNIT", "STATE"},
	ifNone: "No unit has been enrolled by `cutover apply`.",
	cells:  func(unit ops.CutoverUnit) []string { return []string{cmp.Or(unit.Prefix, "all"), string(unit.State)} },
}

func (a *app) stepCommand(to ops.CutoverState, command *cobra.Command) *cobra.Command {
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	var rate int
	parsedVar(command, &rate, "rate", "write at most `N` people a second, to spare Cerebrum's subscribers", parseCount)
	var afterDays uint16
	if to == ops.Retired {
		command.Flags().Uint16Var(&afterDays, "after-days", 14, "only for people whom we have maintained for `N` days")
	}
	// Enrolling and retiring may have to fetch someone afresh. Going back must work whatever else does not.
	need := needCerebrum | needSources
	if to == ops.Undone {
		need = needCerebrum
	}
	command.RunE = a.withService(need, func(ctx context.Context, args []string) error {
		prefixes, err := parseAll(args, intermediate.ParsePrefix)
		if err != nil {
			return err
		}
		step := cerebrum.Step{To: to, Prefixes: prefixes, AfterDays: int(afterDays)}
		if intent.DryRun {
			return a.previewStep(ctx, step, *asJSON)
		}
		request := ops.StepRequest{Intent: *intent, Step: step, PerSecond: float64(rate), Progress: progress("written:")}
		return a.applyStep(ctx, request, *asJSON)
	})
	return command
}

func (a *app) applyStep(ctx context.Context, request ops.StepRequest, asJSON bool) error {
	notices, err := a.service.StepNotices(ctx, a.actor, request.Step)
	if err != nil {
		return err
	}
	warn(notices...)
	result, err := a.service.ApplyStep(ctx, a.actor, request)
	if err != nil {
		return err
	}
	note("The units are %s. Went through %s.", request.To, words.People(result.People))
	if asJSON {
		return printJSON(result)
	}
	if len(result.Cases) > 0 {
		note("These need a person:\n")
	}
	return printText(func(out io.Writer) {
		writeCases(out, result.Cases, aFew)
		writeLeftovers(out, result.Leftovers)
	})
}

func (a *app) previewStep(ctx context.Context, step cerebrum.Step, asJSON bool) error {
	preview, err := a.service.PreviewStep(ctx, a.actor, step)
	if err != nil {
		return err
	}
	defer note("Dry run, so nothing was changed: %s.", describeOutcomes(preview.Outcomes))
	if asJSON {
		return printJSON(preview)
	}
	return printText(func(out io.Writer) {
		for _, person := range preview.People {
			writeLine(out, "%s %s: %s", person.ID, person.Name, describePreviewed(person))
			writeChanges(out, person.Changes)
		}
		writeLeftovers(out, preview.Leftovers)
	})
}

var leftoverTable = table[cerebrum.Leftover]{
	header: []string{"PERSON", "NAME", "AFFILIATION", "STEDKODE", "WHY"},
	cells: func(l cerebrum.Leftover) []string {
		return []string{fmt.Sprint(l.Person), l.Name, l.Affiliation, string(l.Stedkode), l.Why}
	},
}

func writeLeftovers(out io.Writer, leftovers []cerebrum.Leftover) {
	leftoverTable.writeSection(out, fmt.Sprintf("Leftover SAP affiliations (%d)", len(leftovers)), leftovers)
}
