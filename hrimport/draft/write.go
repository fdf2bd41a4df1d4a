package draft

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// The names of a draft's files.
const (
	ProfileFile        = "profile.yaml"
	PositionCodesFile  = "position-codes.csv"
	PersonalTitlesFile = "personal-titles.csv"
)

// The columns of the two tables. A profile reads those before people.
var (
	CodeColumns  = []string{"code", "affiliation", "title_nb", "title_en", "people", "category", "check"}
	TitleColumns = []string{"tittel", "title_nb", "title_en", "people", "check"}
)

// CodeRow has a cell for each of CodeColumns.
func CodeRow(e Entry) []string {
	return []string{e.Key, e.Affiliation, e.Title.NB, e.Title.EN, strconv.Itoa(e.People), e.Category, e.Check}
}

// TitleRow has a cell for each of TitleColumns.
func TitleRow(e Entry) []string {
	return []string{e.Key, e.Title.NB, e.Title.EN, strconv.Itoa(e.People), e.Check}
}

const profileHead = `# A draft. Read it through, and settle each CHECK here and in the two tables.

# A database remembers this name, and refuses a profile with another.
institution: %q

# Access begins this many days before a position starts, and lasts this many after it ends (at most 30).
start_grace_days: %d
end_grace_days: %d

# With true, an employee whose eksternbruker is false has no active affiliation.
require_eksternbruker: false

# The first of the next three that knows a position decides its affiliation: ANSATT/status, TILKNYTTET/status or none.
`

// WriteProfile writes the profile's own file. What has no proposal is there as a comment.
func (d *Draft) WriteProfile(w io.Writer, institution string, grace intermediate.Grace) {
	fmt.Fprintf(w, profileHead, institution, grace.Start, grace.End)
	fmt.Fprint(w, "\n# 1. medarbeidergruppe/medarbeiderundergruppe, for the main position only. Most need no rule.\n")
	writeSection(w, "employee_groups", d.Groups)
	fmt.Fprintf(w, "\n# 2. stillingskode. The table also gives the work title.\nposition_codes: %s\n", PositionCodesFile)
	fmt.Fprint(w, "\n# 3. stillingskatId. These ids differ between DFØ's test and production systems.\n")
	writeSection(w, "categories", d.Categories)
	fmt.Fprintf(w, "\n# Spells out the abbreviations in the employee's tittel.\npersonal_titles: %s\n", PersonalTitlesFile)

	fmt.Fprint(w, "\n# The sourceSystem/type of two external keys on a unit. Orgreg has these:\n")
	for _, key := range d.OrgregKeys {
		writeComment(w, "#   %s on %s, such as %s", key.KeyType, words.Count(len(key.Values), "unit", "units"), key.Values[0])
	}
	for _, rival := range d.RivalKeys {
		writeComment(w, "# CHECK: %s fits as dfo_id too. The wrong one puts people in the wrong units.", rival)
	}
	fmt.Fprintf(w, "orgreg_keys:\n  dfo_id: %q\n  stedkode: %q\n", d.Keys.DFOID, d.Keys.Stedkode)
}

func writeSection(w io.Writer, name string, entries []Entry) {
	fmt.Fprintf(w, "%s:\n", name)
	for _, entry := range entries {
		remark := words.People(entry.People)
		if entry.Name != "" {
			remark = entry.Name + ", " + remark
		}
		if entry.Check != "" {
			remark += ". CHECK: " + entry.Check
		}
		if entry.Affiliation == "" {
			writeComment(w, "  # %s:  # %s", entry.Key, remark)
		} else {
			writeComment(w, "  %s: %q  # %s", entry.Key, entry.Affiliation, remark)
		}
	}
}

// writeComment writes a line that ends in a comment. Text from outside cannot break out of it.
func writeComment(w io.Writer, format string, args ...any) {
	line := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	fmt.Fprintln(w, line)
}
