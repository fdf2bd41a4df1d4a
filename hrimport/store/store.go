// Package store owns all of dfoimport's tables. Exported methods own their transaction.
//
// To keep clear of deadlocks, every transaction takes its locks in this order, and rows sorted by key:
// the rules lock, fetches, the brake lock, cerebrum_queue, wakeups, work.
package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"dfoimport/dfo"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Advisory locks.
const (
	// rulesLock is shared by commits, and exclusive while something that they depend on changes.
	rulesLock = 0xdf0_0001
	brakeLock = 0xdf0_0002
)

// ErrWrongDatabase means that the database belongs to another institution or release. Waiting does not help.
var ErrWrongDatabase = errors.New("wrong database")

// Store is the database of one institution. It is safe for concurrent use.
type Store struct {
	db         *sqlx.DB
	profile    *dfo.Profile
	brakeLimit int
	prepared   atomic.Bool
	newWork    chan struct{}

	replicaMu sync.Mutex
	replica   *Replica
}

// Open returns a store that connects when first used. Call Prepare before anything else.
func Open(url string, profile *dfo.Profile, brakeLimit int) (*Store, error) {
	db, err := postgres.Open(url)
	if err != nil {
		return nil, err
	}
	return &Store{db: db, profile: profile, brakeLimit: brakeLimit, newWork: make(chan struct{}, 1)}, nil
}

// Close closes the connections.
func (s *Store) Close() { _ = s.db.Close() }

// Profile returns the institution's profile.
func (s *Store) Profile() *dfo.Profile { return s.profile }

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

// Ping fails until the database is prepared, and whenever it does not answer.
func (s *Store) Ping(ctx context.Context) error {
	if !s.prepared.Load() {
		return errors.New("the database is not prepared yet")
	}
	return s.db.PingContext(ctx)
}

// Ticket is a place in the order of requests and fetches, and the database's time when it was drawn.
type Ticket struct {
	Number int64     `db:"ticket"`
	Drawn  time.Time `db:"drawn"`
}

// Today is the day that a fetch with this ticket asks DFØ about.
func (t Ticket) Today() calendar.Date { return calendar.Of(t.Drawn) }

// Draw returns the ticket for a fetch that is about to begin.
func (s *Store) Draw(ctx context.Context) (Ticket, error) {
	var ticket Ticket
	err := s.db.GetContext(ctx, &ticket, `SELECT nextval('tickets') AS ticket, now() AS drawn`)
	return ticket, err
}

// Now returns the time by the database's clock, which all copies share.
func (s *Store) Now(ctx context.Context) (time.Time, error) { return now(ctx, s.db) }

func now(ctx context.Context, db sqlx.QueryerContext) (time.Time, error) {
	var t time.Time
	err := sqlx.GetContext(ctx, db, &t, `SELECT now()`)
	return t, err
}

func (s *Store) transact(ctx context.Context, work func(*sqlx.Tx) error) error {
	return postgres.Transact(ctx, s.db, work)
}

func (s *Store) exec(ctx context.Context, statement string, parameters ...any) (rows int, err error) {
	result, err := s.db.ExecContext(ctx, statement, parameters...)
	if err != nil {
		return 0, err
	}
	affected, err := result.RowsAffected()
	return int(affected), err
}

func selectAll[T any](ctx context.Context, db sqlx.QueryerContext, query string, parameters ...any) ([]T, error) {
	var rows []T
	err := sqlx.SelectContext(ctx, db, &rows, query, parameters...)
	return rows, err
}

// storable makes outside text safe for a text column and its index.
func storable(text string) string {
	const limit = 500
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), limit)], "\x00", "\ufffd"), "\ufffd")
}

func nullTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func nullText(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
