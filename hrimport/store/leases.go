package store

import (
	"context"
	"time"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// LeaseTime is how long a claim lasts unless it is renewed, and so how soon a dead copy's work is taken over.
const LeaseTime = 12 * time.Second

// Job is work that this copy has claimed. Its ticket is its lease.
type Job struct {
	dfo.Subject
	Ticket
	Urgent      bool      `db:"urgent"`
	Cause       string    `db:"cause"`
	Attempts    int       `db:"attempts"`
	RequestedAt time.Time `db:"requested_at"`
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

// Claim leases due work, the longest waiting first. While the clocks disagree, none is due.
func (q queries) Claim(ctx context.Context, lane Lane, limit int) ([]Job, error) {
	return list[Job](ctx, q, "claim work", `
		UPDATE work SET
			lease = nextval('tickets'), lease_urgent = urgent, lease_until = now() + make_interval(secs => $2)
		WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM work WHERE `+string(lane)+` AND due_at <= now() AND NOT `+isReserved+`
			AND abs(extract(epoch FROM now() - $3)) <= $4
			ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING kind, subject, lease AS ticket, now() AS drawn, urgent, cause, attempts, requested_at`,
		limit, LeaseTime.Seconds(), q.hostClock(), clockTolerance.Seconds())
}

// leased selects and locks the rows that the first three columns of a statement still hold the lease on.
const leased = `
	SELECT w.kind, w.subject FROM work w
	JOIN unnest($1::text[], $2::bigint[], $3::bigint[]) AS j (kind, subject, lease) USING (kind, subject, lease)
	ORDER BY 1, 2 FOR UPDATE OF w`

func leasesOf(jobs []Job) *postgres.Columns {
	var rows postgres.Columns
	for _, job := range jobs {
		rows.Add(job.Kind, job.ID, job.Number)
	}
	return &rows
}

// Renew extends the leases on jobs.
func (q queries) Renew(ctx context.Context, jobs []Job) error {
	return failed("renew leases", leasesOf(jobs).Exec(ctx, q.db, `
		UPDATE work SET lease_until = now() + make_interval(secs => $4) WHERE (kind, subject) IN (`+leased+`)`,
		LeaseTime.Seconds()))
}

// GiveBack ends the leases on jobs, without using up an attempt.
func (q queries) GiveBack(ctx context.Context, jobs []Job) error {
	return failed("give work back", leasesOf(jobs).Exec(ctx, q.db, `
		UPDATE work SET lease = NULL, lease_until = '-infinity' WHERE (kind, subject) IN (`+leased+`)`))
}

// Failure is a job that failed.
type Failure struct {
	Job
	Err     error
	RetryIn time.Duration
}

// Fail plans retries. A job that got a new request while it ran is retried at once.
func (q queries) Fail(ctx context.Context, failures ...Failure) error {
	var rows postgres.Columns
	for _, f := range failures {
		rows.Add(f.Kind, f.ID, f.Number, storable(intermediate.Scrub(f.Err.Error())), f.RetryIn.Seconds())
	}
	return failed("plan retries", rows.Exec(ctx, q.db, `
		UPDATE work w SET
			lease = NULL, lease_until = '-infinity',
			last_error = f.error, failing_since = coalesce(failing_since, now()), attempts = attempts + 1,
			urgent = urgent AND last_ticket > lease,
			due_at = CASE WHEN last_ticket > lease THEN due_at ELSE now() + make_interval(secs => f.wait) END
		FROM unnest($1::text[], $2::bigint[], $4::text[], $5::float8[]) AS f (kind, subject, error, wait)
		WHERE (w.kind, w.subject) = (f.kind, f.subject) AND (w.kind, w.subject) IN (`+leased+`)`))
}
