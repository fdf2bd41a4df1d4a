package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/lib/pq"
	"golang.org/x/sync/errgroup"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Person is a stored record.
type Person struct {
	ID intermediate.ID
	// Record is nil if Err says why it cannot be read.
	Record  *intermediate.Record
	Err     error
	Created time.Time
	// SourceChanged is when a change in DFØ last changed the record, or zero.
	SourceChanged time.Time
}

// People returns those of the ids that have a record, in order.
func (q queries) People(ctx context.Context, ids []intermediate.ID) ([]Person, error) {
	return q.people(ctx, `id = ANY ($1) ORDER BY id`, pq.Array(ids))
}

const selectPeople = `SELECT id, record, created_at, changed_at FROM people p`

// ChangingBy returns those whose records show a change on or before a day.
func (q queries) ChangingBy(ctx context.Context, day calendar.Date, who Who) ([]Person, error) {
	var c conditions
	c.add(true, "next_change <= ?", day)
	who.narrow(&c, "id")
	return q.peopleBy(ctx, selectPeople+c.where(), c.parameters...)
}

func (q queries) people(ctx context.Context, selection string, parameters ...any) ([]Person, error) {
	return q.peopleBy(ctx, selectPeople+` WHERE `+selection, parameters...)
}

func (q queries) peopleBy(ctx context.Context, query string, parameters ...any) ([]Person, error) {
	type row struct {
		ID        intermediate.ID
		Record    []byte
		CreatedAt time.Time    `db:"created_at"`
		ChangedAt sql.NullTime `db:"changed_at"`
	}
	rows, err := list[row](ctx, q, "read records", query, parameters...)
	people := make([]Person, len(rows))
	for i, row := range rows {
		person := Person{ID: row.ID, Created: row.CreatedAt, SourceChanged: row.ChangedAt.Time}
		person.Record, person.Err = decodeRecord(row.ID, row.Record)
		people[i] = person
	}
	return people, err
}

func decodeRecord(id intermediate.ID, stored []byte) (*intermediate.Record, error) {
	if stored == nil {
		return nil, ErrNoRecord
	}
	record, err := intermediate.Decode(stored)
	if err != nil {
		return nil, fmt.Errorf("stored employee %s: %w", id, err)
	}
	return record, nil
}

// EachPerson visits everyone in order of id. It reads a page ahead of the visitor, and holds no
// transaction, so a slow visitor costs the database nothing.
func (s *Store) EachPerson(ctx context.Context, visit func(Person) error) error {
	return s.eachPage(ctx, visit, func(ctx context.Context, after intermediate.ID) ([]Person, error) {
		return s.people(ctx, `id > $1 ORDER BY id LIMIT 1000`, after)
	})
}

// pageReader returns the next people after an id, or none at the end.
type pageReader func(ctx context.Context, after intermediate.ID) ([]Person, error)

func (s *Store) eachPage(ctx context.Context, visit func(Person) error, read pageReader) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan []Person, 1)
	group.Go(func() error {
		defer close(pages)
		return sendPages(ctx, read, pages)
	})
	group.Go(func() error {
		for page := range pages {
			for _, person := range page {
				if err := visit(person); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func sendPages(ctx context.Context, read pageReader, pages chan<- []Person) error {
	var after intermediate.ID
	for {
		page, err := read(ctx, after)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].ID
		select {
		case pages <- page:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Source is what a person's record was mapped from.
type Source struct {
	// JSON is nil for an id without a record.
	JSON []byte
	// FetchedAt is when DFØ was last asked, or zero.
	FetchedAt time.Time `db:"fetched_at"`
}

// Source returns DFØ's last answer about an id.
func (q queries) Source(ctx context.Context, id intermediate.ID) (Source, error) {
	rows, err := list[Source](ctx, q, "read DFØ's answer",
		`SELECT source AS json, fetched_at FROM fetches LEFT JOIN people USING (id) WHERE id = $1`, id)
	if len(rows) == 0 {
		return Source{}, err
	}
	return rows[0], nil
}
