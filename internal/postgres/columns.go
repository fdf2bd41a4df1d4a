package postgres

import (
	"bytes"
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

// Columns gathers rows as one array per column, for a statement that reads them with unnest($1, $2, …).
type Columns struct {
	arrays []bytes.Buffer
	err    error
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Add appends a row of SQL parameters.
func (c *Columns) Add(row ...any) {
	if c.arrays == nil {
		c.arrays = make([]bytes.Buffer, len(row))
	}
	for i, parameter := range row {
		value, err := driver.DefaultParameterConverter.ConvertValue(parameter)
		if err != nil {
			c.err = err
		}
		_ = c.arrays[i].WriteByte(',') // A buffer cannot fail.
		writeElement(&c.arrays[i], value)
	}
}

// IsEmpty reports whether no row was added.
func (c *Columns) IsEmpty() bool { return c.arrays == nil }

// Column returns one column as an array parameter.
func (c *Columns) Column(i int) string { return "{" + string(c.arrays[i].Bytes()[1:]) + "}" }

// Exec runs the statement with the columns, followed by more parameters. Without rows it does nothing.
func (c *Columns) Exec(ctx context.Context, db sqlx.ExecerContext, statement string, more ...any) error {
	if c.err != nil || c.IsEmpty() {
		return c.err
	}
	_, err := db.ExecContext(ctx, statement, c.parameters(more)...)
	return err
}

// Select is Exec for a statement that returns rows.
func (c *Columns) Select(ctx context.Context, db sqlx.QueryerContext, rows any, statement string, more ...any) error {
	if c.err != nil || c.IsEmpty() {
		return c.err
	}
	return sqlx.SelectContext(ctx, db, rows, statement, c.parameters(more)...)
}

func (c *Columns) parameters(more []any) []any {
	parameters := make([]any, 0, len(c.arrays)+len(more))
	for i := range c.arrays {
		parameters = append(parameters, c.Column(i))
	}
	return append(parameters, more...)
}

// writeElement does what pq.Array does for one element, but for mixed rows and without its quirks:
// nil is always NULL.
func writeElement(array *bytes.Buffer, value driver.Value) {
	switch value := value.(type) {
	case nil:
		array.WriteString("NULL")
	case int64:
		array.Write(strconv.AppendInt(array.AvailableBuffer(), value, 10))
	case string:
		array.WriteByte('"')
		_, _ = arrayEscaper.WriteString(array, value) // A buffer does not fail.
		array.WriteByte('"')
	case time.Time:
		fmt.Fprintf(array, `"%s"`, pq.FormatTimestamp(value.UTC()))
	default:
		fmt.Fprint(array, value)
	}
}
