package console

import (
	"fmt"
	"io"
	"reflect"
	"strconv"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
	"dfoimport/internal/words"
)

type messagesPage struct {
	States     []hrimport.State
	Rows       []ops.Message
	IsFiltered bool
	Pager      pager
}

func (v *visit) journalFilter() ops.JournalFilter {
	return ops.JournalFilter{
		IDs:     fields(v, "id", intermediate.ParseID),
		Numbers: fields(v, "message", parseNumber),
		Since:   field(v, "since", calendar.ParseSince),
		Until:   field(v, "until", calendar.ParseUntil),
		State:   field(v, "state", oneOf(hrimport.ShownStates)),
		Error:   v.text("error"),
		Below:   field(v, "before", parseNumber),
	}
}

// isFiltered leaves aside where in the list we are.
func isFiltered(filter ops.JournalFilter) bool {
	filter.Below = 0
	return !reflect.ValueOf(filter).IsZero()
}

func (v *visit) readMessages(filter ops.JournalFilter, limit int) (ops.Page[ops.Message], error) {
	if v.mistake != nil {
		return ops.Page[ops.Message]{}, v.mistake
	}
	filter.Limit = limit
	return v.Service.Journal(v.ctx, v.actor, ops.JournalRequest{Filter: filter})
}

func (v *visit) messages() error {
	filter := v.journalFilter()
	found, err := v.readMessages(filter, pageSize)
	if err != nil {
		return err
	}
	page := messagesPage{States: hrimport.ShownStates, Rows: found.Rows, IsFiltered: isFiltered(filter)}
	if found.HasMore {
		page.Pager = v.olderThan(found.Rows[pageSize-1].Number)
	}
	return show(v, "messages", "Messages", page)
}

func (v *visit) messagesCSV() error {
	const batch = 5000
	filter := v.journalFilter()
	found, err := v.readMessages(filter, batch)
	if err != nil {
		return err
	}
	return v.download("messages", func(w io.Writer) error {
		out := table.NewWriter(w, "message", "received", "uri", "id", "state", "remark", "body")
		for {
			for _, m := range found.Rows {
				out.Write(strconv.FormatInt(m.Number, 10), calendar.Clock(m.ReceivedAt), string(m.Kind), m.ID.String(),
					string(m.State), m.Remark(), m.Text)
				filter.Below = m.Number
			}
			if !found.HasMore {
				return out.Close()
			}
			if found, err = v.readMessages(filter, batch); err != nil {
				return err
			}
		}
	})
}

func (v *visit) messageNumber() int64 {
	return parsed(v, "the message's number", v.r.PathValue("number"), parseNumber)
}

func (v *visit) message() error {
	number := v.messageNumber()
	found, err := v.readMessages(ops.JournalFilter{Numbers: []int64{number}}, 1)
	if err != nil {
		return err
	}
	if len(found.Rows) == 0 {
		return hrimport.Refuse(hrimport.NotFound, "there is no message %d", number)
	}
	return show(v, "message", fmt.Sprint("Message ", number), found.Rows[0])
}

func (v *visit) mend() error {
	request := ops.MendRequest{Intent: v.intent(), Number: v.messageNumber(), Body: v.text("body")}
	if v.mistake != nil {
		return v.mistake
	}
	if err := v.Service.Mend(v.ctx, v.actor, request); err != nil {
		return err
	}
	return v.done("/messages", "The mended message is journaled, and message %d counts as replayed.", request.Number)
}

// pinnedFilter keeps the messages out that come after the first look. A confirmation passes the pin on.
func (v *visit) pinnedFilter() (ops.JournalFilter, error) {
	filter := v.journalFilter()
	newest, err := v.readMessages(filter, 1)
	switch {
	case err != nil:
		return filter, err
	case !isFiltered(filter):
		return filter, hrimport.Refuse(hrimport.Invalid, "choose the messages with a filter first")
	case len(newest.Rows) == 0:
		return filter, hrimport.Refuse(hrimport.NotFound, "no message matches")
	}
	filter.Below = newest.Rows[0].Number + 1
	return filter, nil
}

func (v *visit) confirmMessages(verb string, count int, filter ops.JournalFilter, lines ...string) error {
	action := verb + " " + countMessages(count)
	return show(v, "confirm", action+"?", confirmation{
		Lines:  lines,
		Action: v.sameFilter(v.r.URL.Path, "before", strconv.FormatInt(filter.Below, 10)),
		Button: action,
		Back:   v.sameFilter("/messages"),
	})
}

func countMessages(count int) string { return words.Count(count, "message", "messages") }

func (v *visit) confirmReplay() error {
	filter, err := v.pinnedFilter()
	if err != nil {
		return err
	}
	preview, err := v.Service.Replay(v.ctx, v.actor, ops.ReplayRequest{Intent: ops.Intent{DryRun: true}, Filter: filter})
	if err != nil {
		return err
	}
	return v.confirmMessages("Replay", preview.Messages, filter, describeReplay(preview, "would"),
		"A message only says whom to fetch, so a replay can only bring records up to date.")
}

func describeReplay(replayed ops.Replayed, will string) string {
	kinds := map[dfo.Kind]int{}
	for _, subject := range replayed.Subjects {
		kinds[subject.Kind]++
	}
	return fmt.Sprintf("The daemon %s fetch %s, and the holders of %s. Waiting for their nbf: %d. Ignored: %d. Still unreadable: %d.",
		will, words.Count(kinds[dfo.Employees], "employee", "employees"), words.Count(kinds[dfo.Positions], "position", "positions"),
		replayed.States[hrimport.Waiting], replayed.States[hrimport.Ignored], replayed.States[hrimport.Parked])
}

func (v *visit) replay() error {
	filter, err := v.pinnedFilter()
	if err != nil {
		return err
	}
	replayed, err := v.Service.Replay(v.ctx, v.actor, ops.ReplayRequest{Intent: v.intent(), Filter: filter})
	if err != nil {
		return err
	}
	return v.done("/messages", "Replayed %s. %s", countMessages(replayed.Messages), describeReplay(replayed, "will"))
}

func (v *visit) confirmDismiss() error {
	filter, err := v.pinnedFilter()
	if err != nil {
		return err
	}
	parked, err := v.Service.Dismiss(v.ctx, v.actor, ops.DismissRequest{Intent: ops.Intent{DryRun: true}, Filter: filter})
	if err != nil {
		return err
	}
	return v.confirmMessages("Dismiss", len(parked), filter,
		"They stay in the journal, but no longer ask for attention. The nightly sync finds whatever change they were about.")
}

func (v *visit) dismiss() error {
	filter, err := v.pinnedFilter()
	if err != nil {
		return err
	}
	dismissed, err := v.Service.Dismiss(v.ctx, v.actor, ops.DismissRequest{Intent: v.intent(), Filter: filter})
	if err != nil {
		return err
	}
	return v.done(addressOf("/messages", nil, "state", string(hrimport.Parked)), "Dismissed %s.", countMessages(len(dismissed)))
}
