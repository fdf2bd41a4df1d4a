package store

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/message"
)

// Entry is a journaled message.
type Entry struct {
	Number     int64     `db:"id" json:"message"`
	ReceivedAt time.Time `db:"received_at" json:"received_at"`
	dfo.Subject
	State hrimport.State `db:"state" json:"state"`
	// Error is why the message is parked, or why its fetch is failing.
	Error       string     `db:"error" json:"error"`
	NotBefore   *time.Time `db:"nbf" json:"nbf"`
	Exchange    string     `db:"exchange" json:"exchange"`
	RoutingKey  string     `db:"routing_key" json:"routing_key"`
	ContentType string     `db:"content_type" json:"content_type"`
	Delayed     bool       `db:"delayed" json:"delayed"`
	// ReplayedBy made this entry by a replay. SettledBy replayed or dismissed it when it was parked.
	ReplayedBy string `db:"replayed_by" json:"replayed_by"`
	SettledBy  string `db:"settled_by" json:"settled_by"`
	Body       []byte `db:"body" json:"-"`
}

// Message returns the entry as it came from the broker.
func (e Entry) Message() message.Message {
	return message.Message{
		Exchange: e.Exchange, RoutingKey: e.RoutingKey, ContentType: e.ContentType, Body: e.Body, Delayed: e.Delayed,
	}
}

// JournalFilter selects entries. A zero field selects all.
type JournalFilter struct {
	// IDs are employees or positions.
	IDs          []intermediate.ID
	Numbers      []int64
	Since, Until time.Time
	State        hrimport.State
	// Error is a part of the error's text.
	Error string
	// EverIn selects messages about employees who have had one of these stedkode prefixes.
	EverIn []string
	// Below continues a search after the entry with this number.
	Below int64
	Limit int
}

// shownState derives what has become of a message, so that no fetch has to update the journal.
const shownState = `CASE
	WHEN j.state = 'waiting' AND j.nbf > now() THEN 'waiting'
	WHEN j.state = 'waiting' AND EXISTS (
		SELECT FROM wakeups u WHERE (u.kind, u.subject, u.due_at) = (j.kind, j.subject, j.nbf)) THEN 'pending'
	WHEN j.state = 'accepted' AND w.first_ticket <= j.id THEN 'pending'
	WHEN j.state IN ('accepted', 'waiting') THEN 'done'
	ELSE j.state END`

const shownError = `CASE WHEN j.state = 'accepted' AND w.first_ticket <= j.id THEN w.last_error ELSE j.reason END`

const journalWithWork = `journal j LEFT JOIN work w ON (w.kind, w.subject) = (j.kind, j.subject)`

// Journal returns the matching entries, newest first.
func (q queries) Journal(ctx context.Context, filter JournalFilter) ([]Entry, error) {
	c := filter.conditions()
	order := "j.id"
	if len(filter.IDs) > 0 || filter.Error != "" {
		order = "j.id + 0" // Or the planner may walk the whole journal backwards in the hope of an early match.
	}
	return list[Entry](ctx, q, "search the journal", `
		SELECT j.id, j.received_at, j.kind, j.subject, `+shownState+` AS state, `+shownError+` AS error, j.nbf,
		       j.exchange, j.routing_key, j.content_type, j.delayed, j.replayed_by, j.settled_by, j.body
		FROM `+journalWithWork+c.where()+` ORDER BY `+order+` DESC`+limitClause(filter.Limit), c.parameters...)
}

func (f JournalFilter) conditions() conditions {
	isDerived := f.State == hrimport.Pending || f.State == hrimport.Done || f.State == hrimport.Waiting
	var c conditions
	c.add(len(f.IDs) > 0, "j.subject = ANY (?)", pq.Array(f.IDs))
	c.add(len(f.Numbers) > 0, "j.id = ANY (?)", pq.Array(f.Numbers))
	c.add(!f.Since.IsZero(), "j.received_at >= ?", f.Since)
	c.add(!f.Until.IsZero(), "j.received_at < ?", f.Until)
	c.add(isDerived, shownState+" = ?", f.State)
	c.add(f.State != "" && !isDerived, "j.state = ?", f.State)
	c.add(f.Error != "", "strpos(lower("+shownError+"), lower(?)) > 0", storable(f.Error))
	c.add(len(f.EverIn) > 0,
		"j.kind = 'dfo:ansatte' AND EXISTS (SELECT FROM people WHERE id = j.subject AND "+hasUnitUnder("ever_units")+")",
		unitPattern(f.EverIn))
	c.add(f.Below != 0, "j.id < ?", f.Below)

	// These say nothing new, but let an index find the few that can match.
	switch f.State {
	case hrimport.Waiting:
		c.clauses = append(c.clauses, "j.state = 'waiting'")
	case hrimport.Pending:
		c.clauses = append(c.clauses, "(j.state = 'waiting' OR j.subject = ANY (ARRAY(SELECT subject FROM work)))")
	default:
	}
	if f.Error != "" {
		c.clauses = append(c.clauses,
			"(j.reason <> '' OR j.subject = ANY (ARRAY(SELECT subject FROM work WHERE last_error <> '')))")
	}
	return c
}

// HasMessage reports whether a message with this routing key has come from an exchange in the last hour.
func (q queries) HasMessage(ctx context.Context, exchange, routingKey string) (bool, error) {
	return get[bool](ctx, q, "look for a message", `
		SELECT EXISTS (
			SELECT FROM journal WHERE received_at > now() - interval '1 hour' AND (exchange, routing_key) = ($1, $2))`,
		exchange, routingKey)
}

// EachJournalPage visits the matching entries a page at a time, newest first. Entries added meanwhile are left out.
func (s *Store) EachJournalPage(ctx context.Context, filter JournalFilter, visit func([]Entry) error) error {
	const pageSize = 1000
	left := cmp.Or(filter.Limit, math.MaxInt)
	for left > 0 {
		filter.Limit = min(left, pageSize)
		page, err := s.Journal(ctx, filter)
		if err != nil || len(page) == 0 {
			return err
		}
		filter.Below = page[len(page)-1].Number
		left -= len(page)
		if err := visit(page); err != nil {
			return err
		}
	}
	return nil
}
