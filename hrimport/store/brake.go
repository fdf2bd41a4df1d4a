package store

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

const withinBrakeWindow = `passed_at > now() - interval '24 hours'`

// BrakeMode says what a commit does with losses. Except in ReleaseLosses, one that is held stays held.
type BrakeMode int

// The modes.
const (
	// CountLosses lets losses pass until the limit is reached, and holds the rest.
	CountLosses BrakeMode = iota
	// DeferLosses leaves people with a new loss alone, so that the caller can count them first.
	DeferLosses
	// HoldLosses holds every new loss.
	HoldLosses
	// ReleaseLosses lets the losses that are held pass, without counting them.
	ReleaseLosses
)

// brake judges the losses of one transaction.
type brake struct {
	limit  int
	mode   BrakeMode
	locked bool
	left   int
	passed postgres.Columns
}

// judge returns Held, Deferred, or "" for a loss that passes.
func (b *brake) judge(ctx context.Context, tx *sqlx.Tx, person *storedPerson) (Outcome, error) {
	switch {
	case person.Held && b.mode == ReleaseLosses:
		return "", nil
	case person.Held, b.mode == HoldLosses:
		return Held, nil
	case b.mode == DeferLosses:
		return Deferred, nil
	case person.LossCounted: // The limit counts people.
		return "", nil
	}
	if !b.locked {
		_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, brakeLock)
		if err == nil {
			b.left, err = lossesLeft(ctx, tx, b.limit)
		}
		if b.locked = true; err != nil {
			return "", err
		}
	}
	if b.left == 0 {
		return Held, nil
	}
	b.left--
	b.passed.Add(person.ID)
	return "", nil
}

func (b *brake) record(ctx context.Context, tx *sqlx.Tx, results []Result) error {
	var held, lifted postgres.Columns
	for _, result := range results {
		switch {
		case result.Outcome == Held:
			held.Add(result.ID, result.Loss.String(), storable(result.Cause))
		// Advancing a record learns nothing about whether its loss is gone.
		case result.before.Held && result.Source != nil && (result.Outcome == Changed || result.Outcome == Unchanged):
			lifted.Add(result.ID)
		}
	}
	err := b.passed.Exec(ctx, tx, `
		INSERT INTO passed_losses (person) SELECT unnest($1::bigint[]) ON CONFLICT (person) DO UPDATE SET passed_at = now()`)
	if err != nil {
		return err
	}
	err = held.Exec(ctx, tx, `
		INSERT INTO holds (person, loss, cause) SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[])
		ON CONFLICT (person) DO UPDATE SET loss = excluded.loss`)
	if err != nil {
		return err
	}
	return lifted.Exec(ctx, tx, `DELETE FROM holds WHERE person = ANY ($1::bigint[])`)
}

// LossesLeft returns how many more people's losses may pass now.
func (s *Store) LossesLeft(ctx context.Context) (int, error) {
	return lossesLeft(ctx, s.db, s.brakeLimit)
}

func lossesLeft(ctx context.Context, db sqlx.QueryerContext, limit int) (int, error) {
	var passed int
	err := sqlx.GetContext(ctx, db, &passed, `SELECT count(*) FROM passed_losses WHERE `+withinBrakeWindow)
	return max(0, limit-passed), err
}

// Hold is a loss that the brake keeps back.
type Hold struct {
	ID     intermediate.ID `db:"person" json:"id"`
	Name   string          `db:"name" json:"name"`
	HeldAt time.Time       `db:"held_at" json:"held_at"`
	Loss   string          `db:"loss" json:"loss"`
	Cause  string          `db:"cause" json:"cause"`
}

// Holds returns one person's hold, or with 0 all of them, oldest first.
func (s *Store) Holds(ctx context.Context, person intermediate.ID) ([]Hold, error) {
	return selectAll[Hold](ctx, s.db, `
		SELECT person, name, held_at, loss, cause FROM holds JOIN people ON id = person
		WHERE $1::bigint IN (0, person) ORDER BY held_at, person`, person)
}
