package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrWrongDatabase means that the database belongs to another institution or release. Waiting does not help.
var ErrWrongDatabase = errors.New("the database does not fit")

// Preparation says whose database it must be.
type Preparation struct {
	Institution string
	// MayUpgrade is only for the daemon. A command from a newer release must not change the tables under a
	// daemon that is running.
	MayUpgrade bool
}

// Prepare sets up an empty database, and checks whose it is.
func (s *Store) Prepare(ctx context.Context, wanted Preparation) error {
	if err := s.migrate(ctx, wanted.MayUpgrade); err != nil {
		return err
	}
	owner, err := s.ownerOr(ctx, wanted.Institution)
	if err != nil {
		return err
	}
	if owner != wanted.Institution {
		return fmt.Errorf("%w: it belongs to the institution %q, and the profile is for %q",
			ErrWrongDatabase, owner, wanted.Institution)
	}
	s.isPrepared.Store(true)
	return nil
}

// ownerOr gives a database without an owner to the institution. It writes nothing to one that has an owner.
func (s *Store) ownerOr(ctx context.Context, institution string) (string, error) {
	if !s.hasOwner(ctx) {
		err := s.exec(ctx, "name the institution",
			`INSERT INTO installation (institution) VALUES ($1) ON CONFLICT DO NOTHING`, institution)
		if err != nil {
			return "", err
		}
	}
	return get[string](ctx, s.queries, "read the institution", `SELECT institution FROM installation`)
}

// hasOwner is false while another process is still setting the database up.
func (s *Store) hasOwner(ctx context.Context) bool {
	isOwned, err := get[bool](ctx, s.queries, "read the institution", `SELECT EXISTS (SELECT FROM installation)`)
	return err == nil && isOwned
}

func (s *Store) migrate(ctx context.Context, mayUpgrade bool) error {
	// Asked directly, since goose would make its table without the lock, and race with another copy.
	type contents struct{ Ours, Cerebrums bool }
	tables, err := get[contents](ctx, s.queries, "look for tables", `
		SELECT to_regclass('goose_db_version') IS NOT NULL AS ours,
		       to_regclass('cerebrum_metainfo') IS NOT NULL AS cerebrums`)
	if err != nil {
		return err
	}
	if tables.Cerebrums {
		return fmt.Errorf("%w: it is Cerebrum's, and dfoimport needs one of its own", ErrWrongDatabase)
	}
	migrator, err := s.migrator()
	if err != nil {
		return failed("read the migrations", err)
	}

	if tables.Ours {
		have, want, err := migrator.GetVersions(ctx)
		switch {
		case err != nil:
			return failed("read the schema's version", err)
		case have == want:
			return nil
		case have > want:
			return fmt.Errorf("%w: a newer release has upgraded it to schema %d, and this one knows %d",
				ErrWrongDatabase, have, want)
		case !mayUpgrade && s.hasOwner(ctx):
			return fmt.Errorf("%w: it has schema %d; start `dfoimport run` to upgrade it to %d",
				ErrWrongDatabase, have, want)
		}
	}
	_, err = migrator.Up(ctx)
	return failed("set up the tables", err)
}

func (s *Store) migrator() (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, s.pool.DB, files,
		goose.WithSessionLocker(locker), goose.WithGoMigrations(refoldNames, addExtras))
}
