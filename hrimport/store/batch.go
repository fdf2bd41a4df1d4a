package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Fetch names a person to update. Its ticket has the number 0 if DFØ was not asked.
type Fetch struct {
	ID     intermediate.ID
	Ticket Ticket
}

// Stored is what the tables have about one person.
type Stored struct {
	ID intermediate.ID
	// Ticket is that of the newest fetch that has been saved.
	Ticket int64
	// Record and Source are JSON, and nil for an id without a record.
	Record, Source []byte
	Holds          []Hold
}

// Batch is some people's rows, and the changes that are to be made to them. It gathers the changes, so that
// each table takes one statement.
type Batch struct {
	Tx
	// People has one entry for each fetch, in the same order.
	People []Stored
	// LastTicket is the highest that the database has drawn. A fetch with a higher one must not be saved.
	LastTicket int64

	isPreview bool
	records   postgres.Columns
	fetches   postgres.Columns
	dueTimes  []DueTime
	cases     caseChanges
	brake     brakeChanges
}

// UpdatePeople locks people and gives update their rows. Then it commits all that update has saved to the batch.
// The fetches must be sorted by id, with no id twice.
func (s *Store) UpdatePeople(ctx context.Context, fetches []Fetch, update func(*Batch) error) error {
	return s.Update(ctx, func(tx Tx) error {
		if err := tx.lockPeople(ctx, fetches); err != nil {
			return err
		}
		batch := &Batch{Tx: tx}
		if err := batch.load(ctx, fetches); err != nil {
			return err
		}
		if err := update(batch); err != nil {
			return err
		}
		return batch.write(ctx)
	})
}

// PreviewPeople is UpdatePeople without the locks. What update saves to the batch is thrown away.
func (s *Store) PreviewPeople(ctx context.Context, fetches []Fetch, update func(*Batch) error) error {
	return s.Update(ctx, func(tx Tx) error {
		batch := &Batch{Tx: tx, isPreview: true}
		if err := batch.load(ctx, fetches); err != nil {
			return err
		}
		return update(batch)
	})
}

// lockPeople moves no stored ticket, since a fetch that is not saved must not supersede others.
func (t Tx) lockPeople(ctx context.Context, fetches []Fetch) error {
	if err := t.exec(ctx, "lock the list of units", `SELECT pg_advisory_xact_lock_shared($1)`, rulesLock); err != nil {
		return err
	}
	var rows postgres.Columns
	for _, fetch := range fetches {
		rows.Add(fetch.ID, fetch.Ticket.Number, fetch.Ticket.Drawn)
	}
	return failed("lock people", rows.Exec(ctx, t.db, `
		INSERT INTO fetches AS f SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[])
		ON CONFLICT (id) DO UPDATE SET ticket = f.ticket WHERE false`))
}

func (b *Batch) load(ctx context.Context, fetches []Fetch) error {
	type counters struct {
		Now  time.Time
		Last int64
	}
	state, err := get[counters](ctx, b.queries, "read the last ticket", `SELECT now(), `+lastTicket+` AS last`)
	if err != nil {
		return err
	}
	if err := b.checkClock(state.Now); err != nil {
		return err
	}
	b.LastTicket = state.Last
	return b.loadPeople(ctx, fetches)
}

func (b *Batch) loadPeople(ctx context.Context, fetches []Fetch) error {
	ids := make([]int64, len(fetches))
	for i, fetch := range fetches {
		ids[i] = int64(fetch.ID)
	}
	type row struct {
		Stored
		IsHeld bool `db:"is_held"`
	}
	rows, err := list[row](ctx, b.queries, "load people", `
		SELECT wanted.id, p.record, p.source,
		       coalesce((SELECT ticket FROM fetches WHERE id = wanted.id AND ticket <= `+lastTicket+`), 0) AS ticket,
		       p.record IS NOT NULL AND EXISTS (SELECT FROM holds WHERE person = wanted.id) AS is_held
		FROM unnest($1::bigint[]) AS wanted (id)
		LEFT JOIN LATERAL (SELECT record, source FROM people WHERE id = wanted.id LIMIT 1) p ON true
		ORDER BY wanted.id`, pq.Array(ids))
	if err != nil {
		return err
	}

	var held []intermediate.ID
	for _, row := range rows {
		if row.IsHeld {
			held = append(held, row.ID)
		}
	}
	holds, err := b.holdsOf(ctx, held)
	b.People = make([]Stored, len(rows))
	for i, row := range rows {
		b.People[i] = row.Stored
		b.People[i].Holds = holds[row.ID]
	}
	return err
}

