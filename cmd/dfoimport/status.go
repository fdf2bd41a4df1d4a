package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status",
		Short: "Count people, work and what needs attention",
		Long: `Count people, work and what needs attention.

With --check it prints one line, for cron, Nagios or Zabbix. The exit status is then 3 for a hold, a case that costs
access, a change that has waited for half an hour, no whole sync for two days, or no daemon.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	asCheck := command.Flags().Bool("check", false, "print one line, and exit with 3 if something needs a person today")
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		if *asCheck {
			return a.checkStatus(ctx, *asJSON)
		}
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

func (a *app) checkStatus(ctx context.Context, asJSON bool) error {
	attention, err := a.service.Attention(ctx, a.actor)
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(attention)
	} else {
		err = printText(func(out io.Writer) { writeLine(out, "%s", statusLine(attention)) })
	}
	if err == nil && len(attention.Problems) > 0 {
		return errFaultsShown
	}
	return err
}

func statusLine(attention ops.Attention) string {
	if len(attention.Problems) == 0 {
		s := attention.Status
		return fmt.Sprintf("OK: %d active, %d pending, %s", s.Active, s.Pending, words.Count(s.Cases, "case", "cases"))
	}
	var texts []string
	for _, problem := range attention.Problems {
		texts = append(texts, problem.Text)
	}
	return "PROBLEM: " + strings.Join(texts, "; ")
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
	sync := clockOrNever(s.LastSync)
	if s.ListingError != "" {
		sync += ", without new hires: " + s.ListingError
	}
	return [][]string{
		{"Institution", s.Institution},
		{"Daemons", fmt.Sprint(s.Daemons)},
		{"People", fmt.Sprintf("%d, of whom %d active", s.People, s.Active)},
		{"Pending", pending},
		{"Failing", attention(s.Failing, "failing")},
		{"Parked", attention(s.Parked, "journal --parked")},
		{"Held", attention(s.Held, "holds")},
		{"Cases", attention(s.Cases, "cases")},
		{"Wake-ups", fmt.Sprintf("%d planned, %d not published yet", s.WakeUps, s.Outbox)},
		{"Cerebrum", fmt.Sprintf("%d enrolled, %d waiting to be written", s.Enrolled, s.Unwritten)},
		{"Last message from DFØ", clockOrNever(s.LastMessage)},
		{"Last sync", sync},
		{"Orgreg refreshed", orgreg},
	}
}
