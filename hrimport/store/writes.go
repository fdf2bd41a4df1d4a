package store

import (
	"context"
	"errors"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// ErrNoRecord is the Err of a Write for an id that has no record.
var ErrNoRecord = errors.New("there is no record")

// Write is a record with all that bears on writing it to Cerebrum.
type Write struct {
	ID intermediate.ID
	// Record is nil if Err says why it cannot be read.
	Record    *intermediate.Record
	Err       error
	Enrolment Enrolment
	// Source is DFØ's answer, and Trail what an undo needs, both in their stored forms.
	Source, Trail []byte
	Answers       []hrimport.Answer
	Holds         []Hold
	// FetchedAt is when DFØ was last asked.
	FetchedAt time.Time
	// IsRefetched means that DFØ has been asked since a writer last wanted that.
	IsRefetched bool
	// IsNews means that the write was queued by a change in the record.
	IsNews bool

	ticket int64
}

// Enrolment is a person's standing in Cerebrum.
type Enrolment struct {
	IsEnrolled bool                  `db:"enrolled" json:"enrolled"`
	Unit       intermediate.Stedkode `db:"unit" json:"enrolled_by"`
	Entity     int64                 `db:"entity_id" json:"person_id,omitzero"`
	Deceased   bool                  `db:"deceased" json:"deceased"`
	// MaintainedDays is -1 until the person has been written.
	MaintainedDays int `db:"maintained_days" json:"-"`
	// Unwritten means that a change is waiting.
	Unwritten bool `db:"unwritten" json:"write_pending"`
}

// Writes returns one Write for each id, in order of id.
func (s *Store) Writes(ctx context.Context, ids []intermediate.ID) ([]Write, error) {
	return s.writes(ctx, `SELECT unnest($1::bigint[])`, pq.Array(ids))
}

// EachWrite visits everyone, a page at a time.
func (s *Store) EachWrite(ctx context.Context, visit func([]Write) error) error {
	var after intermediate.ID
	for {
		page, err := s.writes(ctx, `SELECT id FROM people WHERE id > $1 ORDER BY id LIMIT 2000`, after)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		after = page[len(page)-1].ID
	}
}

// writes takes a query that selects ids.
func (s *Store) writes(ctx context.Context, people string, parameters ...any) ([]Write, error) {
	type row struct {
		ID intermediate.ID
		Enrolment
		Record, Source, Trail []byte
		Ticket                int64
		FetchedAt             time.Time `db:"fetched_at"`
		Refetched, News, Held bool
	}
	// The lateral joins keep the planner to the indexes, also while its statistics are behind.
	rows, err := list[row](ctx, s.queries, "read records for Cerebrum", `
		SELECT wanted.id, record, source, trail, coalesce(q.ticket, 0) AS ticket,
		       CASE WHEN fetched_at < now() + interval '1 hour' THEN fetched_at ELSE 'epoch' END AS fetched_at,
		       coalesce(f.ticket > refetch_after, false) AS refetched, coalesce(is_news, false) AS news,
		       EXISTS (SELECT FROM holds WHERE person = wanted.id) AS held,
		       e.person IS NOT NULL AS enrolled, coalesce(unit, '') AS unit,
		       coalesce(entity_id, 0) AS entity_id, coalesce(deceased, false) AS deceased,
		       coalesce(extract(day FROM now() - maintained_since), -1) AS maintained_days,
		       q.person IS NOT NULL AND `+isUnwritten+` AS unwritten
		FROM unnest(ARRAY(`+people+`)) AS wanted (id)
		LEFT JOIN LATERAL (SELECT record, source FROM people WHERE id = wanted.id LIMIT 1) p ON true
		LEFT JOIN LATERAL (SELECT * FROM fetches WHERE id = wanted.id LIMIT 1) f ON true
		LEFT JOIN LATERAL (SELECT * FROM enrolments WHERE person = wanted.id LIMIT 1) e ON true
		LEFT JOIN LATERAL (SELECT * FROM cerebrum_queue WHERE person = wanted.id LIMIT 1) q ON true
		ORDER BY wanted.id`, parameters...)
	if err != nil {
		return nil, err
	}

	var held []intermediate.ID
	for _, row := range rows {
		if row.Held {
			held = append(held, row.ID)
		}
	}
	holds, err := s.holdsOf(ctx, held)
	if err != nil {
		return nil, err
	}

	writes := make([]Write, len(rows))
	for i, row := range rows {
		write := Write{
			ID: row.ID, Enrolment: row.Enrolment, Source: row.Source, Trail: row.Trail, Holds: holds[row.ID],
			FetchedAt: row.FetchedAt, IsRefetched: row.Refetched, IsNews: row.News, ticket: row.Ticket,
		}
		write.Record, write.Err = decodeRecord(row.ID, row.Record)
		writes[i] = write
	}
	return writes, s.attachAnswers(ctx, writes)
}

func (s *Store) attachAnswers(ctx context.Context, writes []Write) error {
	if len(writes) == 0 {
		return nil
	}
	byID := make(map[intermediate.ID]*Write, len(writes))
	ids := make([]intermediate.ID, len(writes))
	for i := range writes {
		byID[writes[i].ID] = &writes[i]
		ids[i] = writes[i].ID
	}
	answers, err := s.Answers(ctx, ids)
	for _, answer := range answers {
		write := byID[answer.Employee]
		write.Answers = append(write.Answers, answer)
	}
	return err
}
