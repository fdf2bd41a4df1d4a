package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// Passed returns what has passed the brake within a span before now.
func (q queries) Passed(ctx context.Context, within time.Duration) ([]hrimport.Passage, error) {
	return list[hrimport.Passage](ctx, q, "read what has passed the brake", `
		SELECT person, kind FROM passed_losses
		WHERE passed_at > now() - make_interval(secs => $1) AND passed_at < now() + make_interval(secs => $2)`,
		within.Seconds(), clockTolerance.Seconds())
}

// LockBrake keeps every other batch from letting anything pass, until this one has ended.
func (b *Batch) LockBrake(ctx context.Context) error {
	if b.isPreview {
		return nil
	}
	return b.lock(ctx, brakeLock)
}

type brakeChanges struct{ passed, held, lifted postgres.Columns }

// SavePassed counts a harm from now.
func (b *Batch) SavePassed(passage hrimport.Passage) {
	b.brake.passed.Add(passage.Person, passage.Kind)
}

// SaveHold adds or changes a hold. One with the Number 0 gets a new number, and counts as held from now.
func (b *Batch) SaveHold(hold Hold) {
	b.brake.held.Add(hold.ID, hold.Kind, hold.Number, storable(hold.Cause),
		storable(hold.What), storable(hold.Old), storable(hold.New), textArray(hold.Fields), hold.From, hold.AllFrom)
}

// LiftHold deletes a hold.
func (b *Batch) LiftHold(hold Hold) { b.brake.lifted.Add(hold.ID, hold.Kind) }

func (c *brakeChanges) apply(ctx context.Context, tx Tx) error {
	err := c.passed.Exec(ctx, tx.db, `
		INSERT INTO passed_losses (person, kind) SELECT * FROM unnest($1::bigint[], $2::text[])
		ON CONFLICT (person, kind) DO UPDATE SET passed_at = now()`)
	if err != nil {
		return failed("count what passed the brake", err)
	}
	err = c.held.Exec(ctx, tx.db, `
		INSERT INTO holds AS h (person, kind, number, cause, loss, old_value, new_value, fields, from_day, all_from_day)
		SELECT person, kind, coalesce(nullif(number, 0), nextval('tickets')), cause, loss, old_value, new_value,
		       fields::text[], from_day, all_from_day
		FROM unnest(
			$1::bigint[], $2::text[], $3::bigint[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[],
			$9::date[], $10::date[]
		) AS n (person, kind, number, cause, loss, old_value, new_value, fields, from_day, all_from_day)
		ON CONFLICT (person, kind) DO UPDATE SET
			held_at = CASE WHEN h.number = excluded.number THEN h.held_at ELSE now() END,
			number = excluded.number, cause = excluded.cause, loss = excluded.loss,
			old_value = excluded.old_value, new_value = excluded.new_value,
			fields = excluded.fields, from_day = excluded.from_day, all_from_day = excluded.all_from_day`)
	if err != nil {
		return failed("save holds", err)
	}
	return failed("lift holds", c.lifted.Exec(ctx, tx.db, `
		DELETE FROM holds WHERE (person, kind) IN (SELECT * FROM unnest($1::bigint[], $2::text[]))`))
}

// Hold is a harm that the brake keeps back.
type Hold struct {
	// Number changes when the harm gets worse. A later hold has a higher one.
	Number int64           `json:"hold"`
	ID     intermediate.ID `json:"id"`
	Name   string          `json:"name"`
	Units  []string        `json:"units"`
	hrimport.Harm
	HeldAt time.Time `json:"held_at"`
	Cause  string    `json:"cause"`
}

// HoldFilter selects holds. A zero field selects all.
type HoldFilter struct {
	Who
	Kinds []hrimport.Kind
	// Value is a part of either value, or of what is lost.
	Value string
	// Through leaves out those with a higher number.
	Through int64
	Limit   int
}

func (f HoldFilter) conditions() conditions {
	var c conditions
	f.narrow(&c, "person")
	c.add(len(f.Kinds) > 0, "kind = ANY (?)", pq.Array(f.Kinds))
	c.add(f.Value != "", "strpos(lower(concat_ws(' ', loss, old_value, new_value)), lower(?)) > 0", storable(f.Value))
	c.add(f.Through != 0, "number <= ?", f.Through)
	return c
}

// Holds returns the matching holds, by kind and then by employee.
func (q queries) Holds(ctx context.Context, filter HoldFilter) ([]Hold, error) {
	type row struct {
		Number                      int64
		Person                      intermediate.ID
		Kind                        hrimport.Kind
		Name, Cause, What, Old, New string
		Units, Fields               pq.StringArray
		From, AllFrom               calendar.Date
		At                          time.Time
	}
	c := filter.conditions()
	rows, err := list[row](ctx, q, "read holds", `
		SELECT number, person, kind, name, cause, loss AS what, old_value AS old, new_value AS new, units, fields,
		       from_day AS from, all_from_day AS allfrom, held_at AS at
		FROM holds JOIN people p ON id = person`+c.where()+` ORDER BY kind, person`+limitClause(filter.Limit),
		c.parameters...)
	holds := make([]Hold, len(rows))
	for i, r := range rows {
		harm := hrimport.Harm{
			Kind: r.Kind, What: r.What, Old: r.Old, New: r.New, Fields: r.Fields, From: r.From, AllFrom: r.AllFrom, IsHeld: true,
		}
		holds[i] = Hold{Number: r.Number, ID: r.Person, Name: r.Name, Units: r.Units, Harm: harm, HeldAt: r.At, Cause: r.Cause}
	}
	return holds, err
}

// holdsOf returns some people's holds, by person.
func (q queries) holdsOf(ctx context.Context, ids []intermediate.ID) (map[intermediate.ID][]Hold, error) {
	byPerson := map[intermediate.ID][]Hold{}
	if len(ids) == 0 {
		return byPerson, nil
	}
	holds, err := q.Holds(ctx, HoldFilter{Who: Who{IDs: ids}})
	for _, hold := range holds {
		byPerson[hold.ID] = append(byPerson[hold.ID], hold)
	}
	return byPerson, err
}
