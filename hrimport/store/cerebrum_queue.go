package store

import (
	"context"
	"fmt"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// requeue ends an INSERT INTO cerebrum_queue.
const requeue = `
	ON CONFLICT (person) DO UPDATE SET
		ticket = excluded.ticket, due_at = excluded.due_at, is_news = excluded.is_news, declined_by = '{}', has_case = false`

// notDeclined takes a writer's permit as $1.
const notDeclined = `$1::text <> ALL (declined_by)`

// isUnwritten tells a row q of the queue that some writer will take from one that nobody is to write. A row
// that waits because of a case does not count, since the case speaks for it.
const isUnwritten = `(NOT q.has_case AND CASE WHEN q.declined_by = '{}'
	THEN EXISTS (SELECT FROM enrolments) OR EXISTS (SELECT FROM cutover_units)
	ELSE EXISTS (SELECT FROM enrolments WHERE person = q.person) END)`

// DueWrites returns the records that have waited longest for a writer with this permit.
func (s *Store) DueWrites(ctx context.Context, permit string, limit int) ([]Write, error) {
	return s.writes(ctx, `
		SELECT person FROM cerebrum_queue WHERE `+notDeclined+` AND due_at <= now() ORDER BY due_at LIMIT $2`,
		permit, limit)
}

// HasDueWrites reports whether DueWrites would return any.
func (q queries) HasDueWrites(ctx context.Context, permit string) (bool, error) {
	return get[bool](ctx, q, "look in Cerebrum's queue", `
		SELECT EXISTS (SELECT FROM cerebrum_queue WHERE `+notDeclined+` AND due_at <= now())`, permit)
}

// QueueWrites has people written in order, at a pace unless perSecond is 0.
func (q queries) QueueWrites(ctx context.Context, ids []intermediate.ID, perSecond float64) error {
	return q.exec(ctx, "queue writes to Cerebrum", `
		INSERT INTO cerebrum_queue (person, due_at)
		SELECT id, now() + make_interval(secs => coalesce((place - 1) / nullif($2::float8, 0), 0))
		FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, place) ORDER BY id`+requeue, pq.Array(ids), perSecond)
}

// QueueEnrolled has everyone who is enrolled written again.
func (q queries) QueueEnrolled(ctx context.Context) error {
	return q.exec(ctx, "queue those who are enrolled", `
		INSERT INTO cerebrum_queue (person) SELECT person FROM enrolments ORDER BY 1 ON CONFLICT DO NOTHING`)
}

// QueueEnrolledUnder has those who are enrolled under some stedkode prefixes written again, after a while.
func (q queries) QueueEnrolledUnder(ctx context.Context, prefixes []string, after time.Duration) error {
	return q.exec(ctx, "queue those who are enrolled", `
		INSERT INTO cerebrum_queue (person, due_at)
		SELECT person, now() + make_interval(secs => $2) FROM enrolments WHERE unit ^@ ANY ($1) ORDER BY 1
		ON CONFLICT (person) DO UPDATE SET ticket = excluded.ticket, declined_by = '{}', has_case = false`,
		pq.Array(prefixes), after.Seconds())
}

// CountWrites returns how many of those queued before a ticket have not been dealt with.
func (q queries) CountWrites(ctx context.Context, permit string, before int64) (int, error) {
	return get[int](ctx, q, "count Cerebrum's queue", `
		SELECT count(*) FROM cerebrum_queue WHERE `+notDeclined+` AND ticket < $2 AND NOT has_case`, permit, before)
}

// AwaitingFetch returns those whom a writer has had fetched afresh, and will not write until then.
func (q queries) AwaitingFetch(ctx context.Context) ([]intermediate.ID, error) {
	return list[intermediate.ID](ctx, q, "read who awaits a fetch", `
		SELECT person FROM cerebrum_queue WHERE refetch_after IS NOT NULL AND NOT has_case ORDER BY person`)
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
		return fmt.Errorf("save what an undo needs: %w", err)
	}
	err = cases.Exec(ctx, s.db, `
		INSERT INTO cases (person, cause, subject, origin, detail)
		SELECT *, $4, '' FROM unnest($1::bigint[], $2::text[], $3::text[]) ON CONFLICT DO NOTHING`, mailOrigin)
	return failed("open cases about mail addresses", err)
}

// Finished is a Write that a writer is done with.
type Finished struct {
	Write Write
	// Entity is the person who now follows the record, or 0.
	Entity   int64
	Deceased bool
	Cases    []hrimport.Case
	Tally    hrimport.Tally
	// RetryIn keeps the record in the queue, because of its cases.
	RetryIn time.Duration
	// Refetch has the employee fetched afresh. The record stays in the queue, and is tried again in RetryIn.
	Refetch bool
	// Declined leaves the record in the queue for a writer with another permit. So does Undone, which also
	// ends the enrolment.
	Declined, Undone bool
}

