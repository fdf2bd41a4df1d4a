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
	// Profile is the profile's fingerprint.
	Profile       string
	CerebrumWrite string `db:"cerebrum_write"`
}

const daemonIsAlive = `seen_at > now() - interval '20 seconds'`

// Announce tells the commands that a copy is running. It holds for 20 s.
func (q queries) Announce(ctx context.Context, daemon Daemon) error {
	return q.exec(ctx, "announce this copy", `
		WITH forgotten AS (DELETE FROM daemons WHERE id <> $1 AND seen_at < now() - interval '1 day')
		INSERT INTO daemons (id, host, profile, cerebrum_write) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET seen_at = now()`,
		daemon.ID, storable(daemon.Host), daemon.Profile, daemon.CerebrumWrite)
}

// Retract is for a copy that stops.
func (q queries) Retract(ctx context.Context, daemon Daemon) error {
	return q.exec(ctx, "retract this copy", `DELETE FROM daemons WHERE id = $1`, daemon.ID)
}

// Daemons returns the copies that are importing, oldest first.
func (q queries) Daemons(ctx context.Context) ([]Daemon, error) {
	return list[Daemon](ctx, q, "read the running copies", `
		SELECT id, host, started_at, profile, cerebrum_write FROM daemons WHERE `+daemonIsAlive+` ORDER BY started_at`)
}
