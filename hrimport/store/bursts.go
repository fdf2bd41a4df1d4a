package store

import (
	"context"
	"math"
	"time"

	"dfoimport/intermediate"
)

// waitingEmployees are those whom a burst can take. One whose fetch has failed keeps to its own retries.
const waitingEmployees = `kind = 'dfo:ansatte' AND attempts = 0`

// isReserved is true of a row of work that a burst is about to settle.
const isReserved = `(` + waitingEmployees + ` AND last_ticket < (
	SELECT CASE WHEN reserved_until > now() THEN reserved_below ELSE 0 END FROM bursts))`

// Waiting describes the employees who wait to be fetched.
type Waiting struct {
	Employees int
	// Newest is the ticket of the last request. Arrived counts those that are newer than the one asked about.
	Newest  int64
	Arrived int
	// MayList is false while another burst is under way, and during a pause.
	MayList bool `db:"may_list"`
	// ListingTime is how long the listings last took, or 0.
	ListingTime time.Duration `db:"listing_time"`
}

// Waiting counts them.
func (q queries) Waiting(ctx context.Context, lastSeen int64) (Waiting, error) {
	return get[Waiting](ctx, q, "count waiting employees", `
		SELECT w.*, paused_until <= now() AS may_list, listing_time FROM bursts, (
			SELECT count(*) AS employees, coalesce(max(last_ticket), 0) AS newest,
			       count(*) FILTER (WHERE last_ticket > $1) AS arrived
			FROM work WHERE `+waitingEmployees+`) w`, lastSeen)
}

// Reservation is one burst's hold on the waiting work.
type Reservation int64

// longestBurst is when another copy may begin, if this one has died.
const longestBurst = 15 * time.Minute

// Reserve keeps the waiting employees from being claimed for a while, also those who are yet to come. It reports
// false if another copy was first.
func (q queries) Reserve(ctx context.Context, lasts time.Duration) (Reservation, bool, error) {
	reserved, err := list[Reservation](ctx, q, "reserve work for a burst", `
		UPDATE bursts SET
			reservation = nextval('tickets'), reserved_below = $3,
			reserved_until = now() + make_interval(secs => $1), paused_until = now() + make_interval(secs => $2)
		WHERE paused_until <= now() RETURNING reservation`, lasts.Seconds(), longestBurst.Seconds(), math.MaxInt64)
	if len(reserved) == 0 {
		return 0, false, err
	}
	return reserved[0], true, nil
}

// CloseReservation leaves out of it the newest of those who wait, and all who come later. It then lasts from now.
func (q queries) CloseReservation(ctx context.Context, reservation Reservation, spared int, lasts time.Duration) error {
	return q.exec(ctx, "close a burst", `
		UPDATE bursts SET reserved_until = now() + make_interval(secs => $3), reserved_below = coalesce((
			SELECT last_ticket + 1 FROM work WHERE `+waitingEmployees+` ORDER BY last_ticket DESC OFFSET $2 LIMIT 1), 0)
		WHERE reservation = $1`, reservation, spared, lasts.Seconds())
}

// ActiveReservation returns the one in force, or 0.
func (q queries) ActiveReservation(ctx context.Context) (Reservation, error) {
	return get[Reservation](ctx, q, "look for a burst",
		`SELECT CASE WHEN reserved_until > now() THEN reservation ELSE 0 END FROM bursts`)
}

// RenewReservation makes it last from now.
func (q queries) RenewReservation(ctx context.Context, reservation Reservation, lasts time.Duration) error {
	return q.exec(ctx, "renew a burst", `
		UPDATE bursts SET reserved_until = now() + make_interval(secs => $2) WHERE reservation = $1`,
		reservation, lasts.Seconds())
}

// EndReservation frees the work that is left. No other burst begins during the pause.
func (q queries) EndReservation(ctx context.Context, reservation Reservation, pause time.Duration) error {
	return q.exec(ctx, "end a burst", `
		UPDATE bursts SET reserved_until = '-infinity', paused_until = now() + make_interval(secs => $2)
		WHERE reservation = $1`, reservation, pause.Seconds())
}

// NoteListingTime keeps how long DFØ's listings took.
func (q queries) NoteListingTime(ctx context.Context, took time.Duration) error {
	return q.exec(ctx, "note how long the listings took", `UPDATE bursts SET listing_time = $1`, took.Nanoseconds())
}

// WaitingCauses returns the employees whose every request is older than a ticket, each with its cause.
func (q queries) WaitingCauses(ctx context.Context, before Ticket) (map[intermediate.ID]string, error) {
	type row struct {
		Subject intermediate.ID
		Cause   string
	}
	rows, err := list[row](ctx, q, "read waiting employees",
		`SELECT subject, cause FROM work WHERE `+waitingEmployees+` AND last_ticket < $1`, before.Number)
	causes := make(map[intermediate.ID]string, len(rows))
	for _, row := range rows {
		causes[row.Subject] = row.Cause
	}
	return causes, err
}
