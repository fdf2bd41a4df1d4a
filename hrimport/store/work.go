package store

import (
	"context"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// mergeRequests ends a statement that has defined requests (kind, subject, ticket, urgent, announced, cause).
const mergeRequests = `
	INSERT INTO work AS w (kind, subject, first_ticket, last_ticket, urgent, announced, cause)
	SELECT kind, subject, min(ticket), max(ticket), bool_or(urgent), bool_or(announced),
	       (array_agg(cause ORDER BY urgent DESC, ticket DESC))[1]
	FROM requests GROUP BY kind, subject ORDER BY kind, subject
	ON CONFLICT (kind, subject) DO UPDATE SET
		first_ticket = least(w.first_ticket, excluded.first_ticket),
		last_ticket = greatest(w.last_ticket, excluded.last_ticket),
		urgent = w.urgent OR excluded.urgent,
		announced = w.announced OR excluded.announced,
		cause = CASE WHEN w.urgent AND NOT excluded.urgent THEN w.cause ELSE excluded.cause END,
		due_at = least(w.due_at, excluded.due_at),
		attempts = CASE WHEN excluded.urgent THEN 0 ELSE w.attempts END`

// Request asks the daemon for a fetch.
type Request struct {
	Subject dfo.Subject
	Cause   string
	// Urgent work goes before wake-ups and retries.
	Urgent bool
}

// EmployeeRequests returns requests that are not urgent.
func EmployeeRequests(ids []intermediate.ID, cause string) []Request {
	requests := make([]Request, len(ids))
	for i, id := range ids {
		requests[i] = Request{Subject: dfo.Subject{Kind: dfo.Employees, ID: id}, Cause: cause}
	}
	return requests
}

// AddWork stores requests. All that wait for one subject become one fetch.
func (q queries) AddWork(ctx context.Context, requests ...Request) error {
	var rows postgres.Columns
	for _, request := range requests {
		rows.Add(request.Subject.Kind, request.Subject.ID, request.Urgent, storable(request.Cause))
	}
	return failed("ask for fetches", rows.Exec(ctx, q.db, `
		WITH requests AS (
			SELECT *, nextval('tickets') AS ticket, false AS announced
			FROM unnest($1::text[], $2::bigint[], $3::bool[], $4::text[]) AS r (kind, subject, urgent, cause)
		)`+mergeRequests))
}

// Done is a fetch whose answer has been dealt with.
type Done struct {
	dfo.Subject
	Ticket Ticket
	// FoundNothing means that the answer held nothing new. If an event asked for it, it gets a second look.
	FoundNothing bool
}

func (d Done) addTo(columns *postgres.Columns) {
	columns.Add(d.Kind, d.ID, d.Ticket.Number, d.Ticket.Drawn, d.FoundNothing)
}

// doneRows reads the columns of Done.
const doneRows = `unnest($1::text[], $2::bigint[], $3::bigint[], $4::timestamptz[], $5::bool[])
	AS d (kind, subject, ticket, drawn, found_nothing)`

// FinishJobs settles all that was asked of the subjects before their fetches began, and adds the work that follows.
func (t Tx) FinishJobs(ctx context.Context, jobs []Done, following []Request) error {
	var done postgres.Columns
	for _, job := range jobs {
		job.addTo(&done)
	}
	if err := t.deleteDueTimes(ctx, &done); err != nil {
		return err
	}
	// Employees sort before positions and units, so this keeps to the order of locks.
	if err := t.AddWork(ctx, following...); err != nil {
		return err
	}
	return t.deleteWork(ctx, &done)
}

// finish takes the columns of Done.
func (t Tx) finish(ctx context.Context, done *postgres.Columns) error {
	if err := t.deleteDueTimes(ctx, done); err != nil {
		return err
	}
	return t.deleteWork(ctx, done)
}

// deleteWork keeps a row that has a request from after the fetch began, so that it is fetched again.
func (t Tx) deleteWork(ctx context.Context, done *postgres.Columns) error {
	return failed("finish work", done.Exec(ctx, t.db, `
		WITH fetched AS MATERIALIZED (
			SELECT w.kind, w.subject, d.ticket, d.drawn, w.last_ticket < d.ticket AS answered,
			       w.announced AND d.found_nothing AS is_early
			FROM work w JOIN `+doneRows+` USING (kind, subject)
			WHERE d.ticket <= `+lastTicket+` ORDER BY 1, 2 FOR UPDATE OF w
		), again AS (
			INSERT INTO second_looks SELECT kind, subject, now() + interval '1 minute' FROM fetched WHERE is_early
			ON CONFLICT (kind, subject) DO UPDATE SET due_at = excluded.due_at
		), deleted AS (
			DELETE FROM work w USING fetched f WHERE (w.kind, w.subject) = (f.kind, f.subject) AND answered
		)
		UPDATE work w SET
			first_ticket = greatest(first_ticket, ticket), requested_at = greatest(requested_at, drawn),
			attempts = 0, failing_since = NULL, last_error = '', due_at = least(due_at, now()),
			lease = nullif(lease, ticket), lease_until = CASE WHEN lease = ticket THEN '-infinity' ELSE lease_until END
		FROM fetched f WHERE (w.kind, w.subject) = (f.kind, f.subject) AND NOT answered`))
}

// FireSecondLooks turns those that are due into work. It returns how many there were.
func (q queries) FireSecondLooks(ctx context.Context, limit int) (int, error) {
	return q.count(ctx, "make second looks due", `
		WITH fired AS (
			DELETE FROM second_looks WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM second_looks s WHERE due_at <= now()
				AND NOT EXISTS (SELECT FROM work w WHERE (w.kind, w.subject) = (s.kind, s.subject))
				LIMIT $1 FOR UPDATE SKIP LOCKED))
			RETURNING kind, subject
		), requests AS (
			SELECT *, nextval('tickets') AS ticket, false AS urgent, false AS announced, 'second look' AS cause FROM fired
		)`+mergeRequests, limit)
}

// RetryNow makes all failing fetches from DFØ due, for when it is back after an outage.
func (q queries) RetryNow(ctx context.Context) error {
	return q.exec(ctx, "retry failing fetches", `
		UPDATE work SET due_at = now(), attempts = 0 WHERE (kind, subject) IN (
			SELECT kind, subject FROM work WHERE attempts > 0 AND kind <> 'dfo:organisasjoner'
			ORDER BY 1, 2 FOR UPDATE)`)
}

// ProbeCandidates returns employees with whom to test whether DFØ is back: the one who last succeeded
// and, in case there is none or that one has broken, two who are waiting.
func (q queries) ProbeCandidates(ctx context.Context) ([]intermediate.ID, error) {
	return list[intermediate.ID](ctx, q, "choose employees to probe with", `
		(SELECT id FROM fetches JOIN people USING (id) WHERE active ORDER BY ticket DESC LIMIT 1)
		UNION (SELECT subject FROM work WHERE kind = 'dfo:ansatte' ORDER BY attempts, last_ticket DESC LIMIT 1)
		UNION (SELECT subject FROM work WHERE kind = 'dfo:ansatte' ORDER BY random() LIMIT 1)`)
}
