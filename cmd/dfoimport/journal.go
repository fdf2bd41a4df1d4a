package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// journalFlags adds the flags that select messages.
func journalFlags(command *cobra.Command, filter *ops.JournalFilter) {
	repeatedVar(command, &filter.IDs, "id", "messages about this employee or position `ID`", intermediate.ParseID)
	repeatedVar(command, &filter.Numbers, "message", "the message with this `NUMBER`", parseMessageNumber)
	periodFlags(command, &filter.Since, &filter.Until)
	parsedVar(command, &filter.State, "state",
		"in this `STATE`: pending, waiting, done, ignored, parked, replayed or dismissed", oneOf(hrimport.ShownStates...))
	command.Flags().BoolFunc("parked", "the same as --state parked", func(text string) error {
		if text != "true" {
			return errors.New("takes no value")
		}
		filter.State = hrimport.Parked
		return nil
	})
	command.Flags().StringVar(&filter.Error, "error", "", "whose error holds this `TEXT`")
	command.MarkFlagsMutuallyExclusive("state", "parked")
}

func parseMessageNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, errors.New("must be a message number from `dfoimport journal`")
	}
	return number, nil
}

func (a *app) journalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "journal",
		Short: "Search the messages that have come",
		Long:  "Search the messages that have come, newest first. Times are in Oslo.",
		Example: `  dfoimport journal --id 123456
  dfoimport journal --state pending --error 'answered 401'
  dfoimport journal --parked --bodies > mend-these.jsonl`,
		Args: cobra.NoArgs,
	}
	var request ops.JournalRequest
	journalFlags(command, &request.Filter)
	parsedVar(command, &request.Filter.Limit, "limit", "at most `N` messages (default 100; with --bodies, all)", parseCount)
	showIDsFlag(command, &request.ShowIDs)
	bodies := command.Flags().Bool("bodies", false, "print only the bodies, unmasked and one per line, as replay reads them")
	asJSON := jsonFlag(command)
	command.MarkFlagsMutuallyExclusive("bodies", "json")
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		if *bodies {
			return a.printBodies(ctx, request.Filter)
		}
		request.Filter.Limit = cmp.Or(request.Filter.Limit, 100)
		page, err := a.service.Journal(ctx, a.actor, request)
		if err != nil {
			return err
		}
		defer noteIfCut(page)
		return messageTable.print(page.Rows, *asJSON)
	})
	command.AddCommand(a.dismissCommand())
	return command
}

func (a *app) printBodies(ctx context.Context, filter ops.JournalFilter) error {
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	return toStdout(func(out io.Writer) error {
		return a.service.EachBody(ctx, a.actor, filter, func(body []byte) {
			fmt.Fprintf(out, "%s\n", bytes.Join(bytes.FieldsFunc(body, isLineEnd), []byte(" ")))
		})
	})
}

var messageTable = table[ops.Message]{
	header: []string{"MESSAGE", "RECEIVED", "SUBJECT", "STATE", "NOTE"},
	ifNone: "No message matches.",
	cells: func(m ops.Message) []string {
		received := calendar.Clock(m.ReceivedAt)
		return []string{fmt.Sprint(m.Number), received, orDash(m.Subject.String()), string(m.State), m.Remark()}
	},
}

func (a *app) dismissCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dismiss [MESSAGE...]",
		Short:   "Take parked messages off the list of what needs attention",
		Example: "  dfoimport journal dismiss 4711\n  dfoimport journal dismiss --all --dry-run",
	}
	all := command.Flags().Bool("all", false, "dismiss every parked message")
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) error {
		if *all == (len(args) > 0) {
			return usagef("name the messages, or give --all")
		}
		numbers, err := parseAll(args, parseMessageNumber)
		if err != nil {
			return err
		}
		request := ops.DismissRequest{Intent: *intent, Filter: ops.JournalFilter{Numbers: numbers}}
		dismissed, err := a.service.Dismiss(ctx, a.actor, request)
		if err != nil {
			return err
		}
		noteDryRun(intent.DryRun)
		return messageTable.print(dismissed, *asJSON)
	})
	return command
}
