package store

import (
	"context"
	"fmt"
	"strings"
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
	return message.Message{Exchange: e.Exchange, RoutingKey: e.RoutingKey, ContentType: e.ContentType, Body: e.Body, Delayed: e.Delayed}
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
	// Below continues a search after the entry with this number.
	Below int64
	Limit int
}

// shownState derives what has become of a message, so that no fetch has to update the journal.
const shownState = `CASE
	WHEN j.state = 'waiting' AND j.nbf > now() THEN 'waiting'
	WHEN j.state = 'waiting' AND EXISTS (SELECT FROM wakeups u WHERE (u.kind, u.subject, u.due_at) = (j.kind, j.subject, j.nbf)) THEN 'pending'
	WHEN j.state = 'accepted' AND w.first_ticket <= j.id THEN 'pending'
	WHEN j.state IN ('accepted', 'waiting') THEN 'done'
	ELSE j.state END`

const journalWithWork = `journal j LEFT JOIN work w ON (w.kind, w.subject) = (j.kind, j.subject)`

// Journal returns the matching entries, newest first.
func (s *Store) Journal(ctx context.Context, filter JournalFilter) ([]Entry, error) {
	const shownError = `CASE WHEN j.state = 'accepted' AND w.first_ticket <= j.id THEN w.last_error ELSE j.reason END`
	conditions, parameters := []string{"true"}, []any{filter.Limit}
	where := func(wanted bool, condition string, parameter any) {
		if wanted {
			parameters = append(parameters, parameter)
			conditions = append(conditions, strings.ReplaceAll(condition, "?", fmt.Sprintf("$%d", len(parameters))))
		}
	}
	derived := filter.State == hrimport.Pending || filter.State == hrimport.Done || filter.State == hrimport.Waiting
	where(len(filter.IDs) > 0, "j.subject = ANY (?)", pq.Array(filter.IDs))
	where(len(filter.Numbers) > 0, "j.id = ANY (?)", pq.Array(filter.Numbers))
	where(!filter.Since.IsZero(), "j.received_at >= ?", filter.Since)
	where(!filter.Until.IsZero(), "j.received_at < ?", filter.Until)
	where(derived, shownState+" = ?", filter.State)
	where(filter.State != "" && !derived, "j.state = ?", filter.State)
	where(filter.Error != "", "strpos(lower("+shownError+"), lower(?)) > 0", storable(filter.Error))
	where(filter.Below != 0, "j.id < ?", filter.Below)
	order := "j.id"
	if len(filter.IDs) > 0 {
		order = "j.id + 0" // Or the planner may walk the whole journal backwards in the hope of an early match.
	}
	return selectAll[Entry](ctx, s.db, `
		SELECT j.id, j.received_at, j.kind, j.subject, `+shownState+` AS state, `+shownError+` AS error, j.nbf,
		       j.exchange, j.routing_key, j.content_type, j.delayed, j.replayed_by, j.settled_by, j.body
		FROM `+journalWithWork+`
		WHERE `+strings.Join(conditions, " AND ")+`
		ORDER BY `+order+` DESC LIMIT $1`, parameters...)
}

// HasMessage reports whether a message with this routing key has come from an exchange in the last hour.
func (s *Store) HasMessage(ctx context.Context, exchange, routingKey string) (bool, error) {
	var found bool
	err := s.db.GetContext(ctx, &found, `
		SELECT EXISTS (SELECT FROM journal WHERE received_at > now() - interval '1 hour' AND (exchange, routing_key) = ($1, $2))`, exchange, routingKey)
	return found, err
}

// EachJournalPage visits the matching entries a page at a time, newest first. Entries added meanwhile are left out.
func (s *Store) EachJournalPage(ctx context.Context, filter JournalFilter, visit func([]Entry) error) error {
	const pageSize = 1000
	for left := filter.Limit; left > 0; left -= pageSize {
		filter.Limit = min(left, pageSize)
		page, err := s.Journal(ctx, filter)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		filter.Below = page[len(page)-1].Number
	}
	return nil
}
