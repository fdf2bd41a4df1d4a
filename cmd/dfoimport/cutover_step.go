package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

func (a *app) stepCommand(to ops.CutoverState, command *cobra.Command) *cobra.Command {
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	var request ops.StepRequest
	if to == ops.Enrolled {
		command.Flags().BoolVar(&request.Anyway, "anyway", false, "go ahead in spite of the known dangers; needs --why")
		command.Flags().BoolVar(&request.OwnImportStopped, "own-import-stopped", false,
			"state that Cerebrum's own DFØ import is stopped, though it has made changes in the last day")
	}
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
		request.Step = cerebrum.Step{To: to, Prefixes: prefixes, AfterDays: int(afterDays)}
		notices, err := a.service.StepNotices(ctx, a.actor, request.Step)
		if err != nil {
			return err
		}
		warn(notices...)
		if intent.DryRun {
			return a.previewStep(ctx, request.Step, *asJSON)
		}
		request.Intent = *intent
		request.PerSecond = float64(rate)
		request.Progress = progress("written:")
		return a.applyStep(ctx, request, *asJSON)
	})
	return command
}

func (a *app) applyStep(ctx context.Context, request ops.StepRequest, asJSON bool) error {
	result, err := a.service.ApplyStep(ctx, a.actor, request)
	if err != nil {
		return err
	}
	defer a.noteNextStep(ctx)
	defer note("The units are %s. Written: %s.", request.To, plan.DescribeTally(result.Tally))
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
	defer note("Dry run, so nothing was changed. It would write: %s.", plan.DescribeTally(preview.Tally))
	if asJSON {
		return printJSON(preview)
	}
	return printText(func(out io.Writer) {
		for _, person := range preview.People {
			writeLine(out, "%s %s: %s", person.ID, person.Name, describePreviewed(person))
			writeChanges(out, person.Changes)
		}
		writeOutlooks(out, preview.People)
		writeLeftovers(out, preview.Leftovers)
		writeDangers(out, preview.Dangers)
	})
}

var leftoverTable = table[cerebrum.Leftover]{
	header: []string{"PERSON", "NAME", "AFFILIATION", "STEDKODE", "WHY"},
	cells: func(l cerebrum.Leftover) []string {
		return []string{fmt.Sprint(l.Person), l.Name, l.Affiliation, string(l.Stedkode), l.Why}
	},
}

// writeLeftovers only counts those that need nobody.
func writeLeftovers(out io.Writer, leftovers []cerebrum.Leftover) {
	var needy []cerebrum.Leftover
	others := map[string]int{}
	for _, leftover := range leftovers {
		if leftover.NeedsAPerson {
			needy = append(needy, leftover)
		} else {
			others[leftover.Why]++
		}
	}
	leftoverTable.writeSection(out, fmt.Sprintf("Leftover SAP affiliations (%d)", len(needy)), needy)
	var rows [][]string
	for _, why := range slices.Sorted(maps.Keys(others)) {
		rows = append(rows, []string{fmt.Sprint(others[why]), why})
	}
	textRows.writeSection(out, "SAP affiliations that stay for now, and need nobody", rows)
}
