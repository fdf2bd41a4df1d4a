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
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"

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

// failed names the action in an error.
func failed(action string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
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
