package store

import (
	"context"
	"time"

	"dfoimport/intermediate"
)

// Version is a record as it was from some time on.
type Version struct {
	At    time.Time `db:"created_at"`
	Cause string
	// IsFirst means that the record began with it.
	IsFirst bool `db:"is_first"`
	// Record and Source are JSON.
	Record, Source []byte
}

// VersionFilter selects a person's latest versions.
type VersionFilter struct {
	ID intermediate.ID
	// Before leaves out those from that time on, unless it is zero.
	Before time.Time
	Limit  int
}

// Versions returns the newest first.
func (q queries) Versions(ctx context.Context, filter VersionFilter) ([]Version, error) {
	var c conditions
	c.add(true, "person = ?", filter.ID)
	c.add(!filter.Before.IsZero(), "v.created_at < ?", filter.Before)
	return list[Version](ctx, q, "read versions", `
		SELECT v.created_at, cause, v.record, v.source, coalesce(v.created_at = p.created_at, false) AS is_first
		FROM versions v LEFT JOIN people p ON p.id = person`+c.where()+` ORDER BY v.id DESC`+limitClause(filter.Limit),
		c.parameters...)
}

// EachPersonBefore is EachPerson for the records as they were just before a time. Someone who has no version from
// then is visited with ErrNoRecord.
func (s *Store) EachPersonBefore(ctx context.Context, before time.Time, visit func(Person) error) error {
	return s.eachPage(ctx, visit, func(ctx context.Context, after intermediate.ID) ([]Person, error) {
		return s.peopleBy(ctx, `
			SELECT p.id, v.record, p.created_at, changed_at FROM people p LEFT JOIN LATERAL (
				SELECT record FROM versions WHERE person = p.id AND created_at < $2 ORDER BY id DESC LIMIT 1) v ON true
			WHERE p.id > $1 ORDER BY p.id LIMIT 1000`, after, before)
	})
}
