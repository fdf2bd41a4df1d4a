package store

import (
	"context"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Passed returns those whose loss has passed the brake within a span before now.
func (q queries) Passed(ctx context.Context, within time.Duration) ([]intermediate.ID, error) {
	return list[intermediate.ID](ctx, q, "read what has passed the brake", `
		SELECT person FROM passed_losses WHERE passed_at > now() - make_interval(secs => $1)`, within.Seconds())
}

// LockBrake keeps every other batch from letting anything pass, until this one has ended.
func (b *Batch) LockBrake(ctx context.Context) error {
	if b.isPreview {
		return nil
	}
	return b.lock(ctx, brakeLock)
}

type brakeChanges struct{ passed, held, lifted postgres.Columns }

// SavePassed counts a person's loss from now.
func (b *Batch) SavePassed(person intermediate.ID) { b.brake.passed.Add(person) }

// SaveHold adds a hold, or changes what it keeps back.
func (b *Batch) SaveHold(hold Hold) { b.brake.held.Add(hold.ID, hold.Loss, storable(hold.Cause)) }

// LiftHold deletes a hold.
func (b *Batch) LiftHold(person intermediate.ID) { b.brake.lifted.Add(person) }

func (c *brakeChanges) apply(ctx context.Context, tx Tx) error {
	err := c.passed.Exec(ctx, tx.db, `
		INSERT INTO passed_losses (person) SELECT unnest($1::bigint[])
		ON CONFLICT (person) DO UPDATE SET passed_at = now()`)
	if err != nil {
		return failed("count what passed the brake", err)
	}
	err = c.held.Exec(ctx, tx.db, `
		INSERT INTO holds (person, loss, cause) SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[])
		ON CONFLICT (person) DO UPDATE SET loss = excluded.loss`)
	if err != nil {
		return failed("save holds", err)
	}
	return failed("lift holds", c.lifted.Exec(ctx, tx.db, `DELETE FROM holds WHERE person = ANY ($1::bigint[])`))
}

// Hold is a loss that the brake keeps back.
type Hold struct {
	ID     intermediate.ID `db:"person" json:"id"`
	Name   string          `db:"name" json:"name"`
	HeldAt time.Time       `db:"held_at" json:"held_at"`
	Loss   string          `db:"loss" json:"loss"`
	Cause  string          `db:"cause" json:"cause"`
}

// HoldFilter selects holds. A zero field selects all.
type HoldFilter struct {
	Who
	Limit int
}

// Holds returns the matching holds, oldest first.
func (q queries) Holds(ctx context.Context, filter HoldFilter) ([]Hold, error) {
	var c conditions
	filter.narrow(&c, "person")
	return list[Hold](ctx, q, "read holds", `
		SELECT person, name, held_at, loss, cause FROM holds JOIN people p ON id = person`+c.where()+`
		ORDER BY held_at, person`+limitClause(filter.Limit), c.parameters...)
}
