package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/intermediate"
)

// Operation is something that an operator does. It may take many transactions.
type Operation struct {
	Number int64 `db:"operation" json:"operation"`
	// User is who the system knows them to be, and As the name that they gave.
	User   string `db:"real_user" json:"user"`
	As     string `db:"acting_as" json:"as"`
	Action string `db:"action" json:"action"`
	// Detail holds nothing about an employee but the number.
	Detail string `db:"detail" json:"detail"`
	Why    string `db:"why" json:"why"`
}

// Audit records that this transaction is part of an operation, and whom it concerns.
func (t Tx) Audit(ctx context.Context, op Operation, employees []intermediate.ID) error {
	return t.exec(ctx, "write the audit log", `
		INSERT INTO audit (operation, real_user, acting_as, action, detail, why, employees)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		op.Number, storable(op.User), storable(op.As), op.Action, storable(op.Detail), storable(op.Why),
		numberArray(employees))
}

// AuditEntry is an operation that has been done.
type AuditEntry struct {
	At time.Time `json:"at"`
	Operation
	// Employees are those whom it concerned, of the ones that the filter selects, or a sample of them.
	Employees []intermediate.ID `db:"-" json:"employees"`
}

// AuditFilter selects operations. A zero field selects all.
type AuditFilter struct {
	Who
	// User is a part of either name.
	User string
	// Action is an action, or the first words of one.
	Action       string
	Since, Until time.Time
	// Number is that of one operation. Below continues a search after the operation with that number.
	Number, Below int64
	Limit         int
	// Sample limits how many employees are read for each operation, unless it is 0.
	Sample int
}

// AuditLog returns the matching operations, newest first.
func (q queries) AuditLog(ctx context.Context, filter AuditFilter) ([]AuditEntry, error) {
	var operations conditions
	operations.add(filter.User != "", "strpos(lower(real_user || ' ' || acting_as), lower(?)) > 0", storable(filter.User))
	operations.add(filter.Action != "", "starts_with(action, ?)", storable(filter.Action))
	operations.add(!filter.Since.IsZero(), "at >= ?", filter.Since)
	operations.add(!filter.Until.IsZero(), "at < ?", filter.Until)
	operations.add(filter.Number != 0, "operation = ?", filter.Number)
	operations.add(filter.Below != 0, "operation < ?", filter.Below)
	operations.add(len(filter.IDs) > 0, "employees && ?", pq.Array(filter.IDs))

	concerned := conditions{parameters: operations.parameters}
	filter.narrow(&concerned, "employee")
	concerned.add(len(filter.IDs) > 0, "employees && ?", pq.Array(filter.IDs))
	onlyIfAny := ""
	if len(concerned.clauses) > 0 {
		onlyIfAny = ` WHERE numbers IS NOT NULL`
	}
	concerned.clauses = append(concerned.clauses, "a.operation = found.operation")

	type row struct {
		AuditEntry
		Numbers pq.Int64Array
	}
	rows, err := list[row](ctx, q, "search the audit log", `
		SELECT found.*, numbers FROM (
			SELECT DISTINCT ON (operation) operation, at, real_user, acting_as, action, detail, why
			FROM audit`+operations.where()+` ORDER BY operation DESC, id
		) found, LATERAL (
			SELECT array_agg(DISTINCT employee ORDER BY employee) AS numbers FROM (
				SELECT employee FROM audit a CROSS JOIN unnest(employees) AS employee
				LEFT JOIN LATERAL (SELECT units, ever_units FROM people WHERE id = employee LIMIT 1) p ON true`+
		concerned.where()+limitClause(filter.Sample)+`
			) sample
		) concerned`+onlyIfAny+` ORDER BY operation DESC`+limitClause(filter.Limit), concerned.parameters...)
	entries := make([]AuditEntry, len(rows))
	for i, row := range rows {
		entries[i] = row.AuditEntry
		for _, number := range row.Numbers {
			entries[i].Employees = append(entries[i].Employees, intermediate.ID(number))
		}
	}
	return entries, err
}
