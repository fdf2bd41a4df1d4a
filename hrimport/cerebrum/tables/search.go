package tables

import (
	"context"
	"fmt"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// Holders returns the persons who have each id, under any source.
func (t *Tx) Holders(ctx context.Context, ids []plan.ExternalID) (map[plan.ExternalID][]int64, error) {
	var wanted postgres.Columns
	for _, id := range ids {
		wanted.Add(t.code(idTypes, id.Kind), id.Value)
	}
	var rows []sourcedRow
	// OFFSET 0 holds the planner to the index on external_id, which it may not trust while the table grows fast.
	err := wanted.Select(ctx, t.tx, &rows, `
		SELECT DISTINCT entity_id AS person, kind, value FROM unnest($1::numeric[], $2::text[]) AS wanted (kind, value),
		LATERAL (SELECT * FROM entity_external_id WHERE external_id = value OFFSET 0) AS hit
		WHERE id_type = kind AND entity_type = $3 ORDER BY person`, t.code(entityTypes, "person"))
	if err != nil {
		return nil, fmt.Errorf("look up ids: %w", err)
	}
	holders := map[plan.ExternalID][]int64{}
	for _, row := range rows {
		id := plan.ExternalID{Kind: t.name(idTypes, row.Kind), Value: row.Value}
		holders[id] = append(holders[id], row.Person)
	}
	return holders, nil
}

// OwnerIDs returns the employee numbers, national ids and passports of the person who owns an account.
func (t *Tx) OwnerIDs(ctx context.Context, account string) ([]plan.ExternalID, error) {
	rows, err := postgres.Select[sourcedRow](ctx, t.tx, `
		SELECT DISTINCT id_type AS kind, external_id AS value
		FROM entity_name n JOIN account_info ON account_id = n.entity_id JOIN entity_external_id i ON i.entity_id = owner_id
		WHERE (value_domain, entity_name) = ($1, $2) AND id_type IN ($3, $4, $5)`, t.code(domains, accountNames), account,
		t.code(idTypes, plan.EmployeeNumber), t.code(idTypes, plan.NationalID), t.code(idTypes, plan.Passport))
	if err != nil {
		return nil, fmt.Errorf("look up an account: %w", err)
	}
	var ids []plan.ExternalID
	for _, row := range rows {
		ids = append(ids, plan.ExternalID{Kind: t.name(idTypes, row.Kind), Value: row.Value})
	}
	return ids, nil
}

// Named is a person with one of their names.
type Named struct {
	Person int64
	Name   string
	Born   calendar.Date
}

// BornOn returns the persons who are born on the days, once for each name that a source has for them.
// Cerebrum has no index on birth dates, so this reads all of person_info: ask once for a whole batch.
func (t *Tx) BornOn(ctx context.Context, days []calendar.Date) ([]Named, error) {
	if len(days) == 0 {
		return nil, nil
	}
	people, err := postgres.Select[Named](ctx, t.tx, `
		SELECT person_id AS person, birth_date AS born, name FROM person_info p, LATERAL (
			SELECT DISTINCT coalesce(
				min(name) FILTER (WHERE name_variant = $2),
				concat_ws(' ', min(name) FILTER (WHERE name_variant = $3), min(name) FILTER (WHERE name_variant = $4))) AS name
			FROM person_name WHERE person_id = p.person_id GROUP BY source_system) AS names
		WHERE birth_date = ANY ($1::date[]) AND name <> ''`, pq.Array(days),
		t.code(nameVariants, plan.FullName), t.code(nameVariants, plan.FirstName), t.code(nameVariants, plan.LastName))
	if err != nil {
		return nil, fmt.Errorf("search by birth date: %w", err)
	}
	return people, nil
}

// PersonsOf returns everyone who has an id of one type from a source, or a live affiliation from it.
func (t *Tx) PersonsOf(ctx context.Context, source, idType string) ([]int64, error) {
	ids, err := postgres.Select[int64](ctx, t.tx, `
		SELECT entity_id FROM entity_external_id WHERE (source_system, id_type) = ($1, $2)
		UNION SELECT person_id FROM person_affiliation_source WHERE source_system = $1 AND `+isLive+` ORDER BY 1`,
		t.code(sources, source), t.code(idTypes, idType))
	if err != nil {
		return nil, fmt.Errorf("list the persons of %s: %w", source, err)
	}
	return ids, nil
}

// SideTable is a table of values from a source that only some sites have, or let us read.
type SideTable struct{ Name, personColumn string }

// The side tables.
var (
	Addresses   = SideTable{"entity_address", "entity_id"}
	Employments = SideTable{"person_employment", "person_id"}
)

// PersonsIn returns, in order, those who have a row from a source in a table. If there is no such table, that is
// nobody. If we may not read it, it is not known.
func (t *Tx) PersonsIn(ctx context.Context, table SideTable, source string) (ids []int64, isKnown bool, err error) {
	var mayRead *bool
	err = t.tx.GetContext(ctx, &mayRead, `SELECT has_table_privilege(to_regclass($1), 'SELECT')`, table.Name)
	if err != nil {
		return nil, false, fmt.Errorf("look for %s: %w", table.Name, err)
	}
	if mayRead == nil || !*mayRead {
		return nil, mayRead == nil, nil
	}
	ids, err = postgres.Select[int64](ctx, t.tx,
		`SELECT DISTINCT `+table.personColumn+` FROM `+table.Name+` WHERE source_system = $1 ORDER BY 1`,
		t.code(sources, source))
	if err != nil {
		return nil, false, fmt.Errorf("read %s: %w", table.Name, err)
	}
	return ids, true, nil
}

// LiveAt returns the persons who have a live affiliation from a source at any of the units.
func (t *Tx) LiveAt(ctx context.Context, source string, units []int64) ([]int64, error) {
	ids, err := postgres.Select[int64](ctx, t.tx, `
		SELECT DISTINCT person_id FROM person_affiliation_source
		WHERE source_system = $1 AND ou_id = ANY ($2) AND `+isLive+` ORDER BY 1`,
		t.code(sources, source), pq.Int64Array(units))
	if err != nil {
		return nil, fmt.Errorf("list the live affiliations of %s: %w", source, err)
	}
	return ids, nil
}

// Now returns the time by Cerebrum's clock.
func (t *Tx) Now(ctx context.Context) (now time.Time, err error) {
	err = t.tx.GetContext(ctx, &now, `SELECT now()`)
	return now, err
}
