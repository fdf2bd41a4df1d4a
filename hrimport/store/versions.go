package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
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

// DayCount is how many versions were stored on a day.
type DayCount struct {
	Day   calendar.Date
	Count int
}

// CountVersions returns one count for each of some days, in order.
func (q queries) CountVersions(ctx context.Context, days []calendar.Date, who Who) ([]DayCount, error) {
	var starts, ends []time.Time
	for _, day := range days {
		starts = append(starts, day.Midnight())
		ends = append(ends, day.Add(1).Midnight())
	}
	c := conditions{parameters: []any{pq.Array(starts), pq.Array(ends)}}
	who.narrow(&c, "id")
	theirs := ""
	if len(c.clauses) > 0 {
		theirs = ` AND person IN (SELECT id FROM chosen)`
	}
	counts, err := list[int](ctx, q, "count versions", `
		WITH chosen AS MATERIALIZED (SELECT id FROM people p`+c.where()+`)
		SELECT (SELECT count(*) FROM versions WHERE created_at >= first AND created_at < next`+theirs+`)
		FROM unnest($1::timestamptz[], $2::timestamptz[]) AS days (first, next) ORDER BY first`, c.parameters...)
	byDay := make([]DayCount, len(counts))
	for i, count := range counts {
		byDay[i] = DayCount{Day: days[i], Count: count}
	}
	return byDay, err
}

// NewVersion is one version of someone's record, without its content.
type NewVersion struct {
	At          time.Time `db:"created_at"`
	ID          intermediate.ID
	Name, Cause string
}

// VersionsOn returns the versions of a day, newest first.
func (q queries) VersionsOn(ctx context.Context, day calendar.Date, who Who, limit int) ([]NewVersion, error) {
	var c conditions
	c.add(true, "v.created_at >= ?", day.Midnight())
	c.add(true, "v.created_at < ?", day.Add(1).Midnight())
	who.narrow(&c, "person")
	return list[NewVersion](ctx, q, "read a day's versions", `
		SELECT v.created_at, p.id, name, cause FROM versions v JOIN people p ON p.id = person`+c.where()+`
		ORDER BY v.created_at DESC, person`+limitClause(limit), c.parameters...)
}