// FinishWrites records what became of a batch. A record that has been queued again since it was read, or that
// another writer has finished first, keeps its place in the queue and its cases.
func (s *Store) FinishWrites(ctx context.Context, permit string, batch []Finished) error {
	err := s.Update(ctx, func(tx Tx) error {
		current, err := lockUnchanged(ctx, tx, batch)
		if err != nil {
			return err
		}
		if err := saveStandings(ctx, tx, batch); err != nil {
			return err
		}
		if err := dequeue(ctx, tx, permit, current); err != nil {
			return err
		}
		if err := refetch(ctx, tx, current); err != nil {
			return err
		}
		return addToTally(ctx, tx, batch)
	})
	return failed("finish writes to Cerebrum", err)
}

// lockUnchanged returns those whose row in the queue still has the ticket that it was read with.
func lockUnchanged(ctx context.Context, tx Tx, batch []Finished) ([]Finished, error) {
	var rows postgres.Columns
	byID := make(map[intermediate.ID]Finished, len(batch))
	for _, f := range batch {
		rows.Add(f.Write.ID, f.Write.ticket)
		byID[f.Write.ID] = f
	}
	var ids []intermediate.ID
	err := rows.Select(ctx, tx.db, &ids, `
		SELECT person FROM cerebrum_queue q
		JOIN unnest($1::bigint[], $2::bigint[]) AS w (person, ticket) USING (person, ticket)
		WHERE q.person = ANY ($1) ORDER BY person FOR UPDATE OF q`)
	current := make([]Finished, len(ids))
	for i, id := range ids {
		current[i] = byID[id]
	}
	return current, err
}

func saveStandings(ctx context.Context, tx Tx, batch []Finished) error {
	var rows postgres.Columns
	for _, f := range batch {
		stored := f.Write.Enrolment
		isNews := f.Entity != stored.Entity || f.Deceased != stored.Deceased
		if isNews && !f.Declined && !f.Undone {
			rows.Add(f.Write.ID, f.Entity, f.Deceased)
		}
	}
	return rows.Exec(ctx, tx.db, `
		UPDATE enrolments e SET entity_id = w.entity_id, deceased = w.deceased,
			maintained_since = coalesce(maintained_since, CASE WHEN w.entity_id <> 0 THEN now() END)
		FROM unnest($1::bigint[], $2::bigint[], $3::bool[]) AS w (person, entity_id, deceased)
		WHERE e.person = ANY ($1) AND e.person = w.person`)
}

func dequeue(ctx context.Context, tx Tx, permit string, batch []Finished) error {
	var done, declined, undone, retried postgres.Columns
	var cases caseChanges
	for _, f := range batch {
		// Someone who is enrolled keeps their cases, since they are still to be written.
		if !f.Declined || !f.Write.Enrolment.IsEnrolled {
			cases.replace(f.Write.ID, f.Cases)
		}
		switch {
		case f.Undone:
			undone.Add(f.Write.ID)
			declined.Add(f.Write.ID)
		case f.Declined:
			declined.Add(f.Write.ID)
		case f.RetryIn > 0:
			retried.Add(f.Write.ID, f.RetryIn.Seconds(), f.Refetch)
		default:
			done.Add(f.Write.ID)
		}
	}

	if err := done.Exec(ctx, tx.db, `DELETE FROM cerebrum_queue WHERE person = ANY ($1::bigint[])`); err != nil {
		return err
	}
	if err := undone.Exec(ctx, tx.db, `DELETE FROM enrolments WHERE person = ANY ($1::bigint[])`); err != nil {
		return err
	}
	err := declined.Exec(ctx, tx.db, `
		UPDATE cerebrum_queue SET declined_by = declined_by || $2::text, has_case = false, refetch_after = NULL
		WHERE person = ANY ($1::bigint[])`, permit)
	if err != nil {
		return err
	}
	// The new ticket shuts out another writer's batch that was read before this one finished.
	err = retried.Exec(ctx, tx.db, `
		UPDATE cerebrum_queue q SET
			has_case = NOT refetch, ticket = nextval('tickets'), due_at = now() + make_interval(secs => wait),
			refetch_after = CASE WHEN refetch THEN refetch_after END
		FROM unnest($1::bigint[], $2::float8[], $3::bool[]) AS r (person, wait, refetch)
		WHERE q.person = ANY ($1) AND q.person = r.person`)
	if err != nil {
		return err
	}
	return cases.apply(ctx, tx, cerebrumOrigin)
}

// refetch asks only once, however often the write is tried meanwhile.
func refetch(ctx context.Context, tx Tx, batch []Finished) error {
	var wanted postgres.Columns
	for _, f := range batch {
		if f.Refetch {
			wanted.Add(f.Write.ID)
		}
	}
	var asked []intermediate.ID
	err := wanted.Select(ctx, tx.db, &asked, `
		UPDATE cerebrum_queue SET refetch_after = nextval('tickets')
		WHERE person = ANY ($1::bigint[]) AND refetch_after IS NULL RETURNING person`)
	if err != nil {
		return err
	}
	return tx.AddWork(ctx, EmployeeRequests(asked, "Cerebrum may be ahead of the record")...)
}
