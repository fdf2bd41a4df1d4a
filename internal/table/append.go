package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"slices"
)

// Append adds rows to a table that someone keeps, with its own separator and order of columns, and changes none of
// its bytes. The table must have the first of the columns. A cell of a column that it lacks is left out.
func Append(path string, columns []string, rows [][]string) error {
	text, err := Open(path)
	if err != nil {
		return err
	}
	reader, header, err := text.header(columns[:1])
	if err != nil || len(rows) == 0 {
		return err
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}

	var added bytes.Buffer
	out := csv.NewWriter(&added)
	out.Comma = reader.Comma
	out.UseCRLF = bytes.Contains(old, []byte("\r\n"))
	if !bytes.HasSuffix(old, []byte("\n")) {
		added.WriteString("\n")
	}
	for _, row := range rows {
		cells := make([]string, len(header))
		for i, column := range header {
			if j := slices.Index(columns, column); j >= 0 {
				cells[i] = asText(row[j])
			}
		}
		_ = out.Write(cells) // A buffer cannot fail.
	}
	out.Flush()

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(added.Bytes())
	return errors.Join(err, file.Close())
}
