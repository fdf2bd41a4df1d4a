package store

import (
	"context"
	"time"
)

// Daemon is a running copy, and the settings that it read when it started.
type Daemon struct {
	ID        string
	Host      string
	StartedAt time.Time `db:"started_at"`
	// Profile and DFO are fingerprints of its profile, and of where it finds DFØ.
	Profile, DFO  string
	BrakeLimit    int    `db:"brake_limit"`
	CerebrumWrite string `db:"cerebrum_write"`
	// Beats counts its announcements.
	Beats int64
}

const daemonIsAlive = `seen_at > now() - interval '20 seconds'`

// Announce tells the commands that a copy is running. It holds for 20 s. It returns the Beats that were stored.
func (q queries) Announce(ctx context.Context, daemon Daemon) (int64, error) {
	return get[int64](ctx, q, "announce this copy", `
		WITH forgotten AS (
			DELETE FROM daemons WHERE id <> $1 AND seen_at < least(now(), $8) - interval '1 day'
		), announced AS (
			INSERT INTO daemons (id, host, profile, dfo, brake_limit, cerebrum_write, beats)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET seen_at = least(now(), $8::timestamptz + interval '1 hour'), beats = $7
		)
		SELECT coalesce((SELECT beats FROM daemons WHERE id = $1), 0)`,
		daemon.ID, storable(daemon.Host), daemon.Profile, daemon.DFO, daemon.BrakeLimit, daemon.CerebrumWrite,
		daemon.Beats, q.hostClock())
}

// Timeline changes when a standby is promoted, or the database is recovered to an earlier time.
func (q queries) Timeline(ctx context.Context) (string, error) {
	return get[string](ctx, q, "read the timeline", `SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)`)
}

// Retract is for a copy that stops.
func (q queries) Retract(ctx context.Context, daemon Daemon) error {
	return q.exec(ctx, "retract this copy", `DELETE FROM daemons WHERE id = $1`, daemon.ID)
}

// Daemons returns the copies that are importing, oldest first.
func (q queries) Daemons(ctx context.Context) ([]Daemon, error) {
	return list[Daemon](ctx, q, "read the running copies", `
		SELECT id, host, started_at, profile, dfo, brake_limit, cerebrum_write FROM daemons
		WHERE `+daemonIsAlive+` ORDER BY started_at`)
}
