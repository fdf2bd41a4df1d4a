package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// caseRetry is how often a write is tried again while it has a case, which may be mended in Cerebrum without our hearing of it.
const caseRetry = 30 * time.Second

// requeue ends an INSERT INTO cerebrum_queue.
const requeue = ` ON CONFLICT (person) DO UPDATE SET ticket = excluded.ticket, due_at = excluded.due_at, declined_by = '{}', has_case = false`

const notDeclined = `$1::text <> ALL (declined_by)`

// Write is a record with its standing in Cerebrum.
type Write struct {
	*intermediate.Record
	Enrolment
	// Unit is the stedkode by which the person is, or is to be, enrolled.
	Unit   intermediate.Stedkode
	Trail  []byte
	ticket int64
}

// Enrolment is a person's standing in Cerebrum.
type Enrolment struct {
	IsEnrolled bool                  `db:"enrolled" json:"enrolled"`
	StoredUnit intermediate.Stedkode `db:"unit" json:"enrolled_by"`
	Entity     int64                 `db:"entity_id" json:"person_id,omitzero"`
	Deceased   bool                  `db:"deceased" json:"deceased"`
	// MaintainedDays is -1 until the person has been written.
	MaintainedDays int `db:"maintained_days" json:"-"`
	// Unwritten means that a change is waiting.
	Unwritten bool `db:"unwritten" json:"write_pending"`
}

// cutoverBegun tells a queue that is waiting from one that nobody reads.
const cutoverBegun = `(EXISTS (SELECT FROM enrolments) OR EXISTS (SELECT FROM cutover_units))`

func (s *Store) writes(ctx context.Context, people string, parameters ...any) ([]Write, error) {
	type row struct {
		Enrolment
		Record []byte `db:"record"`
		Trail  []byte `db:"trail"`
		Ticket int64  `db:"ticket"`
	}
	rows, err := selectAll[row](ctx, s.db, `
		SELECT record, trail, coalesce(ticket, 0) AS ticket, e.person IS NOT NULL AS enrolled, coalesce(unit, '') AS unit,
		       coalesce(entity_id, 0) AS entity_id, coalesce(deceased, false) AS deceased,
		       coalesce(extract(day FROM now() - maintained_since), -1) AS maintained_days,
		       q.person IS NOT NULL AND (e.person IS NOT NULL OR (declined_by = '{}' AND `+cutoverBegun+`)) AS unwritten
		FROM unnest(ARRAY(`+people+`)) AS wanted (id)
		JOIN LATERAL (SELECT record FROM people WHERE id = wanted.id LIMIT 1) p ON true
		LEFT JOIN LATERAL (SELECT * FROM enrolments WHERE person = wanted.id LIMIT 1) e ON true
		LEFT JOIN LATERAL (SELECT * FROM cerebrum_queue WHERE person = wanted.id LIMIT 1) q ON true
		ORDER BY wanted.id`, parameters...)
	writes := make([]Write, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		writes[i] = Write{Enrolment: rows[i].Enrolment, Unit: rows[i].StoredUnit, Trail: rows[i].Trail, ticket: rows[i].Ticket}
		writes[i].Record, err = intermediate.Decode(rows[i].Record)
	}
	return writes, err
}

// DueWrites returns the records that have waited longest for a writer with this permit.
func (s *Store) DueWrites(ctx context.Context, permit string, limit int) ([]Write, error) {
	return s.writes(ctx, `SELECT person FROM cerebrum_queue WHERE `+notDeclined+` AND due_at <= now() ORDER BY due_at LIMIT $2`, permit, limit)
}

// HasDueWrites reports whether DueWrites would return any.
func (s *Store) HasDueWrites(ctx context.Context, permit string) (due bool, err error) {
	err = s.db.GetContext(ctx, &due, `SELECT EXISTS (SELECT FROM cerebrum_queue WHERE `+notDeclined+` AND due_at <= now())`, permit)
	return due, err
}

