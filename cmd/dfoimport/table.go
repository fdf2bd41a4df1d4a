package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"dfoimport/intermediate"
)

// table says how a list of some type is shown to a person.
type table[T any] struct {
	header []string
	// ifNone is said on standard error in place of an empty table.
	ifNone string
	cells  func(T) []string
}

// textRows shows rows that are text already.
var textRows = table[[]string]{cells: func(row []string) []string { return row }}

// print prints the rows as a table, or as a JSON array.
func (t table[T]) print(rows []T, asJSON bool) error {
	if asJSON {
		return printJSON(rows)
	}
	if len(rows) == 0 {
		note("%s", t.ifNone)
		return nil
	}
	return printText(func(out io.Writer) { t.write(out, "", rows) })
}

// writeSection writes nothing if there are no rows.
func (t table[T]) writeSection(out io.Writer, title string, rows []T) {
	if len(rows) > 0 {
		fmt.Fprintf(out, "\n%s\n", title)
		t.write(out, "  ", rows)
	}
}

func (t table[T]) write(out io.Writer, indent string, rows []T) {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(t.header) > 0 {
		fmt.Fprintln(columns, indent+strings.Join(t.header, "\t"))
	}
	for _, row := range rows {
		texts := t.cells(row)
		for i, text := range texts {
			texts[i] = intermediate.Printable(text)
		}
		fmt.Fprintln(columns, indent+strings.TrimRight(strings.Join(texts, "\t"), "\t"))
	}
	_ = columns.Flush() // toStdout reports a failed write.
}
