package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// jsonOptions writes times in UTC, whatever the database's zone: east of it, the last nbf allowed is in year 10000.
var jsonOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true),
	json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, t time.Time) error {
		return enc.WriteToken(jsontext.String(t.UTC().Format(time.RFC3339Nano)))
	})))

func printJSON[T any](value T) error {
	return toStdout(func(out io.Writer) error {
		if err := json.MarshalWrite(out, value, jsonOptions, jsontext.Multiline(true), jsontext.WithIndent("  ")); err != nil {
			return err
		}
		_, err := fmt.Fprintln(out)
		return err
	})
}

// toStdout buffers what write prints, and reports a failed write, so that write itself need not.
func toStdout(write func(io.Writer) error) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	err := write(out)
	if flushErr := out.Flush(); err == nil {
		err = flushErr
	}
	return err
}

// printList prints rows as a JSON array, or as a table. If there are none, a person is told so on standard error.
func printList[T any](asJSON bool, rows []T, ifNone, header string, cells func(T) []string) error {
	if asJSON {
		return printJSON(rows)
	}
	if len(rows) == 0 {
		note("%s", ifNone)
		return nil
	}
	return toStdout(func(out io.Writer) error { return writeTable(out, "", header, rows, cells) })
}

func writeTable[T any](out io.Writer, indent, header string, rows []T, cells func(T) []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if header != "" {
		fmt.Fprintln(table, indent+header)
	}
	for _, row := range rows {
		texts := cells(row)
		for i, text := range texts {
			texts[i] = intermediate.Printable(text)
		}
		fmt.Fprintln(table, indent+strings.TrimRight(strings.Join(texts, "\t"), "\t"))
	}
	return table.Flush()
}

func writeRecord(out io.Writer, record *intermediate.Record) error {
	line, err := record.Encode()
	if err == nil {
		_, err = out.Write(append(line, '\n'))
	}
	return err
}

func writeChanges(out io.Writer, changes []intermediate.Change) {
	for _, change := range changes {
		fmt.Fprintf(out, "    %s\n", intermediate.Printable(change.String()))
	}
}

// note tells the person something that is not data.
func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func clockOrNever(t *time.Time) string {
	if t == nil || t.IsZero() {
		return "never"
	}
	return calendar.Clock(*t)
}

func plural(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// progress returns what reports how far a long command has come: every second on a terminal, else every ten.
func progress(verb string) func(done, total int) {
	interval, end := 10*time.Second, "\n"
	if isTerminal(os.Stderr) {
		interval, end = time.Second, "\r"
	}
	last, shown := time.Now(), false
	return func(done, total int) {
		if done == total && shown {
			end = "\n"
		} else if time.Since(last) < interval {
			return
		}
		fmt.Fprintf(os.Stderr, "%s %d of %d%s", verb, done, total, end)
		last, shown = time.Now(), done != total
	}
}

func noteDryRun(dryRun bool) {
	if dryRun {
		note("Dry run, so nothing was changed.")
	}
}

// describeProblems lists the details of one kind of problem, those that affect most people first.
func describeProblems(affected map[intermediate.Problem]int, code intermediate.ProblemCode) string {
	const listed = 20
	problems := slices.DeleteFunc(slices.Collect(maps.Keys(affected)), func(p intermediate.Problem) bool { return p.Code != code })
	slices.SortFunc(problems, func(a, b intermediate.Problem) int {
		return cmp.Or(cmp.Compare(affected[b], affected[a]), cmp.Compare(a.Detail, b.Detail))
	})
	var parts []string
	for _, problem := range problems[:min(listed, len(problems))] {
		parts = append(parts, fmt.Sprintf("%s (%s)", problem.Detail, plural(affected[problem], "person", "people")))
	}
	if len(problems) > listed {
		parts = append(parts, fmt.Sprintf("and %d more", len(problems)-listed))
	}
	return strings.Join(parts, ", ")
}
