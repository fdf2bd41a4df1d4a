package report

import (
	"encoding/csv"
	"io"
	"strings"

	"dfoimport/hrimport/compare"
	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// WriteCSV writes a row for each difference, and one for each person without any. Excel in Norway needs
// the semicolons and the byte-order mark.
func WriteCSV(w io.Writer, r *compare.Report) error {
	if _, err := io.WriteString(w, lenient.ByteOrderMark); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.Comma, out.UseCRLF = ';', true
	write := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = asText(cell)
		}
		_ = out.Write(cells) // Error reports it.
	}
	write("id", "legacy_id", "name", "stedkode", "person_verdict", "verdict", "reason", "field", "legacy", "dfo", "explanation", "resolves_on", "accepted")
	for _, p := range r.People {
		differences := p.Differences
		if len(differences) == 0 {
			differences = []compare.Difference{{Reason: compare.Reason{Verdict: compare.Equal}}}
		}
		for _, d := range differences {
			write(p.ID.String(), p.LegacyNumber(), p.Name, string(p.Stedkode), string(p.Verdict), string(d.Verdict), d.Code, d.Field,
				d.Legacy, d.DFO, strings.TrimSpace(d.Sentence+" "+p.Suggestion), d.ResolvesOn.String(), d.Accepted)
		}
	}
	out.Flush()
	return out.Error()
}

// asText puts an apostrophe before whatever a spreadsheet would run as a formula, or turn into a number.
func asText(cell string) string {
	// An Excel that expects commas starts a new cell at each one, quoted or not.
	cell = afterComma.Replace(strings.TrimSpace(intermediate.Printable(cell)))
	if cell != "" && strings.ContainsRune("=+-@0123456789", rune(cell[0])) {
		return "'" + cell
	}
	return cell
}

var afterComma = strings.NewReplacer(",=", ", =", ",+", ", +", ",-", ", -", ",@", ", @", `,"`, `, "`)
