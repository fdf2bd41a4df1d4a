// Package table reads the CSV tables that people keep in spreadsheets.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dfoimport/internal/lenient"
)

// MaxSize is the largest table that is read.
const MaxSize = 16 << 20

// rowsAboveHeader is how far down the header is sought.
const rowsAboveHeader = 20

// Row gives the cells of one row by column name.
type Row struct {
	Line   int
	header []string
	cells  []string
}

// Cell returns the trimmed text in a column, or "" if the table has no such column.
func (r Row) Cell(column string) string {
	if i := slices.Index(r.header, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

var numberFormatting = regexp.MustCompile(`[.,]00?$|[\s\pZ]|[.,'](\d{3})`)

// PlainNumber removes what a spreadsheet adds to a whole number: decimals that are zero, and digit grouping.
func PlainNumber(cell string) string { return numberFormatting.ReplaceAllString(cell, "$1") }

// Read calls visit for each row that is not empty, and returns all mistakes, visit's too, by file and
// line. The header is the first row that has all the required columns, with any separator and case.
func Read(path string, required []string, visit func(Row) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := readText(path, file)
	if err != nil {
		return err
	}
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		if header := findHeader(reader, required); header != nil {
			return readRows(path, reader, header, visit)
		}
	}
	return fmt.Errorf("%s:1: no header row with the columns %s", path, strings.Join(required, ", "))
}

// ReadColumn reads a plain list of values, one to a line or side by side. Lines above the first digit are
// headings. All lines hold one value, or one line holds all: a table of two columns is refused.
// Errors do not quote a value, since a wrong column may hold national ids.
func ReadColumn[T any](name string, r io.Reader, parse func(string) (T, error)) ([]T, error) {
	text, err := readText(name, r)
	if err != nil {
		return nil, err
	}
	var values []T
	rows := 0
	for i, line := range strings.Split(text, "\n") {
		if len(values) == 0 && !strings.ContainsAny(line, "0123456789") {
			continue
		}
		cells := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r) })
		if len(cells) > 0 {
			if rows++; rows > 1 && (len(cells) > 1 || len(values) >= rows) {
				return nil, fmt.Errorf("%s, line %d: the list has several columns; send only the one", name, i+1)
			}
		}
		for _, cell := range cells {
			value, err := parse(PlainNumber(cell))
			if err != nil {
				return nil, fmt.Errorf("%s, line %d: %w; send only the one column, with no more than a heading above it", name, i+1, err)
			}
			values = append(values, value)
		}
	}
	return values, nil
}

func readText(name string, r io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return "", err
	}
	if len(content) > MaxSize {
		return "", fmt.Errorf("%s: a table may have at most 16 MiB", name)
	}
	line := 0
	for text := range bytes.Lines(content) {
		if line++; !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return "", fmt.Errorf("%s:%d: the table is not UTF-8; save it as \"CSV UTF-8\"", name, line)
		}
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(strings.TrimPrefix(string(content), lenient.ByteOrderMark)), nil
}

func findHeader(reader *csv.Reader, required []string) []string {
	for range rowsAboveHeader {
		cells, _ := reader.Read() // A title row need not be valid CSV.
		for i, cell := range cells {
			cells[i] = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(lenient.Clean(cell)))
		}
		if !slices.ContainsFunc(required, func(column string) bool { return !slices.Contains(cells, column) }) {
			return cells
		}
	}
	return nil
}

func readRows(name string, reader *csv.Reader, header []string, visit func(Row) error) error {
	var mistakes []error
	for i, column := range header {
		if column != "" && slices.Index(header, column) < i {
			line, _ := reader.FieldPos(i)
			return fmt.Errorf("%s:%d: the header has two columns named %s", name, line, column)
		}
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return errors.Join(mistakes...)
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", name, bad.StartLine, bad.Err))
			continue
		}
		for i, cell := range cells {
			cells[i] = lenient.Clean(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		line, _ := reader.FieldPos(0)
		if len(cells) > len(header) {
			err = fmt.Errorf("the row has more cells than the header; put quotes around text that holds %q", reader.Comma)
		} else if len(cells) > 0 {
			err = visit(Row{line, header, cells})
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", name, line, err))
		}
	}
}
