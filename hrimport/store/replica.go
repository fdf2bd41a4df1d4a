package store

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// Replica is our copy of Orgreg's list. Its version is 0 until there is one.
type Replica struct {
	Version int64
	Units   []orgreg.Unit
	// IndexedOn is the day whose valid units are in use.
	IndexedOn calendar.Date
}

// Replica returns the stored replica. It does not read the units again if they are those of known.
func (q queries) Replica(ctx context.Context, known Replica) (Replica, error) {
	type row struct {
		Version   int64
		IndexedOn calendar.Date `db:"indexed_on"`
		Units     []byte
	}
	stored, err := get[row](ctx, q, "read the list of units", `
		SELECT version, indexed_on, CASE WHEN version <> $1 THEN units END AS units FROM orgreg_replica`, known.Version)
	if err != nil || stored.Version == known.Version {
		return known, err
	}
	replica := Replica{Version: stored.Version, IndexedOn: stored.IndexedOn}
	err = json.Unmarshal(stored.Units, &replica.Units)
	return replica, failed("decode the list of units", err)
}

// LockReplica waits for the updates of people that are under way, and keeps new ones waiting.
func (t Tx) LockReplica(ctx context.Context) error { return t.lock(ctx, rulesLock) }

// SaveReplica gives the replica a new version, unless it is the same.
func (t Tx) SaveReplica(ctx context.Context, units []orgreg.Unit, day calendar.Date) error {
	encoded, err := json.Marshal(units)
	if err != nil {
		return failed("encode the list of units", err)
	}
	return t.exec(ctx, "save the list of units", `
		UPDATE orgreg_replica SET version = nextval('tickets'), units = $1, indexed_on = $2
		WHERE (units, indexed_on) IS DISTINCT FROM ($1, $2)`, string(encoded), day)
}

// NoteRefresh records that Orgreg has answered, and why its list was refused if it was. It reports false, and
// records nothing, if a newer fetch got there first.
func (t Tx) NoteRefresh(ctx context.Context, ticket Ticket, refusal string) (bool, error) {
	rows, err := t.count(ctx, "note the refresh of units", `
		UPDATE orgreg_replica SET fetch_ticket = $1, refusal = $2,
			refused_at = CASE WHEN $2 <> '' THEN coalesce(refused_at, now()) END,
			refreshed_at = CASE WHEN $2 = '' THEN now() ELSE refreshed_at END
		WHERE fetch_ticket < $1 OR fetch_ticket > `+lastTicket, ticket.Number, refusal)
	return rows > 0, err
}

// ReplicaState is what bears on whether the replica needs a refresh. A time is nil for never.
type ReplicaState struct {
	Now       time.Time
	IndexedOn calendar.Date `db:"indexed_on"`
	SoughtAt  time.Time     `db:"sought_at"`
	RefusedAt *time.Time    `db:"refused_at"`
	// MetUnknownAt is when the newest open case about an unknown unit was opened.
	MetUnknownAt *time.Time `db:"met_unknown_at"`
}

// ReplicaState reads it.
func (q queries) ReplicaState(ctx context.Context) (ReplicaState, error) {
	state, err := get[ReplicaState](ctx, q, "read the state of the list of units", `
		SELECT now(), indexed_on, greatest(sought_at, 'epoch') AS sought_at, refused_at,
		       (SELECT max(opened_at) FROM cases WHERE cause = 'unknown-unit') AS met_unknown_at
		FROM orgreg_replica`)
	if err != nil {
		return state, err
	}
	return state, q.checkClock(state.Now)
}

// NoteSought records that a refresh is asked for now. It reports false if another copy has just done so.
func (q queries) NoteSought(ctx context.Context, seen ReplicaState) (bool, error) {
	rows, err := q.count(ctx, "note that units are sought",
		`UPDATE orgreg_replica SET sought_at = now() WHERE sought_at <= $1`, seen.SoughtAt)
	return rows > 0, err
}
