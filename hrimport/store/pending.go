package store

import (
	"context"
	"time"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"

	"github.com/lib/pq"
)

// PendingFetch is work that is not finished.
type PendingFetch struct {
	dfo.Subject
	RequestedAt time.Time `db:"requested_at" json:"requested_at"`
	DueAt       time.Time `db:"due_at" json:"due_at"`
	Attempts    int       `db:"attempts" json:"attempts"`
	LastError   string    `db:"last_error" json:"last_error"`
	LastTicket  int64     `db:"last_ticket" json:"-"`
	// IsCurrent means that it is an employee whose record gives access, now or later.
	IsCurrent bool `db:"is_current" json:"current"`
}

// WorkFilter selects unfinished work. A zero field selects all.
type WorkFilter struct {
	Subjects []dfo.Subject
	// FailingSince selects work that has been failing since that time, or longer.
	FailingSince time.Time
	// Error is a part of the last error, in any case.
	Error string
}

// Pending returns the matching work.
func (q queries) Pending(ctx context.Context, filter WorkFilter) ([]PendingFetch, error) {
	var c conditions
	if len(filter.Subjects) > 0 {
		var kinds []dfo.Kind
		var ids []intermediate.ID
		for _, subject := range filter.Subjects {
			kinds = append(kinds, subject.Kind)
			ids = append(ids, subject.ID)
		}
		subjects := "unnest(" + c.parameter(pq.Array(kinds)) + "::text[], ?::bigint[])"
		c.add(true, "(kind, subject) IN (SELECT * FROM "+subjects+")", pq.Array(ids))
	}
	c.add(!filter.FailingSince.IsZero(), "failing_since <= ?", filter.FailingSince)
	c.add(filter.Error != "", "strpos(lower(last_error), lower(?)) > 0", storable(filter.Error))
	return list[PendingFetch](ctx, q, "read work", `
		SELECT kind, subject, requested_at, due_at, attempts, last_error, last_ticket,
		       kind = 'dfo:ansatte' AND EXISTS (SELECT FROM people WHERE id = subject AND current) AS is_current
		FROM work`+c.where()+` ORDER BY kind, subject`, c.parameters...)
}

// DropWork gives up fetches, and dismisses the messages that wait for them. It leaves one that has been asked
// for again since it was read.
func (t Tx) DropWork(ctx context.Context, fetches []PendingFetch, by string) error {
	var rows postgres.Columns
	for _, fetch := range fetches {
		rows.Add(fetch.Kind, fetch.ID, fetch.LastTicket)
	}
	return failed("drop fetches", rows.Exec(ctx, t.db, `
		WITH dropped AS (
			DELETE FROM work w USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS d (kind, subject, last_ticket)
			WHERE (w.kind, w.subject, w.last_ticket) = (d.kind, d.subject, d.last_ticket)
			RETURNING w.kind, w.subject, w.first_ticket, w.last_error
		), due AS (
			DELETE FROM wakeups u USING dropped d
			WHERE (u.kind, u.subject) = (d.kind, d.subject) AND u.due_at <= now() RETURNING u.kind, u.subject, u.due_at
		)
		UPDATE journal j SET state = 'dismissed', settled_by = $4, reason = d.last_error FROM dropped d
		WHERE (j.kind, j.subject) = (d.kind, d.subject) AND CASE j.state
			WHEN 'accepted' THEN j.id >= d.first_ticket
			WHEN 'waiting' THEN (j.kind, j.subject, j.nbf) IN (SELECT * FROM due)
			ELSE false END`, storable(by)))
}
