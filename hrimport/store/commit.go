package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Update is new data for one person.
type Update struct {
	ID intermediate.ID
	// Ticket has the number 0, and Source is nil, if nothing was fetched.
	Ticket Ticket
	Source *dfo.Snapshot
	// Remap maps the stored source again. With neither, the record is advanced to the ticket's day.
	Remap bool
	Cause string
}

// Policy says how a batch is committed.
type Policy struct {
	Brake  BrakeMode
	DryRun bool
	// Replica stands in for the stored one in a dry run, which may not refresh that.
	Replica *Replica
}

// Outcome is what became of an update.
type Outcome string

// The outcomes.
const (
	Created    Outcome = "created"
	Changed    Outcome = "changed"
	Unchanged  Outcome = "unchanged"
	Held       Outcome = "held"
	Unknown    Outcome = "unknown"    // Neither DFØ nor we have the id.
	Superseded Outcome = "superseded" // A newer fetch was stored first.
	Deferred   Outcome = "deferred"   // See DeferLosses.
	Failed     Outcome = "failed"
)

// Result is an update with its decision.
type Result struct {
	Update
	hrimport.Decision
	Outcome Outcome
	Err     error

	before storedPerson
}

type storedPerson struct {
	ID          intermediate.ID `db:"id"`
	Ticket      int64           `db:"ticket"`
	Record      []byte          `db:"record"`
	Source      []byte          `db:"source"`
	Held        bool            `db:"held"`
	LossCounted bool            `db:"loss_counted"`

	decoded *intermediate.Record
}

// Commit decides and stores each update. A person's record, version, cases, hold, wake-up and finished
// work commit together. One that the database refuses fails alone. Of several for one id the newest counts.
func (s *Store) Commit(ctx context.Context, updates []Update, policy Policy) ([]Result, error) {
	updates = slices.Clone(updates)
	slices.SortFunc(updates, func(a, b Update) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(b.Ticket.Number, a.Ticket.Number))
	})
	updates = slices.CompactFunc(updates, func(a, b Update) bool { return a.ID == b.ID })
	if len(updates) == 0 {
		return nil, nil
	}
	var all []Result
	err := postgres.Isolate(updates, func(batch []Update) error {
		var results []Result
		err := s.transact(ctx, func(tx *sqlx.Tx) (err error) {
			results, err = s.commit(ctx, tx, batch, policy)
			return err
		})
		if err == nil {
			all = append(all, results...)
		}
		return err
	}, func(update Update, err error) error {
		all = append(all, Result{Update: update, Outcome: Failed, Err: err})
		return nil
	})
	return all, err
}

func (s *Store) commit(ctx context.Context, tx *sqlx.Tx, updates []Update, policy Policy) ([]Result, error) {
	if !policy.DryRun {
		if err := lockPeople(ctx, tx, updates); err != nil {
			return nil, err
		}
	}
	replica := policy.Replica
	if replica == nil {
		var err error
		if replica, err = s.readReplica(ctx, tx); err != nil {
			return nil, err
		}
	}
	results, err := loadStored(ctx, tx, updates)
	if err != nil {
		return nil, err
	}
	brake := brake{limit: s.brakeLimit, mode: policy.Brake}
	for i := range results {
		if err := s.decide(ctx, tx, &results[i], replica, &brake); err != nil {
			return nil, err
		}
	}
	if policy.DryRun {
		return results, nil
	}
	var writes writes
	for i := range results {
		if err := writes.add(&results[i]); err != nil {
			return nil, err
		}
	}
	if err := brake.record(ctx, tx, results); err != nil {
		return nil, err
	}
	return results, writes.apply(ctx, tx)
}

// lockPeople moves no stored ticket: a result that is deferred must not supersede other fetches.
func lockPeople(ctx context.Context, tx *sqlx.Tx, updates []Update) error {
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, rulesLock); err != nil {
		return err
	}
	var rows postgres.Columns
	for _, update := range updates {
		rows.Add(update.ID, update.Ticket.Number, update.Ticket.Drawn)
	}
	return rows.Exec(ctx, tx, `
		INSERT INTO fetches AS f SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[])
		ON CONFLICT (id) DO UPDATE SET ticket = f.ticket WHERE false`)
}

func loadStored(ctx context.Context, tx *sqlx.Tx, updates []Update) ([]Result, error) {
	ids := make([]int64, len(updates))
	for i, update := range updates {
		ids[i] = int64(update.ID)
	}
	rows, err := selectAll[storedPerson](ctx, tx, `
		SELECT wanted.id, p.record, p.source,
		       coalesce((SELECT ticket FROM fetches WHERE id = wanted.id), 0) AS ticket,
		       p.record IS NOT NULL AND EXISTS (SELECT FROM holds WHERE person = wanted.id) AS held,
		       p.record IS NOT NULL AND EXISTS (SELECT FROM passed_losses WHERE person = wanted.id AND `+withinBrakeWindow+`) AS loss_counted
		FROM unnest($1::bigint[]) AS wanted (id)
		LEFT JOIN LATERAL (SELECT record, source FROM people WHERE id = wanted.id LIMIT 1) p ON true
		ORDER BY wanted.id`, pq.Array(ids))
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(updates))
	for i, update := range updates {
		results[i] = Result{Update: update, before: rows[i]}
	}
	return results, nil
}

func (s *Store) decide(ctx context.Context, tx *sqlx.Tx, result *Result, replica *Replica, brake *brake) error {
	before := &result.before
	if result.Ticket.Number != 0 && result.Ticket.Number < before.Ticket {
		result.Outcome = Superseded
		return nil
	}
	if before.Record != nil {
		if before.decoded, result.Err = intermediate.Decode(before.Record); result.Err == nil && result.Remap {
			result.Source, result.Err = dfo.DecodeSnapshot(before.Source)
		}
		if result.Err != nil {
			result.Outcome = Failed
			return nil //nolint:nilerr // This person fails alone.
		}
	}
	rules := hrimport.Rules{Profile: s.profile, Units: replica.Index, Today: result.Ticket.Today()}
	if result.Ticket.Number == 0 && before.decoded != nil { // A remap may have begun before midnight.
		rules.Today = max(rules.Today, before.decoded.Date)
	}
	input := hrimport.Input{ID: result.ID, Stored: before.decoded, Source: result.Source}
	result.Decision = rules.Decide(input)
	if result.Loss.Any() {
		var err error
		if result.Outcome, err = brake.judge(ctx, tx, before); err != nil {
			return err
		}
	}
	switch {
	case result.Outcome == Deferred:
	case result.Outcome == Held:
		input.HoldLoss = true
		result.Decision = rules.Decide(input)
	case result.Record == nil:
		result.Outcome = Unknown
	case before.decoded == nil:
		result.Outcome = Created
	case len(result.Changes) > 0:
		result.Outcome = Changed
	default:
		result.Outcome = Unchanged
	}
	return nil
}
