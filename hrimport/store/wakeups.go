package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// DueTime is a time at which a subject is to be fetched.
type DueTime struct {
	Subject dfo.Subject
	At      time.Time
	// Allowance is how long after At we wait for its message, before FireOverdue makes it work.
	Allowance time.Duration
	// Publish puts a wake-up for it in the outbox, unless it was planned already.
	Publish bool
}

// PlanDueTimes stores due times. Of two for one subject and time, the shorter allowance holds.
func (q queries) PlanDueTimes(ctx context.Context, times []DueTime) error {
	var rows postgres.Columns
	for _, due := range times {
		rows.Add(due.Subject.Kind, due.Subject.ID, due.At, due.At.Add(due.Allowance), due.Publish)
	}
	return failed("plan wake-ups", rows.Exec(ctx, q.db, `
		WITH wanted AS (
			SELECT kind, subject, due_at, min(fallback_at) AS fallback_at, bool_and(publish) AS publish
			FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], $4::timestamptz[], $5::bool[])
			     AS t (kind, subject, due_at, fallback_at, publish)
			GROUP BY 1, 2, 3
		), planned AS (
			INSERT INTO wakeups AS u (kind, subject, due_at, fallback_at)
			SELECT kind, subject, due_at, fallback_at FROM wanted t
			WHERE NOT EXISTS (
				SELECT FROM wakeups
				WHERE (kind, subject, due_at) = (t.kind, t.subject, t.due_at) AND fallback_at <= t.fallback_at)
			ORDER BY 1, 2, 3
			ON CONFLICT (kind, subject, due_at) DO UPDATE SET fallback_at = excluded.fallback_at
			WHERE excluded.fallback_at < u.fallback_at
			RETURNING kind, subject, due_at
		)
		INSERT INTO outbox (kind, subject, due_at)
		SELECT kind, subject, due_at FROM planned JOIN wanted USING (kind, subject, due_at) WHERE publish`))
}

// MarkReturned notes that the messages for some due times have come, so that FireOverdue leaves them alone.
func (q queries) MarkReturned(ctx context.Context, times []DueTime) error {
	var rows postgres.Columns
	for _, due := range times {
		rows.Add(due.Subject.Kind, due.Subject.ID, due.At)
	}
	return failed("mark wake-ups as returned", rows.Exec(ctx, q.db, `
		UPDATE wakeups SET fired_at = now() WHERE ctid = ANY (ARRAY(
			SELECT u.ctid FROM wakeups u
			JOIN unnest($1::text[], $2::bigint[], $3::timestamptz[]) AS r (kind, subject, due_at)
			USING (kind, subject, due_at)
			WHERE fired_at IS NULL FOR UPDATE OF u SKIP LOCKED))`))
}

// deleteDueTimes takes the columns of finish.
func (t Tx) deleteDueTimes(ctx context.Context, done *postgres.Columns) error {
	return failed("delete wake-ups", done.Exec(ctx, t.db, `
		DELETE FROM wakeups WHERE (kind, subject, due_at) IN (
			SELECT kind, subject, due_at FROM wakeups u JOIN `+doneRows+` USING (kind, subject)
			WHERE due_at <= drawn ORDER BY 1, 2, 3 FOR UPDATE OF u)`))
}

// FireOverdue turns into work up to limit due times whose allowance had run out at now. It returns those times.
func (q queries) FireOverdue(ctx context.Context, now time.Time, limit int) ([]time.Time, error) {
	return list[time.Time](ctx, q, "make wake-ups due", `
		WITH fired AS (
			UPDATE wakeups SET fired_at = $1 WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM wakeups WHERE fired_at IS NULL AND fallback_at <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
			RETURNING kind, subject, due_at
		), requests AS (
			SELECT kind, subject, nextval('tickets') AS ticket, false AS urgent, false AS announced, 'wake-up' AS cause
			FROM fired
		), merged AS (`+mergeRequests+`)
		SELECT due_at FROM fired`, now, limit)
}

// WakeUp is a planned time.
type WakeUp struct {
	dfo.Subject
	DueAt time.Time `db:"due_at" json:"due_at"`
	// Fired means that it has become work, whose fetch is not committed yet.
	Fired bool `db:"fired" json:"fired"`
}

// TakeOutbox removes up to limit wake-ups from the outbox, oldest first.
func (t Tx) TakeOutbox(ctx context.Context, limit int) ([]WakeUp, error) {
	return list[WakeUp](ctx, t.queries, "take from the outbox", `
		DELETE FROM outbox WHERE id = ANY (ARRAY(SELECT id FROM outbox ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING kind, subject, due_at`, limit)
}

// WakeUpFilter selects planned times. A zero field selects all.
type WakeUpFilter struct {
	// IDs are employees or positions.
	IDs   []intermediate.ID
	Until time.Time
	Limit int
}

// WakeUps returns what is planned, soonest first.
func (q queries) WakeUps(ctx context.Context, filter WakeUpFilter) ([]WakeUp, error) {
	var c conditions
	c.add(true, "kind = ANY (?)", pq.Array(dfo.Kinds)) // So that the primary key can find a subject.
	c.add(len(filter.IDs) > 0, "subject = ANY (?)", pq.Array(filter.IDs))
	c.add(!filter.Until.IsZero(), "due_at < ?", filter.Until)
	return list[WakeUp](ctx, q, "read wake-ups", `
		SELECT kind, subject, due_at, fired_at IS NOT NULL AS fired FROM wakeups`+c.where()+`
		ORDER BY due_at, kind, subject`+limitClause(filter.Limit), c.parameters...)
}

// Overdue is a person whose record has a change behind it, and whose wake-up has not been fetched.
type Overdue struct {
	ID        intermediate.ID
	IsFailing bool `db:"is_failing"`
}

// OverduePeople returns those whose wake-up became work before a time.
func (q queries) OverduePeople(ctx context.Context, firedBefore time.Time, today calendar.Date) ([]Overdue, error) {
	return list[Overdue](ctx, q, "find overdue wake-ups", `
		SELECT DISTINCT id, EXISTS (
			SELECT FROM work w WHERE (w.kind, w.subject) = ('dfo:ansatte', id) AND failing_since IS NOT NULL
		) AS is_failing
		FROM wakeups JOIN people ON id = subject
		WHERE kind = 'dfo:ansatte' AND fired_at < $1 AND next_change <= $2`, firedBefore, today)
}
