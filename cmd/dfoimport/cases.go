package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) casesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cases [CASE]",
		Short: "List what needs a person, worst first",
		Long: `List what needs a person: grouped by cause, worst first, with the people affected and the remedy.
Name a case to see everyone in it. A case closes by itself when its cause is gone.`,
		Example: "  dfoimport cases\n  dfoimport cases unknown-unit:10000077\n  dfoimport cases take unknown-unit:10000077",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, args []string) error {
		cases, err := a.findCases(ctx, args)
		if err != nil {
			return err
		}
		return printCases(cases, *asJSON, len(args) > 0)
	})
	command.AddCommand(
		a.caseAction("take", "Put your name on cases, so that colleagues see it", func(open *store.OpenCase, operator string) error {
			open.Owner = operator
			return nil
		}, (*store.Store).SetOwner),
		a.caseAction("leave", "Take the name off cases", func(open *store.OpenCase, _ string) error {
			open.Owner = ""
			return nil
		}, (*store.Store).SetOwner),
		a.caseAction("close", "Close cases about mail addresses, whose end dfoimport cannot see", func(open *store.OpenCase, _ string) error {
			if open.Cause != hrimport.MailAddress && open.Cause != hrimport.UnreadableRecord {
				return usagef("%s closes by itself when its cause is gone. %s", open.Name, open.Remedy)
			}
			return nil
		}, (*store.Store).CloseCase),
		a.answerCommand(), a.answersCommand(), a.withdrawCommand(),
	)
	return command
}

func (a *app) caseAction(name, help string, prepare func(*store.OpenCase, string) error,
	save func(*store.Store, context.Context, store.OpenCase) error,
) *cobra.Command {
	command := &cobra.Command{Use: name + " CASE...", Short: help, Args: needsArgument("name a case, as `dfoimport cases` shows it")}
	asJSON, dryRun, operator := jsonFlag(command), dryRunFlag(command), operatorFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, args []string) error {
		cases, err := a.findCases(ctx, args)
		for i := 0; i < len(cases) && err == nil; i++ {
			err = prepare(&cases[i], operator())
		}
		for i := 0; i < len(cases) && err == nil && !*dryRun; i++ {
			err = save(a.store, ctx, cases[i])
		}
		if err != nil {
			return err
		}
		noteDryRun(*dryRun)
		return printList(*asJSON, cases, "", "", func(open store.OpenCase) []string {
			if name == "close" {
				return []string{open.Name, "closed"}
			}
			return []string{open.Name, "taken by " + cmp.Or(open.Owner, "nobody")}
		})
	})
	return command
}

// findCases returns the named cases, or with no names all.
func (a *app) findCases(ctx context.Context, names []string) ([]store.OpenCase, error) {
	cases, err := a.store.Cases(ctx, 0)
	if err != nil || len(names) == 0 {
		return cases, err
	}
	var found []store.OpenCase
	for _, name := range names {
		i := slices.IndexFunc(cases, func(open store.OpenCase) bool { return open.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no open case %q; `dfoimport cases` lists them", name)
		}
		found = append(found, cases[i])
	}
	return found, nil
}

func printCases(cases []store.OpenCase, asJSON, everyone bool) error {
	const sample = 5
	if asJSON || len(cases) == 0 {
		return printList(asJSON, cases, "No case is open.", "", nil)
	}
	return toStdout(func(out io.Writer) error {
		for i, open := range cases {
			if i == 0 || open.Cause != cases[i-1].Cause {
				if i > 0 {
					fmt.Fprintln(out)
				}
				fmt.Fprintf(out, "%s\nWhose move: %s. %s\n", open.Meaning, open.Whose, open.Remedy)
			}
			fmt.Fprintf(out, "\n  %s: %d affected since %s, taken by %s\n",
				intermediate.Printable(open.Name), len(open.Affected), calendar.Clock(open.OpenedAt), intermediate.Printable(cmp.Or(open.Owner, "nobody")))
			shown := open.Affected
			if !everyone {
				shown = shown[:min(sample, len(shown))]
			}
			if err := writeTable(out, "    ", "", shown, affectedCells); err != nil {
				return err
			}
			if more := len(open.Affected) - len(shown); more > 0 {
				fmt.Fprintf(out, "    and %d more\n", more)
			}
		}
		return nil
	})
}

func affectedCells(person store.Affected) []string {
	switch {
	case person.ID == 0:
		return []string{person.Detail}
	case person.Active:
		return []string{person.ID.String(), person.Name, "active", person.Detail}
	}
	return []string{person.ID.String(), person.Name, "NOT ACTIVE", person.Detail}
}
