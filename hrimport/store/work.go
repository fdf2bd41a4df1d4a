package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// LeaseTime is how long a claim lasts unless it is renewed, and so how soon a dead copy's work is taken over.
const LeaseTime = 12 * time.Second

// mergeRequests ends a statement that has defined requests (kind, subject, ticket, urgent, cause).
const mergeRequests = `
	INSERT INTO work AS w (kind, subject, first_ticket, last_ticket, urgent, cause)
	SELECT kind, subject, min(ticket), max(ticket), bool_or(urgent), (array_agg(cause ORDER BY urgent DESC, ticket DESC))[1]
	FROM requests GROUP BY kind, subject ORDER BY kind, subject
	ON CONFLICT (kind, subject) DO UPDATE SET
		first_ticket = least(w.first_ticket, excluded.first_ticket),
		last_ticket = greatest(w.last_ticket, excluded.last_ticket),
		urgent = w.urgent OR excluded.urgent,
		cause = CASE WHEN w.urgent AND NOT excluded.urgent THEN w.cause ELSE excluded.cause END,
		due_at = least(w.due_at, excluded.due_at),
		attempts = CASE WHEN excluded.urgent THEN 0 ELSE w.attempts END`

// Job is work that this copy has claimed. Its ticket is its lease.
type Job struct {
	dfo.Subject
	Ticket
	Urgent      bool      `db:"urgent"`
	Cause       string    `db:"cause"`
	Attempts    int       `db:"attempts"`
	RequestedAt time.Time `db:"requested_at"`
}

// NewWork signals that this process has added work. Work from other processes is found by polling.
func (s *Store) NewWork() <-chan struct{} { return s.newWork }

func (s *Store) announceWork() {
	select {
	case s.newWork <- struct{}{}:
	default:
	}
}

// Request asks the daemon to fetch subjects when it has nothing urgent to do.
func (s *Store) Request(ctx context.Context, cause string, subjects ...dfo.Subject) error {
	var rows postgres.Columns
	for _, subject := range subjects {
		rows.Add(subject.Kind, subject.ID)
	}
	return rows.Exec(ctx, s.db, `
		WITH requests AS (
			SELECT kind, subject, nextval('tickets') AS ticket, false AS urgent, $3::text AS cause
			FROM unnest($1::text[], $2::bigint[]) AS r (kind, subject)
		)`+mergeRequests, storable(cause))
}

// Lane is a kind of work that is claimed by itself.
type Lane string

// The lanes, as conditions on a row of work. A message does not wait for a wake-up that has leased its
// employee: the tickets settle which of the two fetches counts.
const (
	Messages Lane = `kind <> 'dfo:organisasjoner' AND urgent AND (lease_until < now() OR NOT lease_urgent)`
	WakeUps  Lane = `kind <> 'dfo:organisasjoner' AND NOT urgent AND lease_until < now() AND attempts = 0`
	Retries  Lane = `kind <> 'dfo:organisasjoner' AND NOT urgent AND lease_until < now() AND attempts > 0`
	Refresh  Lane = `kind = 'dfo:organisasjoner' AND lease_until < now()`
)

// Claim leases due work, the longest waiting first.
func (s *Store) Claim(ctx context.Context, lane Lane, limit int) ([]Job, error) {
	return selectAll[Job](ctx, s.db, `
		UPDATE work SET lease = nextval('tickets'), lease_urgent = urgent, lease_until = now() + make_interval(secs => $2)
		WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM work WHERE `+string(lane)+` AND due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING kind, subject, lease AS ticket, now() AS drawn, urgent, cause, attempts, requested_at`, limit, LeaseTime.Seconds())
}

// leased selects and locks the rows that the first three columns of a statement still hold the lease on.
const leased = `
	SELECT w.kind, w.subject FROM work w
	JOIN unnest($1::text[], $2::bigint[], $3::bigint[]) AS j (kind, subject, lease) USING (kind, subject, lease)
	ORDER BY 1, 2 FOR UPDATE OF w`

func leases(jobs []Job) *postgres.Columns {
	var rows postgres.Columns
	for _, job := range jobs {
		rows.Add(job.Kind, job.ID, job.Number)
	}
	return &rows
}

// Renew extends the leases on jobs.
func (s *Store) Renew(ctx context.Context, jobs []Job) error {
	return leases(jobs).Exec(ctx, s.db, `
		UPDATE work SET lease_until = now() + make_interval(secs => $4) WHERE (kind, subject) IN (`+leased+`)`, LeaseTime.Seconds())
}

// Release gives jobs back without using up an attempt.
func (s *Store) Release(ctx context.Context, jobs []Job) error {
	return leases(jobs).Exec(ctx, s.db, `
		UPDATE work SET lease = NULL, lease_until = '-infinity' WHERE (kind, subject) IN (`+leased+`)`)
}

// Failure is a job that failed.
type Failure struct {
	Job
	Err     error
	RetryIn time.Duration
}

// Fail plans retries. A job that got a new request while it ran is retried at once.
func (s *Store) Fail(ctx context.Context, failures ...Failure) error {
	var rows postgres.Columns
	for _, f := range failures {
		rows.Add(f.Kind, f.ID, f.Number, storable(intermediate.Scrub(f.Err.Error())), f.RetryIn.Seconds())
	}
	return rows.Exec(ctx, s.db, `
		UPDATE work w SET
			lease = NULL, lease_until = '-infinity', last_error = f.error, failing_since = coalesce(failing_since, now()),
			attempts = attempts + 1,
			urgent = urgent AND last_ticket > lease,
			due_at = CASE WHEN last_ticket > lease THEN due_at ELSE now() + make_interval(secs => f.wait) END
		FROM unnest($1::text[], $2::bigint[], $4::text[], $5::float8[]) AS f (kind, subject, error, wait)
		WHERE (w.kind, w.subject) = (f.kind, f.subject) AND (w.kind, w.subject) IN (`+leased+`)`)
}

