package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"dfoimport/hrimport/ops"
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
		err := json.MarshalWrite(out, value, jsonOptions, jsontext.Multiline(true), jsontext.WithIndent("  "))
		fmt.Fprintln(out)
		return err
	})
}

// toStdout buffers what write prints, and reports a failed write, so that write itself need not.
func toStdout(write func(io.Writer) error) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	err := write(out)
	flushErr := out.Flush()
	return cmp.Or(err, flushErr)
}

// printText is toStdout for output that cannot fail in any other way.
func printText(write func(io.Writer)) error {
	return toStdout(func(out io.Writer) error {
		write(out)
		return nil
	})
}

// writeLine writes one line, which may hold text from outside.
func writeLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, intermediate.Printable(fmt.Sprintf(format, args...)))
}

func writeRecord(out io.Writer, record *intermediate.Record) error {
	line, err := record.Encode()
	if err != nil {
		return err
	}
	_, err = out.Write(append(line, '\n'))
	return err
}

func writeChanges(out io.Writer, changes []intermediate.Change) {
	for _, change := range changes {
		writeLine(out, "    %s", change)
	}
}

// note tells the person something that is not data.
func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func noteDryRun(dryRun bool) {
	if dryRun {
		note("Dry run, so nothing was changed.")
	}
}

func noteIfCut[T any](page ops.Page[T]) {
	if page.HasMore {
		note("These are the newest %d. Narrow the search, or raise --limit.", len(page.Rows))
	}
}

func clockOrNever(t *time.Time) string {
	if t == nil || t.IsZero() {
		return "never"
	}
	return calendar.Clock(*t)
}

func orDash(text string) string { return cmp.Or(text, "-") }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// progress returns what reports how far a long command has come: every second on a terminal, else every ten.
func progress(verb string) func(done, total int) {
	interval := 10 * time.Second
	lineEnd := "\n"
	if isTerminal(os.Stderr) {
		interval = time.Second
		lineEnd = "\r"
	}
	lastShown := time.Now()
	isUnfinished := false
	return func(done, total int) {
		switch {
		case done == total && isUnfinished:
			note("%s %d of %d", verb, done, total)
			isUnfinished = false
		case done < total && time.Since(lastShown) >= interval:
			fmt.Fprintf(os.Stderr, "%s %d of %d%s", verb, done, total, lineEnd)
			lastShown = time.Now()
			isUnfinished = true
		}
	}
}
