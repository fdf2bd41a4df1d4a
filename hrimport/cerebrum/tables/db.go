// Package tables is all the SQL on Cerebrum's database. It reads what Cerebrum has into the types of package
// plan, and writes plans with their log entries. It decides nothing.
package tables

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jmoiron/sqlx"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/postgres"
)

// writerLock is an advisory lock. Writers take turns, or two could each create the same person.
const writerLock = 0xdf0_1001

// DB is one Cerebrum database.
type DB struct {
	pool     *sqlx.DB
	settings plan.Settings
}

// Open returns a database that connects when first used.
func Open(url string, settings plan.Settings) (*DB, error) {
	pool, err := postgres.Open(url)
	if err != nil {
		return nil, err
	}
	return &DB{pool: pool, settings: settings}, nil
}

// Close closes the connections.
func (d *DB) Close() { _ = d.pool.Close() }

// Ping fails while the database does not answer.
func (d *DB) Ping(ctx context.Context) error { return d.pool.PingContext(ctx) }

// Tx is one transaction, with what it has read of the installation.
type Tx struct {
	Site *plan.Site

	tx       *sqlx.Tx
	settings plan.Settings
	codes    codes
	// writing is nil in a transaction from Read.
	writing *writing
}

// Read runs work on one unchanging view of the database.
func (d *DB) Read(ctx context.Context, work func(*Tx) error) error {
	tx, err := d.pool.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	t := &Tx{tx: tx, settings: d.settings}
	if err := t.readSite(ctx); err != nil {
		return err
	}
	return work(t)
}

// Rehearse is Read for an installation that we could write to correctly. It refuses any other.
func (d *DB) Rehearse(ctx context.Context, work func(*Tx) error) error {
	return d.Read(ctx, func(t *Tx) error {
		if err := t.prepareWriting(ctx); err != nil {
			return err
		}
		return work(t)
	})
}

// Write commits what work does, once no other writer is at work.
func (d *DB) Write(ctx context.Context, work func(*Tx) error) error {
	return postgres.Transact(ctx, d.pool, func(tx *sqlx.Tx) error {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writerLock); err != nil {
			return fmt.Errorf("wait for other writers: %w", err)
		}
		t := &Tx{tx: tx, settings: d.settings}
		if err := t.readSite(ctx); err != nil {
			return err
		}
		if err := t.prepareWriting(ctx); err != nil {
			return err
		}
		return work(t)
	})
}
