// Package table reads and writes the CSV tables that people keep in spreadsheets.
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
	"unicode/utf8"

	"dfoimport/internal/lenient"
)

// MaxSize is the largest table that is read.
const MaxSize = 16 << 20

// rowsAboveHeader is how far down the header is sought.
const rowsAboveHeader = 20

// ErrNoHeader means that no row has the required columns.
var ErrNoHeader = errors.New("no header row")

// Text is a table that has been read, but not parsed.
type Text struct {
	// Name is what errors call it.
	Name    string
	content string
}

// Open reads the table in a file.
func Open(path string) (Text, error) {
	file, err := os.Open(path)
	if err != nil {
		return Text{}, err
	}
	defer file.Close()
	return Load(path, file)
}

var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Load reads a table, which must be in UTF-8.
func Load(name string, r io.Reader) (Text, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return Text{}, err
	}
	if isWorkbook(content) {
		return Text{}, fmt.Errorf(`%s is a workbook, not a table of text; save it as "CSV UTF-8"`, name)
	}
	if len(content) > MaxSize {
		return Text{}, fmt.Errorf("%s: a table may have at most 16 MiB", name)
	}
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return Text{}, fmt.Errorf(`%s:%d: the table is not UTF-8; save it as "CSV UTF-8"`, name, number)
		}
	}
	return Text{Name: name, content: tidy.Replace(strings.TrimPrefix(string(content), lenient.ByteOrderMark))}, nil
}

// isWorkbook knows the zip file of .xlsx and .ods, and the compound file of .xls.
func isWorkbook(content []byte) bool {
	return bytes.HasPrefix(content, []byte("PK\x03\x04")) || bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0"))
}

// Row gives the cells of one row by column name.
type Row struct {
	Line int
	// Columns are the header's names: in lower case, and with _ for a space or a hyphen.
	Columns []string
	cells   []string
}

// Cell returns the trimmed text in a column, or "" if the table has no such column.
func (r Row) Cell(column string) string {
	if i := slices.Index(r.Columns, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Others returns the names of all columns but the known ones. One without a name counts if this row fills it.
func (r Row) Others(known []string) []string {
	var others []string
	for i, column := range r.Columns {
		switch {
		case column != "" && !slices.Contains(known, column):
			others = append(others, column)
		case column == "" && i < len(r.cells) && r.cells[i] != "":
			others = append(others, fmt.Sprintf("column %d, which has no name", i+1))
		}
	}
	return others
}

var numberFormatting = regexp.MustCompile(`[.,]00?$|[\s\pZ]|[.,'](\d{3})`)

// PlainNumber removes what a spreadsheet adds to a whole number: decimals that are zero, and digit grouping.
func PlainNumber(cell string) string {
	return numberFormatting.ReplaceAllString(strings.TrimPrefix(cell, "'"), "$1")
}

// Read is Open and Rows.
func Read(path string, required []string, visit func(Row) error) error {
	text, err := Open(path)
	if err != nil {
		return err
	}
	return text.Rows(required, visit)
}

// Rows calls visit for each row that is not empty, and returns all mistakes, visit's too, by file and
// line. The header is the first row that has all the required columns, with any separator and case.
func (t Text) Rows(required []string, visit func(Row) error) error {
	reader, header, err := t.header(required)
	if err != nil {
		return err
	}
	return readRows(t.Name, reader, header, visit)
}

// header returns a reader that has the table's separator, and stands just below the header.
func (t Text) header(required []string) (*csv.Reader, []string, error) {
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(t.content))
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.TrimLeadingSpace = separator != '\t'
		if header := findHeader(reader, required); header != nil {
			return reader, header, nil
		}
	}
	return nil, nil, fmt.Errorf("%s:1: %w with the columns %s", t.Name, ErrNoHeader, strings.Join(required, ", "))
}

var columnSpelling = strings.NewReplacer(" ", "_", "-", "_")

func findHeader(reader *csv.Reader, required []string) []string {
	for range rowsAboveHeader {
		cells, _ := reader.Read() // A title row need not be valid CSV.
		for i, cell := range cells {
			cells[i] = columnSpelling.Replace(strings.ToLower(lenient.Clean(cell)))
		}
		isMissing := func(column string) bool { return !slices.Contains(cells, column) }
		if !slices.ContainsFunc(required, isMissing) {
			return cells
		}
	}
	return nil
}

func readRows(name string, reader *csv.Reader, header []string, visit func(Row) error) error {
	for i, column := range header {
		if column != "" && slices.Index(header, column) < i {
			line, _ := reader.FieldPos(i)
			return fmt.Errorf("%s:%d: the header has two columns named %s", name, line, column)
		}
	}
	var mistakes []error
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return errors.Join(mistakes...)
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", name, bad.StartLine, bad.Err))
			continue
		}
		line, _ := reader.FieldPos(0)
		row := Row{Line: line, Columns: header, cells: trimmed(cells)}
		switch {
		case len(row.cells) > len(header):
			err = fmt.Errorf("the row has more cells than the header; put quotes around text that holds %q", reader.Comma)
		case len(row.cells) > 0:
			err = visit(row)
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", name, line, err))
		}
	}
}

// trimmed cleans each cell, and drops the empty ones at the end.
func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = lenient.Clean(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
