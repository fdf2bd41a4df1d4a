package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lib/pq"

	"dfoimport/intermediate"
)

// PeopleFilter selects people. A zero field selects all.
type PeopleFilter struct {
	Who
	// OnlyCurrent leaves out those who are not active, coming or held.
	OnlyCurrent bool
	// ExceptGone leaves out those whom DFØ has forgotten, unless they are held.
	ExceptGone bool
	NationalID string
	// Passport may be in any case, and lack its country.
	Passport string
	// Text selects those who have each of its words in their name, however it is spelled, and those who have all
	// of it as an extra field.
	Text string
	// OrgUnits are DFØ's ids of units.
	OrgUnits []intermediate.ID
	Limit    int
}

// IDs returns the matching people, in order.
func (q queries) IDs(ctx context.Context, filter PeopleFilter) ([]intermediate.ID, error) {
	var c conditions
	filter.narrow(&c, "id")
	if filter.OnlyCurrent {
		c.clauses = append(c.clauses, "(current OR id IN (SELECT person FROM holds))")
	}
	if filter.ExceptGone {
		c.clauses = append(c.clauses, `(current OR strpos(record, '"blocked":"gone"') = 0)`)
	}
	c.add(filter.NationalID != "", "national_id = ?", filter.NationalID)
	c.add(filter.Passport != "", "passport IS NOT NULL AND upper(?) IN (upper(passport), upper(substr(passport, 4)))",
		storable(filter.Passport))
	if filter.Text != "" {
		matches := "strpos(extras, " + c.parameter(searchable(filter.Text)) + ") > 0"
		if patterns := namePatterns(filter.Text); len(patterns) > 0 {
			matches += " OR folded_name LIKE ALL (" + c.parameter(patterns) + ")"
		}
		c.clauses = append(c.clauses, "("+matches+")")
	}
	c.add(len(filter.OrgUnits) > 0, "org_units && ?", pq.Array(filter.OrgUnits))
	// Without the + 0 the planner may walk all people in order, in the hope of an early match.
	return list[intermediate.ID](ctx, q, "search for people",
		`SELECT id FROM people p`+c.where()+` ORDER BY id + 0`+limitClause(filter.Limit), c.parameters...)
}

// searchable marks both ends of a value, so that only all of it matches.
func searchable(value string) string { return "\n" + strings.ToLower(storable(value)) + "\n" }

func searchableExtras(record *intermediate.Record) string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(record.Extra)) {
		all.WriteString(searchable(record.Extra[name]))
	}
	return all.String()
}

// namePatterns need no escaping, since a folded name has only letters, digits and spaces.
func namePatterns(name string) pq.StringArray {
	var patterns pq.StringArray
	for word := range strings.FieldsSeq(intermediate.FoldName(storable(name))) {
		patterns = append(patterns, "%"+word+"%")
	}
	return patterns
}

// Holding is a position that we have someone stored on.
type Holding struct{ Position, Employee intermediate.ID }

// Holdings returns whom we have stored on each of the positions.
func (q queries) Holdings(ctx context.Context, positions []intermediate.ID) ([]Holding, error) {
	return list[Holding](ctx, q, "find who is stored on positions", `
		SELECT position, id AS employee FROM unnest($1::bigint[]) AS position
		JOIN people ON positions @> ARRAY[position]`, pq.Array(positions))
}

// Sharer is a current employee who has the same national id as another.
type Sharer struct {
	ID intermediate.ID
	// First is the lowest employee number that has the id.
	First intermediate.ID
}

// Sharers returns everyone who shares a national id.
func (q queries) Sharers(ctx context.Context) ([]Sharer, error) {
	return list[Sharer](ctx, q, "find shared national ids", `
		SELECT id, min(id) OVER (PARTITION BY national_id) AS first FROM people
		WHERE current AND national_id = ANY (ARRAY(
			SELECT national_id FROM people WHERE current AND national_id IS NOT NULL GROUP BY 1 HAVING count(*) > 1))`)
}

// ComingUnits returns, for each of some national ids, the units where its holder has an affiliation that is yet to
// become active.
func (q queries) ComingUnits(ctx context.Context, nationalIDs []string) (map[string][]intermediate.Stedkode, error) {
	stored, err := list[[]byte](ctx, q, "find who is coming",
		`SELECT record FROM people WHERE current AND national_id = ANY ($1)`, pq.StringArray(nationalIDs))
	coming := map[string][]intermediate.Stedkode{}
	for _, encoded := range stored {
		record, err := intermediate.Decode(encoded)
		if err != nil {
			continue // The writer opens a case for it.
		}
		for _, a := range record.Affiliations {
			if a.ActiveFrom > record.Date {
				coming[record.IDs.NationalID] = append(coming[record.IDs.NationalID], a.Stedkode)
			}
		}
	}
	return coming, err
}
