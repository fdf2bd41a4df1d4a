package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	. "dfoimport/internal/testenv"
)

func BenchmarkCerebrum(b *testing.B) {
	forSizes(b, func(b *testing.B, employees []dfosim.Employee) {
		i := install(b, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
		i.run("sync")
		cerebrum, twin := withStudents(b)
		i.Settings += cerebrumSettings(cerebrum, "[1]")
		Check(b, i.WriteConfig())
		active := Must(i.Status(b.Context()))(b).Active

		i.timed(b, "plan", active, "cutover", "plan")
		i.timed(b, "apply-create", active, "cutover", "apply")
		baseline(b, "bare-inserts", catchUp(b, twin, cerebrum))
		i.timed(b, "apply-unchanged", active, "cutover", "apply")
		i.timed(b, "compare", active, "compare", "--legacy", "cerebrum", "--source", "DFO_SAP")
		baseline(b, "bare-select-of-both-sides", func() {
			Query[string](b, i.Database, `SELECT record FROM people`)
			for _, table := range []string{"entity_external_id", "person_name", "entity_contact_info", "person_affiliation_source"} {
				Query[string](b, cerebrum, `SELECT t::text FROM `+table+` t WHERE source_system = (SELECT code('authoritative_system', 'DFO_SAP'))`)
			}
			Query[string](b, cerebrum, `SELECT t::text FROM entity_language_name t`)
		})
		// An undo gives back only those whom the legacy import has.
		for _, url := range []string{cerebrum, twin} {
			Exec(b, url, `
				INSERT INTO person_affiliation_source (person_id, ou_id, affiliation, source_system, status, precedence, last_date)
				SELECT person_id, ou_id, affiliation, code('authoritative_system', 'SAP'), status, precedence - 150, current_date - 3
				FROM person_affiliation_source WHERE source_system = (SELECT code('authoritative_system', 'DFO_SAP'))`)
			Exec(b, url, `VACUUM ANALYZE person_affiliation_source`)
		}
		i.timed(b, "retire", active, "cutover", "retire")
		i.timed(b, "undo", active, "cutover", "undo")
		baseline(b, "bare-writes-of-undo", catchUp(b, twin, cerebrum))
	})
}

// withStudents returns the URLs of two equal Cerebrums, as full as a large university's.
func withStudents(b *testing.B) (cerebrumURL, twinURL string) {
	cerebrum := cerebrumtest.New(b, PlainDatabase(b))
	cerebrum.Exec(`CALL add_students(500000)`)
	cerebrum.Exec(`VACUUM ANALYZE`)
	cerebrum.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	name := cerebrum.Lines(`SELECT current_database()`)[0]
	cerebrum.Exec(`CREATE DATABASE twin_` + name + ` TEMPLATE ` + name)
	return cerebrum.URL, strings.Replace(cerebrum.URL, "/"+name, "/twin_"+name, 1)
}

// keyedTable has its columns, and those of its primary key, as lists for SQL.
type keyedTable struct{ Name, Key, Columns string }

func (t keyedTable) rows(b *testing.B, db *sqlx.DB) map[string]string {
	var rows []struct{ Key, Text string }
	Check(b, db.Select(&rows, fmt.Sprintf(`SELECT ROW(%s)::text AS key, t::text AS text FROM %s t`, t.Key, t.Name)))
	byKey := make(map[string]string, len(rows))
	for _, row := range rows {
		byKey[row.Key] = row.Text
	}
	return byKey
}

// bareWrite is a statement, and the rows that it takes as an array.
type bareWrite struct {
	statement string
	rows      []string
}

// catchUp returns the least work that gives the twin the rows that Cerebrum has: plain statements, in one
// transaction on one connection.
func catchUp(b *testing.B, twinURL, cerebrumURL string) func() {
	twin, cerebrum := Connect(b, twinURL), Connect(b, cerebrumURL)
	var tables []keyedTable
	Check(b, twin.Select(&tables, `
		SELECT c.relname AS name,
		       string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum) FILTER (WHERE a.attnum = ANY (i.indkey)) AS key,
		       string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum) AS columns
		FROM pg_class c JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
		JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		WHERE c.relnamespace = 'public'::regnamespace GROUP BY c.oid ORDER BY c.oid`))

	var deletions, others []bareWrite
	for _, t := range tables {
		before, after := t.rows(b, twin), t.rows(b, cerebrum)
		from := fmt.Sprintf(`unnest($1::%s[])`, t.Name)
		deletion := bareWrite{statement: fmt.Sprintf(`DELETE FROM %s WHERE (%s) IN (SELECT %[2]s FROM %s)`, t.Name, t.Key, from)}
		insertion := bareWrite{statement: fmt.Sprintf(`INSERT INTO %s SELECT * FROM %s`, t.Name, from)}
		update := bareWrite{statement: fmt.Sprintf(`%s ON CONFLICT (%s) DO UPDATE SET (%s) = ROW(excluded.*)`, insertion.statement, t.Key, t.Columns)}
		for key, row := range before {
			if after[key] == "" {
				deletion.rows = append(deletion.rows, row)
			}
		}
		for key, row := range after {
			if before[key] == "" {
				insertion.rows = append(insertion.rows, row)
			} else if before[key] != row {
				update.rows = append(update.rows, row)
			}
		}
		deletions = slices.Insert(deletions, 0, deletion)
		others = append(others, insertion, update)
	}
	writes := slices.Concat(deletions, others)
	for _, write := range writes {
		slices.Sort(write.rows) // Indexes are filled fastest in order.
	}

	return func() {
		tx := Must(twin.Begin())(b)
		for _, write := range writes {
			for rows := range slices.Chunk(write.rows, 5000) {
				Must(tx.Exec(write.statement, pq.Array(rows)))(b)
			}
		}
		Check(b, tx.Commit())
	}
}
