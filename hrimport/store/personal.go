package store

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
)

// This file finds and erases all that is stored about one employee.

const isTheSubject = `kind = 'dfo:ansatte' AND subject = $1`

// personalTable has rows that are about one employee alone.
type personalTable struct {
	name string
	// condition selects those of the employee $1.
	condition string
}

// personalTables is in the order of the locks. A test holds it against the schema.
var personalTables = []personalTable{
	{"fetches", "id = $1"},
	{"passed_losses", "person = $1"},
	{"holds", "person = $1"},
	{"cerebrum_queue", "person = $1"},
	{"enrolments", "person = $1"},
	{"answers", "employee = $1"},
	{"people", "id = $1"},
	{"versions", "person = $1"},
	// A stedkode can look like an employee number, so a case that is open for others is not theirs.
	{"case_owners", `subject = $1::bigint::text AND NOT EXISTS (
		SELECT FROM cases c WHERE (c.cause, c.subject) = (case_owners.cause, case_owners.subject) AND person <> $1)`},
	{"cases", "person = $1"},
	{"acceptances", "employee = $1"},
	{"wakeups", isTheSubject},
	{"outbox", isTheSubject},
	{"work", isTheSubject},
	{"second_looks", isTheSubject},
	{"journal", isTheSubject},
}

// Row is one row of a table, by column.
type Row map[string]jsontext.Value

// PersonalRows returns, by table, all rows about an employee. Of rows that they share with others, it has only
// their own part.
func (q queries) PersonalRows(ctx context.Context, id intermediate.ID) (map[string][]Row, error) {
	selections := map[string]string{
		"audit": `SELECT at, real_user, acting_as, action, why FROM audit WHERE employees @> ARRAY[$1::bigint] ORDER BY id`,
		"comparisons": `
			SELECT ran_at, legacy, fault FROM comparisons, jsonb_array_elements(faults::jsonb) AS fault
			WHERE ` + mayHaveFault + ` AND fault->>'id' = $1::bigint::text ORDER BY id`,
	}
	for _, table := range personalTables {
		selections[table.name] = `SELECT * FROM ` + table.name + ` WHERE ` + table.condition
	}
	selections["journal"] = `
		SELECT id, received_at, exchange, routing_key, state, reason, nbf, replayed_by, settled_by,
		       encode(body, 'escape') AS body
		FROM journal WHERE ` + isTheSubject + ` ORDER BY id`

	byTable := map[string][]Row{}
	for table, selection := range selections {
		texts, err := list[[]byte](ctx, q, "read "+table, `SELECT to_json(r) FROM (`+selection+`) r`, id)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			var row Row
			if err := json.Unmarshal(text, &row); err != nil {
				return nil, failed("read "+table, err)
			}
			row.unwrapJSON()
			byTable[table] = append(byTable[table], row)
		}
	}
	return byTable, nil
}

// mayHaveFault spares most rows of comparisons the parsing.
const mayHaveFault = `strpos(faults, '"id":"' || $1::bigint || '"') > 0`

// unwrapJSON turns the columns that hold a JSON object as text into that object.
func (r Row) unwrapJSON() {
	for column, value := range r {
		var text string
		if json.Unmarshal(value, &text) == nil && strings.HasPrefix(text, "{") && jsontext.Value(text).IsValid() {
			r[column] = jsontext.Value(text)
		}
	}
}

// LockPerson keeps any fetch of an employee from committing until the transaction ends.
func (t Tx) LockPerson(ctx context.Context, id intermediate.ID) error {
	return t.exec(ctx, "lock a person", `SELECT FROM fetches WHERE id = $1 FOR UPDATE`, id)
}

// Erase deletes all rows about an employee, and their part in the rows that they share with others. It does not
// look inside the comparisons that are kept whole.
func (t Tx) Erase(ctx context.Context, id intermediate.ID) error {
	statements := []string{
		`DELETE FROM audit WHERE employees = ARRAY[$1::bigint]`,
		`UPDATE audit SET employees = array_remove(employees, $1::bigint),
			detail = regexp_replace(detail, '\m0*' || $1::bigint || '\M', '(erased)', 'g')
		 WHERE employees @> ARRAY[$1::bigint]`,
		`UPDATE comparisons SET faults = (
			SELECT coalesce('[' || string_agg(fault::text, ',') || ']', '[]') FROM json_array_elements(faults::json) AS fault
			WHERE fault->>'id' IS DISTINCT FROM $1::bigint::text)
		 WHERE ` + mayHaveFault,
	}
	for _, table := range personalTables {
		statements = append(statements, `DELETE FROM `+table.name+` WHERE `+table.condition)
	}
	for _, statement := range statements {
		if err := t.exec(ctx, "erase an employee", statement, id); err != nil {
			return err
		}
	}
	return nil
}
