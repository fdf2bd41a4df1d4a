package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
)

func (a *app) upcomingCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "upcoming",
		Short: "List who starts, moves or loses access soon",
		Long: `List who starts, moves or loses access soon, by the stored records. The date is the first day with the
change, and includes the graces. DFØ shows a move only from the start grace before it.`,
		Example: "  dfoimport upcoming --days 60 --unit 15 --csv > upcoming.csv",
		Args:    cobra.NoArgs,
	}
	request := ops.UpcomingRequest{Days: 30}
	parsedVar(command, &request.Days, "days", "how many `DAYS` ahead (default 30)", parseCount)
	unitFlag(command, &request.Units)
	asJSON, asCSV := listFormatFlags(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		upcoming, err := a.service.Upcoming(ctx, a.actor, request)
		if err != nil {
			return err
		}
		if *asCSV {
			return toStdout(func(out io.Writer) error { return ops.WriteUpcomingList(out, upcoming) })
		}
		return upcomingTable.print(upcoming, *asJSON)
	})
	return command
}

var upcomingTable = table[ops.Upcoming]{
	header: []string{"DATE", "ID", "NAME", "WHAT", "ENDING", "STARTING"},
	ifNone: "Nobody starts, moves or loses access in those days.",
	cells: func(u ops.Upcoming) []string {
		ending := orDash(strings.Join(u.Ending, " "))
		starting := orDash(strings.Join(u.Starting, " "))
		return []string{u.Day.String(), u.ID.String(), u.Name, string(u.What), ending, starting}
	},
}
