package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// journalFlags adds the flags that select messages, and returns what they select.
func journalFlags(command *cobra.Command) func() store.JournalFilter {
	ids := repeated(command, "id", "messages about this employee or position `ID`", intermediate.ParseID)
	numbers := repeated(command, "message", "the message with this `NUMBER`", parseMessageNumber)
	since := parsed(command, "since", "received from this `TIME`: 2027-01-04, \"2027-01-04 08:30\", 90m or 7d", parseSince)
	until := parsed(command, "until", "received through this day or before this `TIME`", parseUntil)
	state := parsed(command, "state", "in this `STATE`: pending, waiting, done, ignored, parked, replayed or dismissed",
		oneOf(hrimport.Pending, hrimport.Waiting, hrimport.Done, hrimport.Ignored, hrimport.Parked, hrimport.Replayed, hrimport.Dismissed))
	parked := command.Flags().Bool("parked", false, "the same as --state parked")
	errorText := command.Flags().String("error", "", "whose error holds this `TEXT`")
	command.MarkFlagsMutuallyExclusive("state", "parked")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !until.IsZero() && since.After(*until) {
			return usagef("--since is later than --until")
		}
		return nil
	}
	return func() store.JournalFilter {
		if *parked {
			*state = hrimport.Parked
		}
		return store.JournalFilter{IDs: *ids, Numbers: *numbers, Since: *since, Until: *until, State: *state, Error: *errorText}
	}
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
		Example: "  dfoimport journal --id 123456\n  dfoimport journal --state pending --error 'answered 401'\n" +
			"  dfoimport journal --parked --bodies > mend-these.jsonl",
		Args: cobra.NoArgs,
	}
	filter := journalFlags(command)
	limit := parsed(command, "limit", "at most `N` messages (default 100; with --bodies, all)", parseCount)
	bodies := command.Flags().Bool("bodies", false, "print only the bodies, unmasked and one per line, as replay reads them")
	asJSON, showIDs := jsonFlag(command), showIDsFlag(command)
	command.MarkFlagsMutuallyExclusive("bodies", "json")
	command.RunE = a.withStore(0, func(ctx context.Context, _ []string) error {
		wanted := filter()
		if *bodies {
			wanted.Limit = *limit
			return a.printBodies(ctx, wanted)
		}
		shown := cmp.Or(*limit, 100)
		wanted.Limit = shown + 1
		entries, err := a.store.Journal(ctx, wanted)
		if err != nil {
			return err
		}
		if len(entries) > shown {
			entries = entries[:shown]
			defer note("These are the newest %d. Narrow the search, or raise --limit.", shown)
		}
		return printEntries(entries, *asJSON, *showIDs)
	})
	command.AddCommand(a.dismissCommand())
	return command
}

func (a *app) printBodies(ctx context.Context, filter store.JournalFilter) error {
	filter.Limit = cmp.Or(filter.Limit, math.MaxInt)
	return toStdout(func(out io.Writer) error {
		return a.store.EachJournalPage(ctx, filter, func(entries []store.Entry) error {
			for _, entry := range entries {
				fmt.Fprintf(out, "%s\n", bytes.Join(bytes.FieldsFunc(entry.Body, func(r rune) bool { return r == '\n' || r == '\r' }), []byte(" ")))
			}
			return nil
		})
	})
}

type entryRow struct {
	store.Entry
	Text string `json:"body"`
}

const entryHeader = "MESSAGE\tRECEIVED\tSUBJECT\tSTATE\tNOTE"

func printEntries(entries []store.Entry, asJSON, showIDs bool) error {
	rows := make([]entryRow, len(entries))
	for i, entry := range entries {
		rows[i] = entryRow{entry, string(entry.Body)}
		if !showIDs {
			rows[i].Text = intermediate.Scrub(rows[i].Text)
		}
	}
	return printList(asJSON, rows, "No message matches.", entryHeader, func(row entryRow) []string { return entryCells(row.Entry) })
}

func entryCells(e store.Entry) []string {
	var remark string
	switch {
	case e.SettledBy != "":
		remark = "by " + e.SettledBy + "; " + e.Error
	case e.Error != "":
		remark = e.Error
	case e.State == hrimport.Waiting:
		remark = "until " + clockOrNever(e.NotBefore)
	case e.ReplayedBy != "":
		remark = "replay by " + e.ReplayedBy
	case e.Delayed:
		remark = "from the scheduler"
	}
	return []string{fmt.Sprint(e.Number), calendar.Clock(e.ReceivedAt), cmp.Or(e.Subject.String(), "-"), string(e.State), remark}
}
