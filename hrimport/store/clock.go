package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dfoimport/internal/calendar"
)

// clockTolerance is how far the database's clock may be from this host's.
const clockTolerance = time.Hour

// ErrClock means that one of the two clocks is wrong. Until they agree, nothing is done that depends on the time.
var ErrClock = errors.New("the database's clock and this host's disagree by over an hour, so the import is paused")

// UseHostClock replaces the clock that the database's is held against. Call it before the store is used.
func (s *Store) UseHostClock(now func() time.Time) { s.hostClock = now }

func (q queries) checkClock(database time.Time) error {
	host := q.hostClock()
	if database.Sub(host).Abs() <= clockTolerance {
		return nil
	}
	return fmt.Errorf("%w: the database says %s, and the host %s", ErrClock, calendar.Clock(database), calendar.Clock(host))
}

// Now returns the time by the database's clock, which all copies share, or ErrClock.
func (q queries) Now(ctx context.Context) (time.Time, error) {
	now, err := get[time.Time](ctx, q, "read the clock", `SELECT now()`)
	if err != nil {
		return now, err
	}
	return now, q.checkClock(now)
}

// PullBackFutureTimes mends what was stored while the clock was ahead, so that nothing waits for that day.
func (s *Store) PullBackFutureTimes(ctx context.Context) error {
	now, err := s.Now(ctx)
	if err != nil {
		return err
	}
	// Each is a statement of its own, so that it holds no locks in two tables.
	for _, statement := range []string{
		`UPDATE installation SET sync_claimed_at = NULL WHERE sync_claimed_at > ` + future,
		`UPDATE installation SET sync_finished_at = $1::timestamptz - interval '1 day' WHERE sync_finished_at > ` + future,
		`UPDATE installation SET sync_wanted_at = $1 WHERE sync_wanted_at > ` + future,
		`UPDATE orgreg_replica SET
			sought_at = '-infinity', refreshed_at = least(refreshed_at, $1), indexed_on = $1::timestamptz::date - 2,
			refused_at = CASE WHEN refused_at > $1 THEN $1 ELSE refused_at END
		 WHERE greatest(sought_at, refreshed_at, refused_at, indexed_on - 1) > ` + future,
		`UPDATE second_looks SET due_at = $1 WHERE due_at > ` + future,
		`UPDATE bursts SET reserved_until = $1, paused_until = $1 WHERE paused_until > ` + future,
		`DELETE FROM daemons WHERE seen_at > ` + future,
		`UPDATE passed_losses SET passed_at = $1::timestamptz - interval '1 day' WHERE passed_at > ` + future,
		`UPDATE enrolments SET maintained_since = $1 WHERE maintained_since > ` + future,
		`UPDATE wakeups SET fired_at = NULL WHERE fired_at > ` + future,
		// A paced cutover may have planned writes for tomorrow.
		`UPDATE cerebrum_queue SET due_at = $1
		 WHERE due_at > ` + future + ` AND (has_case OR due_at > $1::timestamptz + interval '2 days')`,
		`UPDATE work SET
			due_at = $1, requested_at = least(requested_at, $1), lease = NULL, lease_until = '-infinity',
			failing_since = CASE WHEN failing_since > $1 THEN $1 ELSE failing_since END
		 WHERE greatest(due_at, lease_until, requested_at) > ` + future,
	} {
		if err := s.exec(ctx, "pull back times from the future", statement, now); err != nil {
			return err
		}
	}
	return nil
}

// future lies beyond both the clocks' tolerance and the longest wait for a retry.
const future = `$1::timestamptz + interval '65 minutes'`