// EachWrite visits everyone, a page at a time.
func (s *Store) EachWrite(ctx context.Context, visit func([]Write) error) error {
	for after := intermediate.ID(0); ; {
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

// Writes returns those of the ids that have a record.
func (s *Store) Writes(ctx context.Context, ids []intermediate.ID) ([]Write, error) {
	return s.writes(ctx, `SELECT unnest($1::bigint[])`, pq.Array(ids))
}

// QueueWrites has people written in order, at a pace unless perSecond is 0. It returns a ticket above all of theirs.
func (s *Store) QueueWrites(ctx context.Context, ids []intermediate.ID, perSecond float64) (int64, error) {
	_, err := s.exec(ctx, `
		INSERT INTO cerebrum_queue (person, due_at)
		SELECT id, now() + make_interval(secs => coalesce((place - 1) / nullif($2::float8, 0), 0))
		FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, place) ORDER BY id`+requeue, pq.Array(ids), perSecond)
	if err != nil {
		return 0, err
	}
	ticket, err := s.Draw(ctx)
	return ticket.Number, err
}

// CountWrites returns how many of those queued before a ticket have not been dealt with.
func (s *Store) CountWrites(ctx context.Context, permit string, before int64) (count int, err error) {
	err = s.db.GetContext(ctx, &count, `SELECT count(*) FROM cerebrum_queue WHERE `+notDeclined+` AND ticket < $2 AND NOT has_case`, permit, before)
	return count, err
}

// Trail enrols a person, and holds what must outlive a crash during their write.
type Trail struct {
	ID   intermediate.ID
	Unit intermediate.Stedkode
	JSON []byte
	// Cases stay until an operator closes them.
	Cases []hrimport.Case
}

// SaveTrails is called before Cerebrum commits.
func (s *Store) SaveTrails(ctx context.Context, trails []Trail) error {
	var rows, cases postgres.Columns
	for _, t := range trails {
		rows.Add(t.ID, t.Unit, nullText(string(t.JSON)))
		for _, open := range t.Cases {
			cases.Add(t.ID, open.Cause, storable(open.Subject))
		}
	}
	err := rows.Exec(ctx, s.db, `
		INSERT INTO enrolments (person, unit, trail) SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[])
		ON CONFLICT (person) DO UPDATE SET unit = excluded.unit, trail = excluded.trail`)
	if err != nil {
		return err
	}
	return cases.Exec(ctx, s.db, `
		INSERT INTO cases (person, cause, subject, origin, detail) SELECT *, $4, '' FROM unnest($1::bigint[], $2::text[], $3::text[]) ON CONFLICT DO NOTHING`, mailOrigin)
}

// Written is a Write that Cerebrum has committed. Entity is 0 if the person was not written.
type Written struct {
	Write
	Entity int64
	Undone bool
	Cases  []hrimport.Case
}

// FinishWrites takes records off the queue, unless they have changed meanwhile or have a case.
func (s *Store) FinishWrites(ctx context.Context, written []Written, declined []Write, permit string) error {
	var queue, standing, undone postgres.Columns
	var cases caseChanges
	for _, w := range declined {
		queue.Add(w.ID, w.ticket, permit, false)
	}
	for _, w := range written {
		cases.replace(w.ID, w.Cases)
		// Someone who is undone stays in the queue, for the day that their unit is enrolled by `all`.
		if w.Undone {
			undone.Add(w.ID, w.ticket)
			queue.Add(w.ID, w.ticket, permit, false)
			continue
		}
		queue.Add(w.ID, w.ticket, "", len(w.Cases) > 0)
		standing.Add(w.ID, w.Entity, w.Deceased)
	}
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		return cmp.Or(
			standing.Exec(ctx, tx, `
				UPDATE enrolments e SET entity_id = coalesce(nullif(w.entity_id, 0), e.entity_id), deceased = w.deceased,
					maintained_since = coalesce(maintained_since, CASE WHEN w.entity_id <> 0 THEN now() END)
				FROM unnest($1::bigint[], $2::bigint[], $3::bool[]) AS w (person, entity_id, deceased)
				WHERE e.person = ANY ($1) AND e.person = w.person AND (w.entity_id NOT IN (0, e.entity_id) OR w.deceased <> e.deceased)`),
			// Unless the unit has been enrolled again meanwhile.
			undone.Exec(ctx, tx, `
				DELETE FROM enrolments WHERE person IN (
					SELECT person FROM cerebrum_queue JOIN unnest($1::bigint[], $2::bigint[]) AS u (person, ticket) USING (person, ticket))`),
			queue.Exec(ctx, tx, `
				WITH unchanged AS MATERIALIZED (
					SELECT w.* FROM cerebrum_queue q
					JOIN unnest($1::bigint[], $2::bigint[], $3::text[], $4::bool[]) AS w (person, ticket, declined_by, has_case) USING (person, ticket)
					WHERE q.person = ANY ($1) ORDER BY person FOR UPDATE OF q
				), finished AS (
					DELETE FROM cerebrum_queue WHERE person = ANY (ARRAY(SELECT person FROM unchanged WHERE declined_by = '' AND NOT has_case))
				)
				UPDATE cerebrum_queue q SET declined_by = array_remove(q.declined_by || u.declined_by, ''), has_case = u.has_case,
					due_at = CASE WHEN u.has_case THEN now() + make_interval(secs => $5) ELSE due_at END
				FROM unchanged u WHERE q.person = ANY ($1) AND q.person = u.person AND (u.declined_by <> '' OR u.has_case)`, caseRetry.Seconds()),
			cases.apply(ctx, tx, cerebrumOrigin),
		)
	})
}
