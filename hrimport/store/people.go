package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/lib/pq"
	"golang.org/x/text/unicode/norm"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// Person is a stored record.
type Person struct {
	*intermediate.Record
	// SourceChanged is when a change in DFØ last changed the record, or zero.
	Created, SourceChanged time.Time
}

type personRow struct {
	ID        intermediate.ID `db:"id"`
	Record    []byte          `db:"record"`
	CreatedAt time.Time       `db:"created_at"`
	ChangedAt sql.NullTime    `db:"changed_at"`
}

func decodePeople(rows []personRow, err error) ([]Person, error) {
	people := make([]Person, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		people[i].Created, people[i].SourceChanged = rows[i].CreatedAt, rows[i].ChangedAt.Time
		if people[i].Record, err = intermediate.Decode(rows[i].Record); err != nil {
			err = fmt.Errorf("stored employee %s: %w", rows[i].ID, err)
		}
	}
	return people, err
}

// EachPerson visits everyone in order of id. It reads a page ahead of the visitor, and holds no
// transaction, so a slow visitor costs the database nothing.
func (s *Store) EachPerson(ctx context.Context, visit func(Person) error) error {
	const pageSize = 1000
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pages := make(chan []Person, 1)
	var readErr error
	go func() {
		defer close(pages)
		for after := intermediate.ID(0); ; {
			var page []Person
			page, readErr = decodePeople(selectAll[personRow](ctx, s.db,
				`SELECT id, record, created_at, changed_at FROM people WHERE id > $1 ORDER BY id LIMIT $2`, after, pageSize))
			if readErr != nil || len(page) == 0 {
				return
			}
			after = page[len(page)-1].ID
			select {
			case pages <- page:
			case <-ctx.Done():
				readErr = ctx.Err()
				return
			}
		}
	}()
	for page := range pages {
		for _, person := range page {
			if err := visit(person); err != nil {
				return err
			}
		}
	}
	return readErr
}

// People returns those of the ids that have a record, in order.
func (s *Store) People(ctx context.Context, ids []intermediate.ID) ([]Person, error) {
	return decodePeople(selectAll[personRow](ctx, s.db, `SELECT id, record, created_at, changed_at FROM people WHERE id = ANY ($1) ORDER BY id`, pq.Array(ids)))
}

// IDs returns everyone, or only those who are active, coming or held.
func (s *Store) IDs(ctx context.Context, onlyCurrent bool) ([]intermediate.ID, error) {
	return selectAll[intermediate.ID](ctx, s.db, `
		SELECT id FROM people WHERE NOT $1 OR current OR id IN (SELECT person FROM holds) ORDER BY id`, onlyCurrent)
}

// Find returns up to limit people with that national id or passport or, failing that, with every word of
// who in their name.
func (s *Store) Find(ctx context.Context, who string, limit int) ([]intermediate.ID, error) {
	who = storable(lenient.Clean(who))
	if nationalID, ok := intermediate.NationalIDDigits(who); ok {
		return selectAll[intermediate.ID](ctx, s.db, `SELECT id FROM people WHERE national_id = $1 ORDER BY id LIMIT $2`, nationalID, limit)
	}
	found, err := selectAll[intermediate.ID](ctx, s.db, `
		SELECT id FROM people WHERE passport IS NOT NULL AND upper($1) IN (upper(passport), upper(substr(passport, 4))) ORDER BY id + 0 LIMIT $2`, who, limit)
	if err != nil || len(found) > 0 {
		return found, err
	}
	var patterns []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(foldName(who), ",", " ")) {
		patterns = append(patterns, "%"+strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(word)+"%")
	}
	return selectAll[intermediate.ID](ctx, s.db, `SELECT id FROM people WHERE folded_name LIKE ALL ($1) ORDER BY id + 0 LIMIT $2`, pq.Array(patterns), limit)
}

// foldName drops case and accents here, since the database's locale may not know them.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// Source returns what a person's record was mapped from, and when DFØ was last asked. Either is zero if there is none.
func (s *Store) Source(ctx context.Context, id intermediate.ID) (*dfo.Snapshot, time.Time, error) {
	type row struct {
		Source    []byte    `db:"source"`
		FetchedAt time.Time `db:"fetched_at"`
	}
	rows, err := selectAll[row](ctx, s.db, `SELECT source, fetched_at FROM fetches LEFT JOIN people USING (id) WHERE id = $1`, id)
	if len(rows) == 0 {
		return nil, time.Time{}, err
	}
	if rows[0].Source == nil {
		return nil, rows[0].FetchedAt, nil
	}
	snapshot, err := dfo.DecodeSnapshot(rows[0].Source)
	return snapshot, rows[0].FetchedAt, err
}

// Version is one change of a record. The oldest that is kept has no changes.
type Version struct {
	At      time.Time             `db:"created_at" json:"at"`
	Cause   string                `db:"cause" json:"cause"`
	Changes []intermediate.Change `json:"changes"`
	Record  []byte                `db:"record" json:"-"`
}

// Versions returns a person's latest changes, newest first, with national ids masked.
func (s *Store) Versions(ctx context.Context, id intermediate.ID, limit int) ([]Version, error) {
	versions, err := selectAll[Version](ctx, s.db,
		`SELECT created_at, cause, record FROM versions WHERE person = $1 ORDER BY id DESC LIMIT $2`, id, limit+1)
	var newer *intermediate.Record
	for i, version := range versions {
		record, err := intermediate.Decode(version.Record)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			versions[i-1].Changes = intermediate.MaskChanges(intermediate.Diff(record, newer))
		}
		newer = record
	}
	return versions[:min(limit, len(versions))], err
}

// OnPositions returns those whom we have stored on any of the positions.
func (s *Store) OnPositions(ctx context.Context, positions []intermediate.ID) ([]intermediate.ID, error) {
	return selectAll[intermediate.ID](ctx, s.db, `SELECT id FROM people WHERE positions && $1`, pq.Array(positions))
}
