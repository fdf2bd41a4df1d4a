package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/explain"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const (
	explainedInFull = 3
	listedMatches   = 50
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain WHO",
		Short: "Say why a person is as they are, and whose move it is",
		Long: `Say why a person is as they are, and whose move it is.
WHO is an employee number, a national id, a passport number, or parts of a name.`,
		Example: "  dfoimport explain 123456\n  dfoimport explain tuva eksempel\n  dfoimport explain 123456 --date 2027-08-01",
		Args:    needsArgument("say whom to explain: an employee number, a national id, a passport or a name"),
	}
	date, asJSON, showIDs := dateFlag(command), jsonFlag(command), showIDsFlag(command)
	command.RunE = a.withStore(0, func(ctx context.Context, args []string) error {
		day, err := a.dayOrToday(ctx, *date)
		if err != nil {
			return err
		}
		ids, err := a.findPeople(ctx, strings.Join(args, " "))
		if err != nil {
			return err
		}
		if len(ids) > explainedInFull {
			return a.listMatches(ctx, ids, day, *asJSON)
		}
		explanations := make([]*explain.Explanation, len(ids))
		for i, id := range ids {
			if explanations[i], err = explain.Employee(ctx, a.store, id, day); err != nil {
				return err
			}
			if !*showIDs {
				explanations[i].Mask()
			}
		}
		if *asJSON {
			return printJSON(explanations)
		}
		return toStdout(func(out io.Writer) error {
			for i, explanation := range explanations {
				if i > 0 {
					fmt.Fprintf(out, "\n%s\n\n", strings.Repeat("-", 80))
				}
				writeExplanation(out, explanation)
			}
			return nil
		})
	})
	return command
}

func (a *app) findPeople(ctx context.Context, who string) ([]intermediate.ID, error) {
	if strings.Trim(who, " ,") == "" {
		return nil, usagef("say whom to explain")
	}
	id, notANumber := intermediate.ParseID(who)
	if notANumber == nil {
		if stored, err := a.store.People(ctx, []intermediate.ID{id}); err != nil || len(stored) > 0 {
			return []intermediate.ID{id}, err
		}
	}
	ids, err := a.store.Find(ctx, who, listedMatches+1)
	switch {
	case err != nil || len(ids) > 0:
		return ids, err
	case notANumber == nil:
		return []intermediate.ID{id}, nil
	}
	return nil, errors.New("no record has that national id, passport or name. With the employee number, explain can say why there is none")
}

func (a *app) listMatches(ctx context.Context, ids []intermediate.ID, day calendar.Date, asJSON bool) error {
	type match struct {
		ID        intermediate.ID `json:"id"`
		Name      string          `json:"name"`
		BirthDate calendar.Date   `json:"birth_date"`
		Active    bool            `json:"active"`
	}
	people, err := a.store.People(ctx, ids[:min(len(ids), listedMatches)])
	if err != nil {
		return err
	}
	matches := make([]match, len(people))
	for i, person := range people {
		matches[i] = match{person.ID, person.Name(), person.BirthDate, person.On(day).Active}
	}
	err = printList(asJSON, matches, "", "ID\tNAME\tBORN\tACTIVE", func(m match) []string {
		return []string{m.ID.String(), m.Name, m.BirthDate.String(), yesNo(m.Active)}
	})
	count := fmt.Sprint(len(ids))
	if len(ids) > listedMatches {
		count = fmt.Sprint("over ", listedMatches)
	}
	return cmp.Or(err, usagef("%s people match; give the employee number, or more of the name", count))
}

func yesNo(value bool) string {
	if value {
		return "yes"
	}
	return "no"
}

func writeSection[T any](out io.Writer, title, header string, rows []T, cells func(T) []string) {
	if len(rows) > 0 {
		fmt.Fprintf(out, "\n%s\n", title)
		_ = writeTable(out, "  ", header, rows, cells) // toStdout reports a failed write.
	}
}

func writeExplanation(out io.Writer, e *explain.Explanation) {
	name := ""
	if e.Record != nil {
		name = " " + e.Record.Name()
	}
	fmt.Fprintf(out, "%s%s: %s\n", e.ID, name, intermediate.Printable(e.Verdict))
	for _, finding := range e.Findings[1:] {
		fmt.Fprintf(out, "  %s\n", intermediate.Printable(finding.Text))
	}
	fmt.Fprintf(out, "Whose move: %s\n", e.Whose)

	if r := e.Record; r != nil {
		writeSection(out, "Positions in DFØ, fetched "+calendar.Clock(e.FetchedAt), "POSITION\tKIND\tPERIOD\tCODE\tUNIT\tRULE\tGIVES", e.Positions,
			func(p explain.Position) []string {
				return []string{p.Position.String(), p.Kind, intermediate.Period(p.Start, p.End), cmp.Or(p.Code, "-"), cmp.Or(p.OrgUnit.String(), "-"), p.Rule, p.Gives}
			})
		writeSection(out, "Affiliations on "+e.Date.String(), "AFFILIATION\tPOSITION\tWITH GRACE\tACTIVE\tNOTE", r.Affiliations, affiliationCells)
		writeSection(out, "Person", "", [][]string{
			{"Born", cmp.Or(r.BirthDate.String(), "-")},
			{"National id", cmp.Or(r.IDs.NationalID, "-")},
			{"Passport", cmp.Or(r.IDs.Passport, "-")},
			{"Reserved", yesNo(r.Reserved)},
		}, func(row []string) []string { return row })
		writeSection(out, "Problems", "", r.Problems, func(p intermediate.Problem) []string { return []string{string(p.Code), p.Detail} })
	}
	writeSection(out, "Next wake-ups", "", e.WakeUps, func(w store.WakeUp) []string { return []string{calendar.Clock(w.DueAt)} })
	writeSection(out, "Last messages", entryHeader, e.Messages, entryCells)
	if len(e.Versions) > 0 {
		fmt.Fprintln(out, "\nLast changes")
	}
	for _, version := range e.Versions {
		fmt.Fprintf(out, "  %s  %s\n", calendar.Clock(version.At), intermediate.Printable(version.Cause))
		writeChanges(out, version.Changes)
	}
}

func affiliationCells(a intermediate.Affiliation) []string {
	var remark string
	switch {
	case a.Held:
		remark = "held by the brake"
	case a.Kept:
		remark = "kept through a gap in the data"
	case a.Main:
		remark = "main"
	}
	return []string{a.String(), a.Position.String(), intermediate.Period(a.ActiveFrom, a.ActiveThrough), yesNo(a.Active), remark}
}
