package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
)

func (a *app) casesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cases [CASE]",
		Short: "List what needs a person, worst first",
		Long: `List what needs a person: grouped by cause, worst first, with the people affected and the remedy.
Name a case to see everyone in it. A case closes by itself when its cause is gone.`,
		Example: `  dfoimport cases
  dfoimport cases unknown-unit:10000077
  dfoimport cases --cause cerebrum-mail-address --unit 15 --csv > ours.csv
  dfoimport cases take unknown-unit:10000077`,
		Args: cobra.MaximumNArgs(1),
	}
	var filter ops.CaseFilter
	caseFlags(command, &filter)
	asJSON, asCSV := listFormatFlags(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) error {
		filter.Names = args
		cases, err := a.service.Cases(ctx, a.actor, filter)
		switch {
		case err != nil:
			return err
		case *asCSV:
			return toStdout(func(out io.Writer) error { return ops.WriteCaseList(out, cases) })
		case *asJSON:
			return printJSON(cases)
		case len(cases) == 0:
			note("No such case is open.")
			return nil
		case len(args) > 0:
			return printText(func(out io.Writer) { writeCases(out, cases, everyone) })
		}
		return printText(func(out io.Writer) { writeCases(out, cases, aFew) })
	})

	takenBy := func(open ops.OpenCase) string { return "taken by " + cmp.Or(open.Owner, "nobody") }
	closed := func(ops.OpenCase) string { return "closed" }
	command.AddCommand(
		a.caseCommand("take", "Put your name on cases, so that colleagues see it", (*ops.Service).TakeCases, takenBy),
		a.caseCommand("leave", "Take the name off cases", (*ops.Service).LeaveCases, takenBy),
		a.caseCommand("close", "Close cases whose end dfoimport cannot see", (*ops.Service).CloseCases, closed),
		a.answerCommand(), a.answersCommand(), a.withdrawCommand(),
	)
	return command
}

func caseFlags(command *cobra.Command, filter *ops.CaseFilter) {
	repeatedVar(command, &filter.Causes, "cause", "only this `CAUSE`: what comes before the colon in a case's name",
		oneOf(ops.Causes()...))
	unitFlag(command, &filter.Units)
}

type caseOperation func(*ops.Service, context.Context, ops.Actor, ops.CaseRequest) ([]ops.OpenCase, error)

func (a *app) caseCommand(name, help string, operate caseOperation, result func(ops.OpenCase) string) *cobra.Command {
	command := &cobra.Command{
		Use:   name + " [CASE...]",
		Short: help,
		Long:  help + ". Name them as `dfoimport cases` shows them, or select them with the flags.",
	}
	var filter ops.CaseFilter
	caseFlags(command, &filter)
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) error {
		filter.Names = args
		cases, err := operate(a.service, ctx, a.actor, ops.CaseRequest{Intent: *intent, Filter: filter})
		if err != nil {
			return err
		}
		noteDryRun(intent.DryRun)
		results := table[ops.OpenCase]{cells: func(open ops.OpenCase) []string { return []string{open.Name, result(open)} }}
		return results.print(cases, *asJSON)
	})
	return command
}

// How many of the people in each case are shown.
const (
	aFew     = 5
	everyone = 1 << 30
)

func writeCases(out io.Writer, cases []ops.OpenCase, shown int) {
	for i, open := range cases {
		if i > 0 && open.Cause != cases[i-1].Cause {
			fmt.Fprintln(out)
		}
		if i == 0 || open.Cause != cases[i-1].Cause {
			fmt.Fprintln(out, open.Meaning)
			writeLine(out, "Whose move: %s. %s", open.Whose, advise(open.Remedy, open.Action))
		}
		fmt.Fprintln(out)
		writeLine(out, "  %s: %d affected since %s, taken by %s",
			open.Name, len(open.Affected), calendar.Clock(open.OpenedAt), cmp.Or(open.Owner, "nobody"))
		affectedTable.write(out, "    ", open.Affected[:min(shown, len(open.Affected))])
		if more := len(open.Affected) - shown; more > 0 {
			fmt.Fprintf(out, "    and %d more\n", more)
		}
	}
}

var affectedTable = table[ops.Affected]{cells: func(person ops.Affected) []string {
	switch {
	case person.ID == 0:
		return []string{person.Detail}
	case person.Active:
		return []string{person.ID.String(), person.Name, "active", person.Detail}
	}
	return []string{person.ID.String(), person.Name, "NOT ACTIVE", person.Detail}
}}
