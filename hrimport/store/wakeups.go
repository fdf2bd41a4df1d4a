package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
	"dfoimport/internal/postgres"
)

// returnAllowance is how long after nbf we wait for the scheduler, before PostgreSQL makes a time due itself.
const returnAllowance = 20 * time.Second

type dueTimes struct{ rows postgres.Columns }

// add plans a time. With publish, a wake-up for it goes to the outbox, unless it was planned already.
func (d *dueTimes) add(subject dfo.Subject, at time.Time, allowance time.Duration, publish bool) {
	d.rows.Add(subject.Kind, subject.ID, at, at.Add(allowance), publish)
}

func (d *dueTimes) plan(ctx context.Context, tx *sqlx.Tx) error {
	return d.rows.Exec(ctx, tx, `
		WITH wanted AS (
			SELECT kind, subject, due_at, min(fallback_at) AS fallback_at, bool_and(publish) AS publish
			FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], $4::timestamptz[], $5::bool[]) AS t (kind, subject, due_at, fallback_at, publish)
			GROUP BY 1, 2, 3
		), planned AS (
			INSERT INTO wakeups AS u (kind, subject, due_at, fallback_at)
			SELECT kind, subject, due_at, fallback_at FROM wanted t
			WHERE NOT EXISTS (SELECT FROM wakeups WHERE (kind, subject, due_at) = (t.kind, t.subject, t.due_at) AND fallback_at <= t.fallback_at)
			ORDER BY 1, 2, 3
			ON CONFLICT (kind, subject, due_at) DO UPDATE SET fallback_at = excluded.fallback_at WHERE excluded.fallback_at < u.fallback_at
			RETURNING kind, subject, due_at
		)
		INSERT INTO outbox (kind, subject, due_at)
		SELECT kind, subject, due_at FROM planned JOIN wanted USING (kind, subject, due_at) WHERE publish`)
}

// markReturned takes the columns kind, subject and due time.
func markReturned(ctx context.Context, tx *sqlx.Tx, returned *postgres.Columns) error {
	return returned.Exec(ctx, tx, `
		UPDATE wakeups SET fired_at = now() WHERE ctid = ANY (ARRAY(
			SELECT u.ctid FROM wakeups u
			JOIN unnest($1::text[], $2::bigint[], $3::timestamptz[]) AS r (kind, subject, due_at) USING (kind, subject, due_at)
			WHERE fired_at IS NULL FOR UPDATE OF u SKIP LOCKED))`)
}

// deleteDueTimes takes the columns of finish.
func deleteDueTimes(ctx context.Context, tx *sqlx.Tx, done *postgres.Columns) error {
	return done.Exec(ctx, tx, `
		DELETE FROM wakeups WHERE (kind, subject, due_at) IN (
			SELECT kind, subject, due_at FROM wakeups u
			JOIN unnest($1::text[], $2::bigint[], $3::bigint[], $4::timestamptz[]) AS d (kind, subject, ticket, drawn) USING (kind, subject)
			WHERE due_at <= drawn ORDER BY 1, 2, 3 FOR UPDATE OF u)`)
}

// FireOverdue turns into work the due times whose message came back early, or has not come back.
func (s *Store) FireOverdue(ctx context.Context) error {
	const batch = 2000
	for {
		lateness, err := selectAll[float64](ctx, s.db, `
			WITH fired AS (
				UPDATE wakeups SET fired_at = now() WHERE ctid = ANY (ARRAY(
					SELECT ctid FROM wakeups WHERE fired_at IS NULL AND fallback_at <= now() LIMIT $1 FOR UPDATE SKIP LOCKED))
				RETURNING kind, subject, due_at
			), requests AS (
				SELECT kind, subject, nextval('tickets') AS ticket, false AS urgent, 'wake-up' AS cause FROM fired
			), merged AS (`+mergeRequests+`)
			SELECT extract(epoch FROM now() - due_at) FROM fired`, batch)
		for _, seconds := range lateness {
			metrics.Lateness.WithLabelValues("database").Observe(seconds)
		}
		if len(lateness) > 0 {
			s.announceWork()
		}
		if len(lateness) < batch {
			return err
		}
	}
}

// SendOutbox hands up to limit wake-ups to publish, and forgets them once it succeeds. It returns how
// many it took. Those whose time has passed are dropped, since FireOverdue has them.
func (s *Store) SendOutbox(ctx context.Context, limit int, publish func([]message.Message) error) (int, error) {
	var taken []WakeUp
	err := s.transact(ctx, func(tx *sqlx.Tx) (err error) {
		taken, err = selectAll[WakeUp](ctx, tx, `
			DELETE FROM outbox WHERE id = ANY (ARRAY(SELECT id FROM outbox ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED))
			RETURNING kind, subject, due_at, due_at < now() - make_interval(secs => $2) AS fired`, limit, returnAllowance.Seconds())
		var messages []message.Message
		for _, wakeUp := range taken {
			if !wakeUp.Fired {
				messages = append(messages, wakeUp.WakeUp(wakeUp.DueAt))
			}
		}
		if len(messages) == 0 {
			return err
		}
		return publish(messages)
	})
	return len(taken), err
}

// WakeUp is a planned time.
type WakeUp struct {
	dfo.Subject
	DueAt time.Time `db:"due_at" json:"due_at"`
	// Fired means that it has become work, whose fetch is not committed yet.
	Fired bool `db:"fired" json:"fired"`
}

// WakeUps returns what is planned, soonest first. No ids, or a zero time, select all.
func (s *Store) WakeUps(ctx context.Context, ids []intermediate.ID, until time.Time, limit int) ([]WakeUp, error) {
	return selectAll[WakeUp](ctx, s.db, `
		SELECT kind, subject, due_at, fired_at IS NOT NULL AS fired FROM wakeups
		WHERE kind IN ('dfo:ansatte', 'dfo:stillinger', 'dfo:organisasjoner')
		  AND ($1::bigint[] IS NULL OR subject = ANY ($1)) AND ($2::timestamptz IS NULL OR due_at < $2)
		ORDER BY due_at, kind, subject LIMIT $3`, pq.Array(ids), nullTime(until), limit)
}

// Stale returns people whose record has a change behind it, and whose wake-up has failed for 24 hours.
// While the import is paused, every fetch counts as failing.
func (s *Store) Stale(ctx context.Context, paused bool) ([]intermediate.ID, error) {
	return selectAll[intermediate.ID](ctx, s.db, `
		SELECT DISTINCT id FROM wakeups JOIN people ON id = subject
		WHERE kind = 'dfo:ansatte' AND fired_at < now() - interval '24 hours'
		  AND next_change <= (now() AT TIME ZONE 'Europe/Oslo')::date
		  AND ($1 OR EXISTS (SELECT FROM work w WHERE (w.kind, w.subject) = ('dfo:ansatte', id) AND failing_since IS NOT NULL))`, paused)
}