// RetryNow makes all failing fetches from DFØ due, for when it is back after an outage.
func (s *Store) RetryNow(ctx context.Context) error {
	_, err := s.exec(ctx, `
		UPDATE work SET due_at = now(), attempts = 0 WHERE (kind, subject) IN (
			SELECT kind, subject FROM work WHERE attempts > 0 AND kind <> 'dfo:organisasjoner' ORDER BY 1, 2 FOR UPDATE)`)
	return err
}

// ProbeCandidates returns employees with whom to test whether DFØ is back: the one who last succeeded
// and, in case there is none or that one has broken, two who are waiting.
func (s *Store) ProbeCandidates(ctx context.Context) ([]intermediate.ID, error) {
	return selectAll[intermediate.ID](ctx, s.db, `
		(SELECT id FROM fetches JOIN people USING (id) WHERE active ORDER BY ticket DESC LIMIT 1)
		UNION (SELECT subject FROM work WHERE kind = 'dfo:ansatte' ORDER BY attempts, last_ticket DESC LIMIT 1)
		UNION (SELECT subject FROM work WHERE kind = 'dfo:ansatte' ORDER BY random() LIMIT 1)`)
}

// Holders is what DFØ answered to a job for a position.
type Holders struct {
	Job
	Employees []intermediate.ID
}

// FinishPositions replaces jobs for positions by work for their holders and for those stored on them.
func (s *Store) FinishPositions(ctx context.Context, positions []Holders) error {
	var holders, done postgres.Columns
	for _, p := range positions {
		done.Add(p.Kind, p.ID, p.Number, p.Drawn)
		cause := "position " + p.ID.String() + ", " + p.Cause
		for _, employee := range append([]intermediate.ID{0}, p.Employees...) {
			holders.Add(p.ID, employee, p.Urgent, cause)
		}
	}
	defer s.announceWork()
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		if err := deleteDueTimes(ctx, tx, &done); err != nil {
			return err
		}
		err := holders.Exec(ctx, tx, `
			WITH named AS (
				SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bool[], $4::text[]) AS h (position, subject, urgent, cause)
			), requests AS (
				SELECT 'dfo:ansatte' AS kind, *, nextval('tickets') AS ticket FROM (
					SELECT subject, urgent, cause FROM named WHERE subject <> 0
					UNION ALL
					SELECT id, urgent, cause FROM named JOIN people ON positions @> ARRAY[position] WHERE subject = 0
				) AS concerned
			)`+mergeRequests)
		if err != nil {
			return err
		}
		return deleteWork(ctx, tx, &done)
	})
}

// finish settles all that was asked of subjects before their fetches began. The columns are kind, subject,
// ticket and the time when it was drawn.
func finish(ctx context.Context, tx *sqlx.Tx, done *postgres.Columns) error {
	if err := deleteDueTimes(ctx, tx, done); err != nil {
		return err
	}
	return deleteWork(ctx, tx, done)
}

// deleteWork keeps a row that has a request from after the fetch began, so that it is fetched again.
func deleteWork(ctx context.Context, tx *sqlx.Tx, done *postgres.Columns) error {
	return done.Exec(ctx, tx, `
		WITH fetched AS MATERIALIZED (
			SELECT w.kind, w.subject, d.ticket, d.drawn, w.last_ticket < d.ticket AS answered
			FROM work w JOIN unnest($1::text[], $2::bigint[], $3::bigint[], $4::timestamptz[]) AS d (kind, subject, ticket, drawn) USING (kind, subject)
			ORDER BY 1, 2 FOR UPDATE OF w
		), deleted AS (
			DELETE FROM work w USING fetched f WHERE (w.kind, w.subject) = (f.kind, f.subject) AND answered
		)
		UPDATE work w SET
			first_ticket = greatest(first_ticket, ticket), requested_at = greatest(requested_at, drawn),
			attempts = 0, failing_since = NULL, last_error = '', due_at = least(due_at, now()),
			lease = nullif(lease, ticket), lease_until = CASE WHEN lease = ticket THEN '-infinity' ELSE lease_until END
		FROM fetched f WHERE (w.kind, w.subject) = (f.kind, f.subject) AND NOT answered`)
}

// PendingFetch is work that is not finished.
type PendingFetch struct {
	dfo.Subject
	RequestedAt time.Time `db:"requested_at" json:"requested_at"`
	DueAt       time.Time `db:"due_at" json:"due_at"`
	Attempts    int       `db:"attempts" json:"attempts"`
	LastError   string    `db:"last_error" json:"last_error"`
}

// Pending returns the unfinished work for an employee and for the positions given.
func (s *Store) Pending(ctx context.Context, employee intermediate.ID, positions []intermediate.ID) ([]PendingFetch, error) {
	return selectAll[PendingFetch](ctx, s.db, `
		SELECT kind, subject, requested_at, due_at, attempts, last_error FROM work
		WHERE (kind, subject) = ('dfo:ansatte', $1) OR (kind = 'dfo:stillinger' AND subject = ANY ($2)) ORDER BY kind`,
		employee, pq.Array(positions))
}