// NewRecord is a person's record, with what it was made from.
type NewRecord struct {
	Record *intermediate.Record
	Source []byte
	// Positions and OrgUnits are those whose changes concern the person.
	Positions, OrgUnits []intermediate.ID
	// IsNewVersion keeps it in the history, with its Cause, and queues it for Cerebrum.
	IsNewVersion bool
	Cause        string
	// IsChangedInDFO tells a change in DFØ from a first import, a new profile or a date that has come.
	IsChangedInDFO bool
}

// SaveRecord adds or replaces a record.
func (b *Batch) SaveRecord(next NewRecord) error {
	record := next.Record
	encoded, err := record.Encode()
	if err != nil {
		return failed("encode a record", err)
	}
	b.records.Add(
		record.ID, nullText(record.IDs.NationalID), nullText(record.IDs.Passport),
		record.Name(), intermediate.FoldName(record.Name()), record.Active, record.IsCurrent(), record.NextChange,
		numberArray(next.Positions), numberArray(next.OrgUnits), textArray(record.Stedkoder()),
		string(encoded), string(next.Source), next.IsNewVersion, storable(next.Cause), next.IsChangedInDFO,
		searchableExtras(record))
	return nil
}

// FinishFetch settles all that was asked about the person before the fetch began, and shuts out older fetches.
func (b *Batch) FinishFetch(fetch Fetch, foundNothing bool) {
	subject := dfo.Subject{Kind: dfo.Employees, ID: fetch.ID}
	Done{Subject: subject, Ticket: fetch.Ticket, FoundNothing: foundNothing}.addTo(&b.fetches)
}

// PlanDueTime has the person fetched again at a time.
func (b *Batch) PlanDueTime(due DueTime) { b.dueTimes = append(b.dueTimes, due) }

// SetCases replaces the cases that come from the person's record.
func (b *Batch) SetCases(person intermediate.ID, cases []hrimport.Case) {
	b.cases.replace(person, cases)
}

func (b *Batch) write(ctx context.Context) error {
	if err := b.brake.apply(ctx, b.Tx); err != nil {
		return err
	}
	if err := b.records.Exec(ctx, b.db, saveRecords); err != nil {
		return failed("save records", err)
	}
	if err := b.fetches.Exec(ctx, b.db, saveTickets); err != nil {
		return failed("save tickets", err)
	}
	if err := b.cases.apply(ctx, b.Tx, importOrigin); err != nil {
		return err
	}
	if err := b.PlanDueTimes(ctx, b.dueTimes); err != nil {
		return err
	}
	return b.finish(ctx, &b.fetches)
}

const saveRecords = `
	WITH batch AS (
		SELECT * FROM unnest(
			$1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bool[], $7::bool[], $8::date[],
			$9::text[], $10::text[], $11::text[], $12::text[], $13::text[], $14::bool[], $15::text[], $16::bool[],
			$17::text[]
		) AS b (
			id, national_id, passport, name, folded_name, active, current, next_change,
			positions, org_units, units, record, source, is_new_version, cause, is_changed_in_dfo, extras)
	), stored AS (
		INSERT INTO people AS p (
			id, national_id, passport, name, folded_name, active, current, next_change,
			positions, org_units, units, ever_units, record, source, extras, changed_at)
		SELECT id, national_id, passport, name, folded_name, active, current, next_change,
		       positions::bigint[], org_units::bigint[], units::text[], units::text[], record, source, extras,
		       CASE WHEN is_changed_in_dfo THEN now() END
		FROM batch
		ON CONFLICT (id) DO UPDATE SET
			national_id = excluded.national_id, passport = excluded.passport,
			name = excluded.name, folded_name = excluded.folded_name,
			active = excluded.active, current = excluded.current, next_change = excluded.next_change,
			positions = excluded.positions, org_units = excluded.org_units, units = excluded.units,
			ever_units = CASE WHEN p.ever_units @> excluded.units THEN p.ever_units
			                  ELSE ARRAY(SELECT DISTINCT unnest(p.ever_units || excluded.units)) END,
			record = excluded.record, source = excluded.source, extras = excluded.extras,
			changed_at = coalesce(excluded.changed_at, p.changed_at)
	), queued AS (
		INSERT INTO cerebrum_queue (person, is_news) SELECT id, true FROM batch WHERE is_new_version` + requeue + `
	)
	INSERT INTO versions (person, cause, record, source)
	SELECT id, cause, record, source FROM batch WHERE is_new_version`

// saveTickets skips a row that lockPeople has just made, and so has its ticket.
const saveTickets = `
	UPDATE fetches f SET ticket = d.ticket, fetched_at = d.drawn FROM ` + doneRows + `
	WHERE f.id = ANY ($2) AND f.id = d.subject AND (f.ticket < d.ticket OR f.ticket > ` + lastTicket + `)`
