package store

import (
	"context"
	"time"
)

// ClaimSync reports whether this copy is to run the sync that fell due at a time. One that fails, or whose
// copy dies, can be claimed again once patience has passed since its last ExtendSync.
func (q queries) ClaimSync(ctx context.Context, due time.Time, patience time.Duration) (bool, error) {
	claimed, err := q.count(ctx, "claim the sync", `
		UPDATE installation SET sync_claimed_at = now()
		WHERE coalesce(sync_finished_at < $1, true)
		  AND coalesce(sync_claimed_at < now() - make_interval(secs => $2), true)`, due, patience.Seconds())
	return claimed > 0, err
}

// ExtendSync tells the other copies that the sync is still running.
func (q queries) ExtendSync(ctx context.Context) error {
	return q.exec(ctx, "extend the sync", `UPDATE installation SET sync_claimed_at = now()`)
}

// FinishSync records that all of DFØ has been gone through.
func (q queries) FinishSync(ctx context.Context) error {
	return q.exec(ctx, "finish the sync", `UPDATE installation SET sync_finished_at = now()`)
}

// LastSync returns when a sync last finished, or the zero time.
func (q queries) LastSync(ctx context.Context) (time.Time, error) {
	finished, err := get[*time.Time](ctx, q, "read the last sync", `SELECT sync_finished_at FROM installation`)
	if finished == nil {
		return time.Time{}, err
	}
	return *finished, nil
}
