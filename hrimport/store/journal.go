package store

import (
	"context"
	"log/slog"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
	"dfoimport/internal/postgres"
)

// Accept journals messages from the broker, together with the work and the due times that they ask for.
func (s *Store) Accept(ctx context.Context, messages []message.Message) error {
	var sorted []hrimport.Triage
	err := s.transact(ctx, func(tx *sqlx.Tx) (err error) {
		sorted, err = s.journal(ctx, tx, messages, "")
		return err
	})
	if err != nil {
		return err
	}
	s.announceWork()
	for _, triage := range sorted {
		metrics.Messages.WithLabelValues(string(triage.State)).Inc()
		if triage.State == hrimport.Parked {
			slog.Warn("message parked", "reason", triage.Reason)
		}
	}
	return nil
}

// Replay journals messages again in an operator's name, and returns what each asks for. Those among the
// originals that are parked count as replayed.
func (s *Store) Replay(ctx context.Context, messages []message.Message, originals []int64, operator string, dryRun bool) ([]hrimport.Triage, error) {
	var sorted []hrimport.Triage
	err := s.transact(ctx, func(tx *sqlx.Tx) (err error) {
		if dryRun {
			sorted, err = s.sort(ctx, tx, messages)
			return err
		}
		if sorted, err = s.journal(ctx, tx, messages, storable(operator)); err != nil {
			return err
		}
		return settle(ctx, tx, originals, hrimport.Replayed, operator)
	})
	return sorted, err
}

// Dismiss takes parked messages off the list of what needs attention. They stay in the journal.
func (s *Store) Dismiss(ctx context.Context, messages []int64, operator string) error {
	return settle(ctx, s.db, messages, hrimport.Dismissed, operator)
}

func settle(ctx context.Context, db sqlx.ExecerContext, messages []int64, state hrimport.State, operator string) error {
	_, err := db.ExecContext(ctx, `UPDATE journal SET state = $2, settled_by = $3 WHERE id = ANY ($1) AND state = 'parked'`,
		pq.Array(messages), state, storable(operator))
	return err
}

func (s *Store) sort(ctx context.Context, tx *sqlx.Tx, messages []message.Message) ([]hrimport.Triage, error) {
	arrival, err := now(ctx, tx)
	sorted := make([]hrimport.Triage, len(messages))
	for i, m := range messages {
		sorted[i] = hrimport.TriageMessage(m, s.profile.Grace, arrival)
	}
	return sorted, err
}

func (s *Store) journal(ctx context.Context, tx *sqlx.Tx, messages []message.Message, operator string) ([]hrimport.Triage, error) {
	sorted, err := s.sort(ctx, tx, messages)
	if err != nil {
		return nil, err
	}
	var entries, returned postgres.Columns
	var due dueTimes
	for i, m := range messages {
		t := sorted[i]
		entries.Add(storable(m.Exchange), storable(m.RoutingKey), storable(m.ContentType), m.Delayed, append([]byte{}, m.Body...),
			storable(string(t.Kind)), t.ID, nullTime(t.NotBefore), t.State, t.Reason, t.Urgent || operator != "")
		switch {
		case t.State == hrimport.Waiting && m.Delayed:
			due.add(t.Subject, t.NotBefore, 0, false)
		case t.State == hrimport.Waiting:
			// A replay did not pass the events exchange, so the scheduler has not seen it.
			due.add(t.Subject, t.NotBefore, returnAllowance, operator != "")
		case t.State == hrimport.Accepted && !t.NotBefore.IsZero():
			returned.Add(t.Kind, t.ID, t.NotBefore)
		}
		for _, at := range t.WakeUps {
			due.add(t.Subject, at, returnAllowance, true)
		}
	}
	if err := due.plan(ctx, tx); err != nil {
		return nil, err
	}
	if err := markReturned(ctx, tx, &returned); err != nil {
		return nil, err
	}
	return sorted, entries.Exec(ctx, tx, `
		WITH batch AS MATERIALIZED (
			SELECT nextval('tickets') AS id, *
			FROM unnest($1::text[], $2::text[], $3::text[], $4::bool[], $5::bytea[], $6::text[], $7::bigint[],
			            $8::timestamptz[], $9::text[], $10::text[], $11::bool[])
			     AS m (exchange, routing_key, content_type, delayed, body, kind, subject, nbf, state, reason, urgent)
		), entries AS (
			INSERT INTO journal (id, exchange, routing_key, content_type, delayed, body, kind, subject, nbf, state, reason, replayed_by)
			SELECT id, exchange, routing_key, content_type, delayed, body, kind, subject, nbf, state, reason, $12 FROM batch
		), requests AS (
			SELECT kind, subject, id AS ticket, urgent,
			       CASE WHEN $12 <> '' THEN 'replay by ' || $12 || ', message ' WHEN urgent THEN 'message ' ELSE 'wake-up, message ' END || id AS cause
			FROM batch WHERE state = 'accepted'
		)`+mergeRequests, operator)
}
