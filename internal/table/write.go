package table

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"dfoimport/internal/lenient"
)

// Writer writes a table that Excel in Norway opens rightly. That takes semicolons and a byte-order mark.
type Writer struct{ csv *csv.Writer }

// NewWriter writes the header.
func NewWriter(w io.Writer, header ...string) *Writer {
	out := csv.NewWriter(w)
	out.Comma = ';'
	out.UseCRLF = true
	_, _ = io.WriteString(w, lenient.ByteOrderMark) // If it fails, so do the rows.
	writer := &Writer{csv: out}
	writer.Write(header...)
	return writer
}

// Write adds a row. Close reports a failure.
func (w *Writer) Write(cells ...string) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = asText(cell)
	}
	_ = w.csv.Write(texts)
}

// Close writes what is left.
func (w *Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

// afterComma is for an Excel that expects commas. It starts a new cell at each one, quoted or not.
var afterComma = strings.NewReplacer(",=", ", =", ",+", ", +", ",-", ", -", ",@", ", @", `,"`, `, "`)

// asText puts an apostrophe before whatever a spreadsheet would run as a formula.
func asText(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, cell)
	cell = afterComma.Replace(strings.TrimSpace(cell))
	if cell != "" && strings.ContainsRune("=+-@", rune(cell[0])) {
		return "'" + cell
	}
	return cell
}
