// Package store has all of dfoimport's tables. It locks, loads and saves, and decides nothing.
//
// To keep clear of deadlocks, every transaction takes its locks in this order, and its rows sorted by key:
// the rules lock, fetches, the brake lock, cerebrum_queue, wakeups, work, second_looks, write_tally.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"

	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// Advisory locks.
const (
	// rulesLock is shared by those who update people, and exclusive while the list of units changes.
	rulesLock = 0xdf0_0001
	brakeLock = 0xdf0_0002
	casesLock = 0xdf0_0003
)

// queries has the methods that need no transaction. Both a Store and a Tx have them.
type queries struct {
	db        sqlx.ExtContext
	hostClock func() time.Time
}

// Store is the database of one institution. It is safe for concurrent use.
type Store struct {
	queries
	pool       *sqlx.DB
	isPrepared atomic.Bool
}

// Tx is a transaction.
type Tx struct{ queries }

// Open returns a store that connects when first used. Call Prepare before anything else.
func Open(url string) (*Store, error) { return newStore(postgres.Open(url)) }

// OpenForDaemon is Open for a store that must be able to write again after a time when it could not.
func OpenForDaemon(url string) (*Store, error) { return newStore(postgres.OpenWritable(url)) }

func newStore(pool *sqlx.DB, err error) (*Store, error) {
	if err != nil {
		return nil, err
	}
	return &Store{queries: queries{db: pool, hostClock: time.Now}, pool: pool}, nil
}

// Close closes the connections.
func (s *Store) Close() { _ = s.pool.Close() }

// Ping fails until the database is prepared, and whenever it does not answer, is read-only or has the wrong time.
func (s *Store) Ping(ctx context.Context) error {
	if !s.isPrepared.Load() {
		return errors.New("the database is not prepared yet")
	}
	if _, err := s.Now(ctx); err != nil {
		return err
	}
	return s.CheckWritable(ctx)
}

// CheckWritable fails while the database is read-only.
func (q queries) CheckWritable(ctx context.Context) error {
	setting, err := get[string](ctx, q, "ask whether the database is read-only", `SHOW transaction_read_only`)
	if setting == "on" {
		return errors.New("the database is read-only")
	}
	return err
}

// CheckEncoding fails unless the database can hold any name.
func (q queries) CheckEncoding(ctx context.Context) error {
	encoding, err := get[string](ctx, q, "read the database's encoding", `SHOW server_encoding`)
	if err == nil && encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, not UTF-8", encoding)
	}
	return err
}

// Update commits all that change does, or none of it.
func (s *Store) Update(ctx context.Context, change func(Tx) error) error {
	return postgres.Transact(ctx, s.pool, func(tx *sqlx.Tx) error {
		return change(Tx{queries{db: tx, hostClock: s.hostClock}})
	})
}

// Ticket is a place in the order of requests and fetches, and the database's time when it was drawn.
type Ticket struct {
	Number int64     `db:"ticket"`
	Drawn  time.Time `db:"drawn"`
}

// Today is the day that a fetch with this ticket asks DFØ about.
func (t Ticket) Today() calendar.Date { return calendar.Of(t.Drawn) }

// NextTicket returns the ticket for a fetch that is about to begin.
func (q queries) NextTicket(ctx context.Context) (Ticket, error) {
	ticket, err := get[Ticket](ctx, q, "draw a ticket", `SELECT nextval('tickets') AS ticket, now() AS drawn`)
	if err != nil {
		return ticket, err
	}
	return ticket, q.checkClock(ticket.Drawn)
}

// lastTicket is the highest that has been drawn. A ticket above it is void: it was drawn from a database that has
// since gone back to an older copy, and it would supersede the fetches that really are later.
const lastTicket = `(SELECT last_value FROM tickets)`

func (t Tx) lock(ctx context.Context, lock int64) error {
	return t.exec(ctx, "take a lock", `SELECT pg_advisory_xact_lock($1)`, lock)
}

// exec, count, get and list run one statement, and name the action in its error.
func (q queries) exec(ctx context.Context, action, statement string, parameters ...any) error {
	_, err := q.db.ExecContext(ctx, statement, parameters...)
	return failed(action, err)
}

// count returns the number of rows that the statement changed.
func (q queries) count(ctx context.Context, action, statement string, parameters ...any) (int, error) {
	result, err := q.db.ExecContext(ctx, statement, parameters...)
	if err != nil {
		return 0, failed(action, err)
	}
	rows, err := result.RowsAffected()
	return int(rows), failed(action, err)
}

func get[T any](ctx context.Context, q queries, action, query string, parameters ...any) (T, error) {
	var row T
	err := sqlx.GetContext(ctx, q.db, &row, query, parameters...)
	return row, failed(action, err)
}

func list[T any](ctx context.Context, q queries, action, query string, parameters ...any) ([]T, error) {
	rows, err := postgres.Select[T](ctx, q.db, query, parameters...)
	return rows, failed(action, err)
}

func failed(action string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}
