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

// CountVersions returns one count for each of some days that follow each other.
func (q queries) CountVersions(ctx context.Context, days []calendar.Date, who Who) ([]DayCount, error) {
	byDay := make([]DayCount, len(days))
	var starts []time.Time
	for i, day := range days {
		byDay[i].Day = day
		starts = append(starts, day.Midnight())
	}
	var c conditions
	c.add(true, "v.created_at >= ?", starts[0])
	c.add(true, "v.created_at < ?", days[len(days)-1].Add(1).Midnight())
	who.narrow(&c, "person")
	type row struct{ Place, Count int }
	// PostgreSQL leaves the join out unless a condition needs it.
	query := `
		SELECT width_bucket(v.created_at, ` + c.parameter(pq.Array(starts)) + `::timestamptz[]) - 1 AS place, count(*)
		FROM versions v LEFT JOIN people p ON p.id = person` + c.where() + ` GROUP BY 1`
	rows, err := list[row](ctx, q, "count versions", query, c.parameters...)
	for _, counted := range rows {
		byDay[counted.Place].Count = counted.Count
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
