package store

import (
	"context"
	"time"
)

// Status is the state of the whole installation.
type Status struct {
	Institution string    `db:"institution" json:"institution"`
	Now         time.Time `db:"now" json:"now"`
	Daemons     int       `db:"daemons" json:"daemons"`
	People      int       `db:"people" json:"people"`
	Active      int       `db:"active" json:"active"`
	// Pending is work that is due, under way or failing.
	Pending       int        `db:"pending" json:"pending"`
	Failing       int        `db:"failing" json:"failing"`
	OldestPending *time.Time `db:"oldest_pending" json:"oldest_pending"`
	Parked        int        `db:"parked" json:"parked"`
	Held          int        `db:"held" json:"held"`
	Cases         int        `db:"cases" json:"cases"`
	WakeUps       int        `db:"wakeups" json:"wakeups"`
	Outbox        int        `db:"outbox" json:"outbox"`
	Enrolled      int        `db:"enrolled" json:"cerebrum_enrolled"`
	// Unwritten leaves out those who wait because of a case.
	Unwritten int `db:"unwritten" json:"cerebrum_pending"`
	// LastMessage leaves out our own wake-ups, probes and replays.
	LastMessage     *time.Time `db:"last_message" json:"last_message"`
	LastSync        *time.Time `db:"last_sync" json:"last_sync"`
	OrgregRefreshed *time.Time `db:"orgreg_refreshed" json:"orgreg_refreshed"`
	OrgregError     string     `db:"orgreg_error" json:"orgreg_error"`
	// ListingError is why the last sync could not see new hires.
	ListingError string `db:"sync_listing_error" json:"sync_listing_error"`
	// RunningSince is when the oldest copy of the daemon that is alive started.
	RunningSince *time.Time `db:"running_since" json:"running_since"`
	// OldestUnwritten is when the write that has waited longest fell due.
	OldestUnwritten *time.Time `db:"oldest_unwritten" json:"cerebrum_oldest_pending"`
}

// Status counts everything in one snapshot.
func (q queries) Status(ctx context.Context) (Status, error) {
	return get[Status](ctx, q, "read the status", `
		SELECT institution, now(), sync_finished_at AS last_sync, refreshed_at AS orgreg_refreshed,
			coalesce((SELECT nullif(last_error, '') FROM work WHERE kind = 'dfo:organisasjoner'), refusal)
				AS orgreg_error,
			sync_listing_error, people, active, failing, oldest_pending, unwritten, oldest_unwritten,
			working + (SELECT count(*) FROM wakeups WHERE fired_at IS NULL AND due_at <= now()) AS pending,
			(SELECT count(*) FROM journal WHERE state = 'parked') AS parked,
			daemons, running_since,
			(SELECT count(DISTINCT person) FROM holds) AS held,
			(SELECT count(*) FROM (SELECT DISTINCT cause, subject FROM cases) c) AS cases,
			(SELECT count(*) FROM wakeups) AS wakeups,
			(SELECT count(*) FROM outbox) AS outbox,
			(SELECT count(*) FROM enrolments) AS enrolled,
			(SELECT received_at FROM journal
			 WHERE NOT delayed AND replayed_by = '' AND routing_key NOT LIKE 'dfoimport.%'
			 ORDER BY received_at DESC LIMIT 1) AS last_message
		FROM installation, orgreg_replica,
			(SELECT count(*) AS people, count(*) FILTER (WHERE active) AS active FROM people) p,
			(SELECT count(*) AS daemons, min(started_at) AS running_since FROM daemons WHERE `+daemonIsAlive+`) d,
			(SELECT count(*) AS unwritten, min(due_at) AS oldest_unwritten FROM cerebrum_queue q WHERE `+isUnwritten+`) q,
			(SELECT count(*) AS working, count(failing_since) AS failing, min(requested_at) AS oldest_pending
			 FROM work WHERE kind <> 'dfo:organisasjoner' OR failing_since IS NULL) w`)
}
