package ops

import (
	"context"
	"fmt"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Message is a journaled message, with its body as text.
type Message struct {
	Entry
	Text string `json:"body"`
}

// Remark says why the message is in its state, or where it came from.
func (m Message) Remark() string {
	switch {
	case m.SettledBy != "":
		return "by " + m.SettledBy + "; " + m.Error
	case m.Error != "":
		return m.Error
	case m.State == hrimport.Waiting && m.NotBefore != nil:
		return "until " + calendar.Clock(*m.NotBefore)
	case m.ReplayedBy != "":
		return "replay by " + m.ReplayedBy
	case m.Delayed:
		return "from the scheduler"
	}
	return ""
}

// JournalRequest searches the journal.
type JournalRequest struct {
	Filter  JournalFilter
	ShowIDs bool
}

// Journal returns the messages that have come, newest first.
func (s *Service) Journal(ctx context.Context, actor Actor, request JournalRequest) (Page[Message], error) {
	filter, err := journalFilterFor(actor, Viewer, request.Filter)
	if err != nil {
		return Page[Message]{}, err
	}
	mask, err := maskFor(actor, request.ShowIDs)
	if err != nil {
		return Page[Message]{}, err
	}
	return readPage(filter.Limit, func(limit int) ([]Message, error) {
		filter.Limit = limit
		entries, err := s.Store.Journal(ctx, filter)
		return mask.messages(entries), err
	})
}

func journalFilterFor(actor Actor, role Role, filter JournalFilter) (JournalFilter, error) {
	if err := actor.require(role); err != nil {
		return filter, err
	}
	if !filter.Until.IsZero() && filter.Since.After(filter.Until) {
		return filter, invalid("the period ends before it begins")
	}
	filter.EverIn = actor.Units
	return filter, nil
}

// EachBody visits the bytes of the matching messages, newest first. They are not masked.
func (s *Service) EachBody(ctx context.Context, actor Actor, filter JournalFilter, visit func(body []byte)) error {
	filter, err := journalFilterFor(actor, Operator, filter)
	if err != nil {
		return err
	}
	return s.Store.EachJournalPage(ctx, filter, func(entries []Entry) error {
		for _, entry := range entries {
			visit(entry.Body)
		}
		return nil
	})
}

// DismissRequest selects the parked messages to dismiss. A zero filter selects all of them.
type DismissRequest struct {
	Intent
	Filter JournalFilter
}

// Dismiss takes parked messages off the list of what needs attention. They stay in the journal. It dismisses
// none if one that the filter names by its number is not parked.
func (s *Service) Dismiss(ctx context.Context, actor Actor, request DismissRequest) ([]Message, error) {
	filter, err := journalFilterFor(actor, Operator, request.Filter)
	if err != nil {
		return nil, err
	}
	filter.State = hrimport.Parked
	var dismissed []Message
	var numbers []int64
	isParked := map[int64]bool{}
	err = s.Store.EachJournalPage(ctx, filter, func(entries []Entry) error {
		for _, m := range (mask{}).messages(entries) {
			m.State = hrimport.Dismissed
			m.SettledBy = actor.Name()
			dismissed = append(dismissed, m)
			numbers = append(numbers, m.Number)
			isParked[m.Number] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, number := range filter.Numbers {
		if !isParked[number] {
			return nil, notFound("message %d is not parked, so nothing was dismissed", number)
		}
	}
	if len(numbers) == 0 {
		return nil, nil
	}

	c := change{Intent: request.Intent, action: "journal dismiss", detail: describeMessages(numbers)}
	for _, entry := range dismissed {
		c.employees = appendEmployee(c.employees, entry.Subject)
	}
	return dismissed, s.commit(ctx, actor, c, func(tx store.Tx) error {
		return tx.SettleParked(ctx, numbers, hrimport.Dismissed, actor.Name())
	})
}

func describeMessages(numbers []int64) string {
	const listed = 10
	if len(numbers) > listed {
		return fmt.Sprint(len(numbers), " messages")
	}
	return "message " + strings.Trim(fmt.Sprint(numbers), "[]")
}

func appendEmployee(employees []intermediate.ID, subject dfo.Subject) []intermediate.ID {
	if subject.Kind != dfo.Employees {
		return employees
	}
	return append(employees, subject.ID)
}
