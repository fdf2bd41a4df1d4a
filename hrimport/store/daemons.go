package store

import (
	"context"
	"time"
)

// Daemon is a running copy, and the settings that it read when it started.
type Daemon struct {
	ID string `db:"id" json:"-"`
	// Host is where it runs.
	Host      string    `db:"host" json:"host"`
	StartedAt time.Time `db:"started_at" json:"started_at"`
	// OtherProfile means that its profile is not the one that this process has read.
	OtherProfile  bool   `db:"other_profile" json:"other_profile"`
	CerebrumWrite string `db:"cerebrum_write" json:"cerebrum_write"`
}

const daemonIsAlive = `seen_at > now() - interval '20 seconds'`

// Announce tells the commands that a copy is running. It holds for 20 s.
func (s *Store) Announce(ctx context.Context, daemon Daemon) error {
	_, err := s.exec(ctx, `
		WITH forgotten AS (DELETE FROM daemons WHERE id <> $1 AND seen_at < now() - interval '1 day')
		INSERT INTO daemons (id, host, profile, cerebrum_write) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET seen_at = now()`,
		daemon.ID, storable(daemon.Host), s.profile.Fingerprint(), daemon.CerebrumWrite)
	return err
}

// Retract is for a copy that stops.
func (s *Store) Retract(ctx context.Context, daemon Daemon) error {
	_, err := s.exec(ctx, `DELETE FROM daemons WHERE id = $1`, daemon.ID)
	return err
}

// Daemons returns the copies that are importing.
func (s *Store) Daemons(ctx context.Context) ([]Daemon, error) {
	return selectAll[Daemon](ctx, s.db, `
		SELECT id, host, started_at, profile <> $1 AS other_profile, cerebrum_write FROM daemons WHERE `+daemonIsAlive+` ORDER BY started_at`,
		s.profile.Fingerprint())
}
