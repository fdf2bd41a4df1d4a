package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
)

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status", Short: "Count people, work and what needs attention", Args: cobra.NoArgs}
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		status, err := a.service.Status(ctx, a.actor)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(status)
		}
		defer a.warnOfDaemons(ctx)
		return textRows.print(statusRows(status), false)
	})
	return command
}

func statusRows(s ops.Status) [][]string {
	attention := func(count int, see string) string {
		if count == 0 {
			return "0"
		}
		return fmt.Sprintf("%d (see `dfoimport %s`)", count, see)
	}
	pending := fmt.Sprint(s.Pending)
	if s.OldestPending != nil {
		pending += ", the oldest from " + calendar.Clock(*s.OldestPending)
	}
	orgreg := clockOrNever(s.OrgregRefreshed)
	if s.OrgregError != "" {
		orgreg += "; since then: " + s.OrgregError
	}
	return [][]string{
		{"Institution", s.Institution},
		{"Daemons", fmt.Sprint(s.Daemons)},
		{"People", fmt.Sprintf("%d, of whom %d active", s.People, s.Active)},
		{"Pending", pending},
		{"Failing", attention(s.Failing, "journal --state pending")},
		{"Parked", attention(s.Parked, "journal --parked")},
		{"Held", attention(s.Held, "holds")},
		{"Cases", attention(s.Cases, "cases")},
		{"Wake-ups", fmt.Sprintf("%d planned, %d not published yet", s.WakeUps, s.Outbox)},
		{"Cerebrum", fmt.Sprintf("%d enrolled, %d waiting to be written", s.Enrolled, s.Unwritten)},
		{"Last message", clockOrNever(s.LastMessage)},
		{"Last sync", clockOrNever(s.LastSync)},
		{"Orgreg refreshed", orgreg},
	}
}
