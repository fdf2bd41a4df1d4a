package store

import (
	"context"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/internal/message"
	"dfoimport/internal/postgres"
)

// Arrival is a message that is to be journaled.
type Arrival struct {
	Message message.Message
	Triage  hrimport.Triage
	// Cause is what the work that it asks for is said to come from. The message's number is put after it.
	Cause string
	// ReplayedBy is empty for a message from the broker.
	ReplayedBy string
}

// AddToJournal stores messages with their bytes, and asks for the subject of each one that is accepted.
func (q queries) AddToJournal(ctx context.Context, arrivals []Arrival) error {
	var rows postgres.Columns
	// The bodies go as one value, since an array of large ones takes several times as long to send and to parse.
	bodies := []byte{}
	for _, arrival := range arrivals {
		m := arrival.Message
		triage := arrival.Triage
		rows.Add(
			storable(m.Exchange), storable(m.RoutingKey), storable(m.ContentType), m.Delayed, len(bodies), len(m.Body),
			storable(string(triage.Kind)), triage.ID, nullTime(triage.NotBefore), triage.State, triage.Reason,
			storable(arrival.ReplayedBy), triage.Urgent, storable(arrival.Cause))
		bodies = append(bodies, m.Body...)
	}
	return failed("journal messages", rows.Exec(ctx, q.db, `
		WITH batch AS MATERIALIZED (
			SELECT nextval('tickets') AS id, * FROM unnest(
				$1::text[], $2::text[], $3::text[], $4::bool[], $5::int[], $6::int[], $7::text[], $8::bigint[],
				$9::timestamptz[], $10::text[], $11::text[], $12::text[], $13::bool[], $14::text[]
			) AS m (
				exchange, routing_key, content_type, delayed, body_offset, body_size, kind, subject,
				nbf, state, reason, replayed_by, urgent, cause)
		), entries AS (
			INSERT INTO journal (
				id, exchange, routing_key, content_type, delayed, body, kind, subject, nbf, state, reason, replayed_by)
			SELECT id, exchange, routing_key, content_type, delayed, substr($15::bytea, body_offset + 1, body_size),
			       kind, subject, nbf, state, reason, replayed_by
			FROM batch
		), requests AS (
			SELECT kind, subject, id AS ticket, urgent, urgent AND replayed_by = '' AS announced, cause || ' ' || id AS cause
			FROM batch WHERE state = 'accepted'
		)`+mergeRequests, bodies))
}

// SettleParked gives a new state to those of the messages that are parked.
func (q queries) SettleParked(ctx context.Context, messages []int64, state hrimport.State, by string) error {
	return q.exec(ctx, "settle parked messages", `
		UPDATE journal SET state = $2, settled_by = $3 WHERE id = ANY ($1) AND state = 'parked'`,
		pq.Array(messages), state, storable(by))
}
