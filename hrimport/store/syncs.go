package store

import (
	"context"
	"database/sql"
	"time"
)

// Syncs says when a sync last finished, and when one was last asked for out of turn. Either is zero for never.
type Syncs struct{ Finished, Wanted time.Time }

// Syncs reads them.
func (q queries) Syncs(ctx context.Context) (Syncs, error) {
	type row struct{ Finished, Wanted sql.NullTime }
	stored, err := get[row](ctx, q, "read the last sync",
		`SELECT sync_finished_at AS finished, sync_wanted_at AS wanted FROM installation`)
	return Syncs{Finished: stored.Finished.Time, Wanted: stored.Wanted.Time}, err
}

// WantSync asks for a sync that begins after now.
func (q queries) WantSync(ctx context.Context) error {
	return q.exec(ctx, "ask for a sync", `UPDATE installation SET sync_wanted_at = now(), sync_claimed_at = NULL`)
}

// ClaimSync reports whether this copy is to run the sync that fell due at a time. One that fails, or whose
// copy dies, can be claimed again once patience has passed since its last ExtendSync.
func (q queries) ClaimSync(ctx context.Context, due time.Time, patience time.Duration) (bool, error) {
	claimed, err := q.count(ctx, "claim the sync", `
		UPDATE installation SET sync_claimed_at = now()
		WHERE (coalesce(sync_finished_at < $1, true) OR sync_wanted_at IS NOT NULL)
		  AND coalesce(sync_claimed_at < now() - make_interval(secs => $2), true)`, due, patience.Seconds())
	return claimed > 0, err
}

// ExtendSync tells the other copies that the sync is still running.
func (q queries) ExtendSync(ctx context.Context) error {
	return q.exec(ctx, "extend the sync", `UPDATE installation SET sync_claimed_at = now()`)
}

// FinishSync records that a sync that began at a time has ended. listingError is "" if it has seen all of DFØ.
func (q queries) FinishSync(ctx context.Context, began time.Time, listingError string) error {
	return q.exec(ctx, "finish the sync", `
		UPDATE installation SET
			sync_finished_at = now(), sync_listing_error = $2,
			sync_wanted_at = CASE WHEN sync_wanted_at > $1 THEN sync_wanted_at END`, began, storable(listingError))
}
