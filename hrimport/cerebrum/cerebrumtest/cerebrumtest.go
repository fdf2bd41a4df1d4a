// Package cerebrumtest sets up a Cerebrum database for tests, and reads and writes its people as lines of
// text, called facts. facts.sql gives their forms.
package cerebrumtest

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"

	"dfoimport/intermediate"
	"dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregsim"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed facts.sql
	facts string
)

// Cerebrum is one installation.
type Cerebrum struct {
	URL string
	tb  testing.TB
	db  *sqlx.DB
}

// New fills an empty database with the schema, and the simulated Orgreg's units.
func New(tb testing.TB, url string) *Cerebrum {
	tb.Helper()
	c := &Cerebrum{url, tb, testenv.Connect(tb, url)}
	c.Exec(schema + facts)
	for _, unit := range orgregsim.Units() {
		c.Exec(`CALL add_unit($1, $2)`, unit.Stedkode, unit.DFOID)
	}
	return c
}

// Exec runs SQL.
func (c *Cerebrum) Exec(statement string, parameters ...any) {
	c.tb.Helper()
	testenv.Must(c.db.ExecContext(c.tb.Context(), statement, parameters...))(c.tb)
}

// Lines returns the single column of a query.
func (c *Cerebrum) Lines(query string, parameters ...any) (lines []string) {
	c.tb.Helper()
	testenv.Check(c.tb, c.db.SelectContext(c.tb.Context(), &lines, query, parameters...))
	return lines
}

// AddPerson returns the new person's id. They are born 1950-01-02 and female, unless a fact says otherwise.
func (c *Cerebrum) AddPerson(facts ...string) string {
	c.tb.Helper()
	id := c.Lines(`SELECT new_entity('person')`)[0]
	c.Add(id, append([]string{"born 1950-01-02 F"}, facts...)...)
	return id
}

// Add gives a person more rows.
func (c *Cerebrum) Add(person string, facts ...string) {
	c.tb.Helper()
	for _, fact := range facts {
		c.Exec(`CALL add_fact($1, $2)`, person, fact)
	}
}

// Holder returns the person with an employee number, or "0".
func (c *Cerebrum) Holder(id intermediate.ID) string {
	c.tb.Helper()
	return c.Lines(`SELECT coalesce(min(entity_id), 0) FROM entity_external_id WHERE external_id = $1 AND id_type = code('entity_external_id', 'DFO_PID')`, id.String())[0]
}

// Facts returns a person's facts in order: all of them, or those that begin with one of the prefixes.
func (c *Cerebrum) Facts(person string, prefixes ...string) []string {
	c.tb.Helper()
	return slices.DeleteFunc(c.Lines(`SELECT fact FROM facts WHERE person = $1 ORDER BY fact COLLATE "C"`, person), func(fact string) bool {
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(fact, prefix) })
	})
}
