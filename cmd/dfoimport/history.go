package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
)

func (a *app) historyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "history WHO",
		Short: "Show each change of a person's record, and its cause",
		Long: `Show a person's record as it was at some time, and each change that led to it, newest first.
WHO is as for explain.`,
		Example: "  dfoimport history 123456\n  dfoimport history tuva eksempel --at 2027-03-03",
		Args:    needsArgument("say whose history: an employee number, a national id, a passport, an account or a name"),
	}
	var request ops.HistoryRequest
	parsedVar(command, &request.Before, "at", "as it was at this `TIME`, or at the end of this day", calendar.ParseUntil)
	showIDsFlag(command, &request.ShowIDs)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(wantCerebrum, func(ctx context.Context, args []string) error {
		matches, err := a.findAtMost(ctx, 1, args, *asJSON)
		if err != nil {
			return err
		}
		request.ID = matches[0].ID
		history, err := a.service.History(ctx, a.actor, request)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(history)
		}
		return printText(func(out io.Writer) { writeHistory(out, history) })
	})
	return command
}

func writeHistory(out io.Writer, history *ops.History) {
	if record := history.Record; record != nil {
		state := "not active"
		if record.Active {
			state = "active"
		}
		writeLine(out, "%s %s: %s on %s.", history.ID, record.Name(), state, record.Date)
		writeRecordSections(out, record)
	}
	fmt.Fprintln(out, "\nChanges")
	writeVersions(out, history.Versions)
	if oldest := history.Versions[len(history.Versions)-1]; !oldest.IsFirst {
		fmt.Fprintln(out, "  Older versions are no longer kept.")
	}
}

func writeVersions(out io.Writer, versions []ops.Version) {
	for _, version := range versions {
		writeLine(out, "  %s  %s", calendar.Clock(version.At), version.Cause)
		if version.IsFirst {
			fmt.Fprintln(out, "    first stored")
		}
		writeChanges(out, version.Changes)
	}
}
