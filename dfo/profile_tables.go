package dfo

import (
	"errors"
	"fmt"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/table"
)

func (p *Profile) readPositionCodes(path string) error {
	seen := repeats{}
	return table.Read(path, []string{"code", "affiliation", "title_nb", "title_en"}, func(row table.Row) error {
		code, err := numberKey(row.Cell("code"))
		if err != nil {
			return fmt.Errorf("code: %w", err)
		}
		// An empty affiliation leaves the choice to the category.
		if affiliation := row.Cell("affiliation"); affiliation != "" {
			if p.codes[code], err = parseRole(affiliation); err != nil {
				return fmt.Errorf("affiliation: %w", err)
			}
		}
		p.workTitles[code] = titleOf(row)
		return seen.check("code", code, row)
	})
}

func (p *Profile) readPersonalTitles(path string) error {
	seen := repeats{}
	return table.Read(path, []string{"tittel", "title_nb", "title_en"}, func(row table.Row) error {
		if row.Cell("tittel") == "" {
			return errors.New("tittel: is empty")
		}
		p.personalTitles[row.Cell("tittel")] = titleOf(row)
		return seen.check("tittel", row.Cell("tittel"), row)
	})
}

// titleOf joins the lines of a cell that has several.
func titleOf(row table.Row) intermediate.Title {
	line := func(column string) string { return strings.ReplaceAll(row.Cell(column), "\n", " ") }
	return intermediate.Title{NB: line("title_nb"), EN: line("title_en")}
}

// repeats finds rows that contradict an earlier one. A plain copy is harmless.
type repeats map[string]table.Row

func (r repeats) check(column, key string, row table.Row) error {
	earlier, repeated := r[key]
	if !repeated {
		r[key] = row
	} else if titleOf(earlier) != titleOf(row) || !strings.EqualFold(earlier.Cell("affiliation"), row.Cell("affiliation")) {
		return fmt.Errorf("%s: %s is also on line %d, with other values", column, key, earlier.Line)
	}
	return nil
}
