package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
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
WHO is an employee number, a national id, a passport number, an account, an extra field, or parts of a name.
A past date is answered from the version of that day.`,
		Example: `  dfoimport explain 123456
  dfoimport explain tuva eksempel
  dfoimport explain 123456 --date 2027-08-01`,
		Args: needsArgument("say whom to explain: an employee number, a national id, a passport, an account or a name"),
	}
	var request ops.ExplainRequest
	dateFlag(command, &request.Day)
	showIDsFlag(command, &request.ShowIDs)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(wantCerebrum, func(ctx context.Context, args []string) error {
		matches, err := a.findAtMost(ctx, explainedInFull, args, *asJSON)
		if err != nil {
			return err
		}
		explanations := make([]*ops.Explanation, len(matches))
		for i, match := range matches {
			request.ID = match.ID
			if explanations[i], err = a.service.Explain(ctx, a.actor, request); err != nil {
				return err
			}
		}
		return printExplanations(explanations, *asJSON)
	})
	return command
}

// findAtMost lists the matches, and fails, if there are too many.
func (a *app) findAtMost(ctx context.Context, wanted int, who []string, asJSON bool) ([]ops.Match, error) {
	found, err := a.service.Find(ctx, a.actor, ops.FindRequest{Text: strings.Join(who, " "), Limit: listedMatches})
	if err != nil || len(found.Rows) <= wanted {
		return found.Rows, err
	}
	if err := matchTable.print(found.Rows, asJSON); err != nil {
		return nil, err
	}
	count := fmt.Sprint(len(found.Rows))
	if found.HasMore {
		count = "over " + count
	}
	return nil, usagef("%s people match; give the employee number, or more of the name", count)
}

var matchTable = table[ops.Match]{
	header: []string{"ID", "NAME", "BORN", "ACTIVE"},
	cells: func(m ops.Match) []string {
		return []string{m.ID.String(), m.Name, m.BirthDate.String(), words.YesNo(m.Active)}
	},
}

func printExplanations(explanations []*ops.Explanation, asJSON bool) error {
	for _, e := range explanations {
		for i, finding := range e.Findings {
			e.Findings[i].Text = advise(finding.Text, finding.Action)
		}
		e.Verdict = e.Findings[0].Text
	}
	if asJSON {
		return printJSON(explanations)
	}
	return printText(func(out io.Writer) {
		for i, explanation := range explanations {
			if i > 0 {
				fmt.Fprintf(out, "\n%s\n\n", strings.Repeat("-", 80))
			}
			writeExplanation(out, explanation)
		}
	})
}

func writeExplanation(out io.Writer, e *ops.Explanation) {
	who := e.ID.String()
	if e.Record != nil {
		who += " " + e.Record.Name()
	}
	writeLine(out, "%s: %s", who, e.Verdict)
	for _, finding := range e.Findings[1:] {
		writeLine(out, "  %s", finding.Text)
	}
	writeLine(out, "Whose move: %s", e.Whose)

	if e.Record != nil {
		positionTable.writeSection(out, "Positions in DFØ, fetched "+calendar.Clock(e.FetchedAt), e.Positions)
		writeRecordSections(out, e.Record)
	}
	if e.InCerebrum != nil {
		writeCerebrumPerson(out, e.InCerebrum)
	}
	overrideTable.writeSection(out, "What only bofh can do", e.Overrides)
	wakeUpTable.writeSection(out, "Next wake-ups", e.WakeUps)
	messageTable.writeSection(out, "Last messages", e.Messages)
	if len(e.Versions) > 0 {
		fmt.Fprintln(out, "\nLast changes")
	}
	writeVersions(out, e.Versions)
	if e.HasMoreVersions {
		fmt.Fprintf(out, "  There are more: run `dfoimport history %s`.\n", e.ID)
	}
}

func writeRecordSections(out io.Writer, record *intermediate.Record) {
	affiliationTable.writeSection(out, "Affiliations on "+record.Date.String(), record.Affiliations)
	textRows.writeSection(out, "Person", [][]string{
		{"Born", orDash(record.BirthDate.String())},
		{"National id", orDash(record.IDs.NationalID)},
		{"Passport", orDash(record.IDs.Passport)},
		{"Title", orDash(record.Titles.Work.String())},
		{"Reserved", words.YesNo(record.Reserved)},
	})
	problemTable.writeSection(out, "Problems", record.Problems)
}

func writeCerebrumPerson(out io.Writer, person *ops.CerebrumPerson) {
	name := orDash(person.Name)
	if person.NameSource != "" {
		name += ", from " + person.NameSource
	}
	rows := [][]string{{"Name on display", name}}
	for _, a := range person.Affiliations {
		state := "live"
		if !a.Live {
			state = "ended " + a.Ended.String()
		}
		rows = append(rows, []string{"Affiliation", fmt.Sprintf("%s from %s, %s", a, a.Source, state)})
	}
	for _, account := range person.Accounts {
		if account.Expired {
			account.Name += ", expired"
		}
		rows = append(rows, []string{"Account", account.Name})
	}
	for _, group := range person.Groups {
		rows = append(rows, []string{"Group", group})
	}
	textRows.writeSection(out, fmt.Sprintf("In Cerebrum, as person %d", person.ID), rows)
}

var overrideTable = table[ops.Override]{cells: func(o ops.Override) []string { return []string{o.To, o.Bofh} }}

var positionTable = table[ops.Position]{
	header: []string{"POSITION", "KIND", "PERIOD", "CODE", "UNIT", "RULE", "GIVES"},
	cells: func(p ops.Position) []string {
		period := intermediate.Period(p.Start, p.End)
		return []string{p.Position.String(), p.Kind, period, orDash(p.Code), orDash(p.OrgUnit.String()), p.Rule, p.Gives}
	},
}

var affiliationTable = table[intermediate.Affiliation]{
	header: []string{"AFFILIATION", "POSITION", "WITH GRACE", "ACTIVE", "NOTE"},
	cells: func(a intermediate.Affiliation) []string {
		period := intermediate.Period(a.ActiveFrom, a.ActiveThrough)
		return []string{a.String(), a.Position.String(), period, words.YesNo(a.Active), a.Remark()}
	},
}

var problemTable = table[intermediate.Problem]{
	cells: func(p intermediate.Problem) []string { return []string{string(p.Code), p.Detail} },
}
