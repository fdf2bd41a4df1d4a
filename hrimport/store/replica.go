package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
	"dfoimport/orgreg"
)

// ErrNoReplica keeps everyone from being stored as inactive before Orgreg has answered once.
var ErrNoReplica = errors.New("no list of units has been fetched from Orgreg yet")

// ErrRefused means that a list from Orgreg was not taken, and that the last good one still serves.
var ErrRefused = errors.New("refused the answer from Orgreg")

// Replica is our copy of Orgreg. It is never changed, only replaced.
type Replica struct {
	Units   []orgreg.Unit
	Index   orgreg.Index
	version int64
}

// NewReplica indexes units for a day.
func (s *Store) NewReplica(units []orgreg.Unit, day calendar.Date) *Replica {
	return &Replica{Units: units, Index: orgreg.NewIndex(units, s.profile.OrgregKeys, day)}
}

// Replica returns the stored replica, or ErrNoReplica.
func (s *Store) Replica(ctx context.Context) (*Replica, error) { return s.readReplica(ctx, s.db) }

func (s *Store) readReplica(ctx context.Context, db sqlx.QueryerContext) (*Replica, error) {
	s.replicaMu.Lock()
	replica := s.replica
	s.replicaMu.Unlock()
	var known int64
	if replica != nil {
		known = replica.version
	}
	var row struct {
		Version   int64         `db:"version"`
		IndexedOn calendar.Date `db:"indexed_on"`
		Units     []byte        `db:"units"`
	}
	err := sqlx.GetContext(ctx, db, &row, `SELECT version, indexed_on, CASE WHEN version <> $1 THEN units END AS units FROM orgreg_replica`, known)
	switch {
	case err != nil:
		return nil, err
	case row.Version == 0:
		return nil, ErrNoReplica
	case row.Version == known:
		return replica, nil
	}
	var units []orgreg.Unit
	if err := json.Unmarshal(row.Units, &units); err != nil {
		return nil, err
	}
	replica = s.NewReplica(units, row.IndexedOn)
	replica.version = row.Version
	s.replicaMu.Lock()
	defer s.replicaMu.Unlock()
	s.replica = replica
	return replica, nil
}

// ReplaceUnits stores a list from Orgreg, and asks for the people in each unit whose stedkode changed. It
// returns ErrRefused for a list that looks like an accident; force takes any that is not empty.
func (s *Store) ReplaceUnits(ctx context.Context, ticket Ticket, units []orgreg.Unit, force bool) error {
	var refusal error
	err := s.changeReplica(ctx, ticket.Today(), func(tx *sqlx.Tx, current []orgreg.Unit) ([]orgreg.Unit, error) {
		against := current
		if force {
			against = nil
		}
		var reason string
		if refusal = s.CheckUnits(against, units, ticket.Today()); refusal != nil {
			units, reason = current, refusal.Error()
		}
		newest, err := selectAll[bool](ctx, tx, `
			UPDATE orgreg_replica SET fetch_ticket = $1, refusal = $2,
				refused_at = CASE WHEN $2 <> '' THEN coalesce(refused_at, now()) END,
				refreshed_at = CASE WHEN $2 = '' THEN now() ELSE refreshed_at END
			WHERE fetch_ticket < $1 RETURNING true`, ticket.Number, reason)
		if len(newest) == 0 {
			units = current
		}
		return units, err
	})
	// Without any replica the job must be retried, not finished.
	if err != nil || len(units) == 0 {
		return errors.Join(err, refusal)
	}
	var done postgres.Columns
	done.Add(dfo.Units, 0, ticket.Number, ticket.Drawn)
	return errors.Join(s.transact(ctx, func(tx *sqlx.Tx) error { return finish(ctx, tx, &done) }), refusal)
}

// CheckUnits returns ErrRefused for a list that may not replace the current one.
func (s *Store) CheckUnits(current, replacement []orgreg.Unit, day calendar.Date) error {
	if err := orgreg.CheckReplacement(current, replacement, s.profile.OrgregKeys, day); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return nil
}

// Reindex applies the units' validity dates for a new day, which must happen also while Orgreg is down.
func (s *Store) Reindex(ctx context.Context, today calendar.Date) error {
	return s.changeReplica(ctx, today, func(_ *sqlx.Tx, current []orgreg.Unit) ([]orgreg.Unit, error) { return current, nil })
}

// changeReplica is the replica's one writer. It waits for the commits under way, so that nobody is
// stored with an old stedkode after the followers have been found.
func (s *Store) changeReplica(ctx context.Context, day calendar.Date, choose func(*sqlx.Tx, []orgreg.Unit) ([]orgreg.Unit, error)) error {
	defer s.announceWork()
	return s.transact(ctx, func(tx *sqlx.Tx) error {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, rulesLock); err != nil {
			return err
		}
		old, err := s.readReplica(ctx, tx)
		if errors.Is(err, ErrNoReplica) {
			old = &Replica{}
		} else if err != nil {
			return err
		}
		units, err := choose(tx, old.Units)
		if err != nil || len(units) == 0 {
			return err
		}
		encoded, err := json.Marshal(units)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			UPDATE orgreg_replica SET version = nextval('tickets'), units = $1, indexed_on = $2 WHERE (units, indexed_on) IS DISTINCT FROM ($1, $2)`,
			string(encoded), day)
		if err != nil {
			return err
		}
		return requestFollowers(ctx, tx, old.Index.Changed(s.NewReplica(units, day).Index))
	})
}

func requestFollowers(ctx context.Context, tx *sqlx.Tx, changedUnits []string) error {
	var ids []intermediate.ID
	for _, unit := range changedUnits {
		if id, err := intermediate.ParseID(unit); err == nil {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, `
		WITH requests AS (
			SELECT 'dfo:ansatte' AS kind, id AS subject, nextval('tickets') AS ticket, false AS urgent, 'a change in Orgreg' AS cause
			FROM people WHERE org_units && $1
		)`+mergeRequests, pq.Array(ids))
	return err
}

// SeekUnits asks for a refresh of the replica if one is called for: daily, at most once a minute for an
// hour after meeting an unknown unit, and each quarter of an hour while a unit or the list is still wrong.
func (s *Store) SeekUnits(ctx context.Context) error {
	var state struct {
		Now       time.Time     `db:"now"`
		IndexedOn calendar.Date `db:"indexed_on"`
	}
	if err := s.db.GetContext(ctx, &state, `SELECT now(), indexed_on FROM orgreg_replica`); err != nil {
		return err
	}
	if today := calendar.Of(state.Now); !state.IndexedOn.IsZero() && state.IndexedOn < today {
		if err := s.Request(ctx, "a new day", dfo.Subject{Kind: dfo.Units}); err != nil {
			return err
		}
		return s.Reindex(ctx, today)
	}
	sought, err := s.exec(ctx, `
		UPDATE orgreg_replica SET sought_at = now()
		FROM (SELECT max(opened_at) AS met FROM cases WHERE cause = 'unknown-unit') AS unknown
		WHERE (met > now() - interval '1 hour' AND sought_at < now() - interval '1 minute')
		   OR ((met IS NOT NULL OR refusal <> '') AND greatest(sought_at, refused_at) < now() - interval '15 minutes')`)
	if sought == 0 {
		return err
	}
	return s.Request(ctx, "an unknown unit", dfo.Subject{Kind: dfo.Units})
}
