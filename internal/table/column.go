package table

import (
	"fmt"
	"strings"
	"unicode"
)

// Column reads a plain list of values, one to a line or all on one. Lines above the first digit are headings.
// A table of two columns is refused. Errors do not quote a value, since a wrong column may hold national ids.
func Column[T any](text Text, parse func(string) (T, error)) ([]T, error) {
	var values []T
	rows := 0
	for i, line := range strings.Split(text.content, "\n") {
		cells := strings.FieldsFunc(line, isSeparator)
		isHeading := rows == 0 && !strings.ContainsAny(line, "0123456789")
		if isHeading || len(cells) == 0 {
			continue
		}
		rows++
		if rows > 1 && len(values)+len(cells) > rows {
			return nil, fmt.Errorf("%s, line %d: the list has several columns; send only the one", text.Name, i+1)
		}
		for _, cell := range cells {
			value, err := parse(PlainNumber(cell))
			if err != nil {
				return nil, fmt.Errorf("%s, line %d: %w; send only the one column, with no more than a heading above it",
					text.Name, i+1, err)
			}
			values = append(values, value)
		}
	}
	return values, nil
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r) }
