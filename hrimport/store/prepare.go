package store

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// Prepare sets up an empty database, and checks whose it is. Only the daemon may upgrade one: a command
// from a newer release must not change the tables under a daemon that is running.
func (s *Store) Prepare(ctx context.Context, upgrade bool) error {
	if err := s.migrate(ctx, upgrade); err != nil {
		return err
	}
	var owner []string
	for len(owner) == 0 {
		err := s.db.SelectContext(ctx, &owner, `SELECT institution FROM installation`)
		if err == nil && len(owner) == 0 {
			_, err = s.db.ExecContext(ctx, `INSERT INTO installation (institution) VALUES ($1) ON CONFLICT DO NOTHING`, s.profile.Institution)
		}
		if err != nil {
			return err
		}
	}
	if owner[0] != s.profile.Institution {
		return fmt.Errorf("%w: it belongs to the institution %q, and the profile is for %q", ErrWrongDatabase, owner[0], s.profile.Institution)
	}
	s.prepared.Store(true)
	return nil
}

func (s *Store) migrate(ctx context.Context, upgrade bool) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, s.db.DB, files, goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}
	// Asked directly, since goose would make its table without the lock, and race with another copy.
	var setUp, isCerebrum bool
	err = s.db.QueryRowContext(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL, to_regclass('cerebrum_metainfo') IS NOT NULL`).Scan(&setUp, &isCerebrum)
	if err != nil {
		return err
	}
	if isCerebrum {
		return fmt.Errorf("%w: it is Cerebrum's, and dfoimport needs one of its own", ErrWrongDatabase)
	}
	var have, want int64
	if setUp {
		if have, want, err = provider.GetVersions(ctx); err != nil {
			return err
		}
	}
	switch {
	case setUp && have == want:
		return nil
	case have > want:
		return fmt.Errorf("%w: a newer release has upgraded it to schema %d, and this one knows %d", ErrWrongDatabase, have, want)
	case have > 0 && !upgrade && s.hasOwner(ctx):
		return fmt.Errorf("%w: it has schema %d; start `dfoimport run` to upgrade it to %d", ErrWrongDatabase, have, want)
	}
	_, err = provider.Up(ctx)
	return err
}

// hasOwner is false while another process is still setting the database up.
func (s *Store) hasOwner(ctx context.Context) bool {
	var owned bool
	return s.db.GetContext(ctx, &owned, `SELECT EXISTS (SELECT FROM installation)`) == nil && owned
}
