package report

import (
	"io"
	"slices"
	"strings"

	"dfoimport/hrimport/compare"
	"dfoimport/internal/table"
)

// csvColumns end with those that make the table one of accepted differences, once a why is filled in.
var csvColumns = []string{
	"id", "legacy_id", "name", "stedkode", "person_verdict", "verdict", "reason", "field", "legacy", "dfo",
	"explanation", "resolves_on", "accepted", "person", "why", "expires",
}

// WriteCSV writes a row for each difference, and one for each person without any. Verdicts limit the rows, unless
// there are none.
func WriteCSV(w io.Writer, r *compare.Report, verdicts []compare.Verdict) error {
	out := table.NewWriter(w, csvColumns...)
	for _, p := range r.People {
		differences := p.Differences
		if len(differences) == 0 {
			differences = []compare.Difference{{Reason: compare.Reason{Verdict: compare.Equal}}}
		}
		for _, d := range differences {
			if len(verdicts) > 0 && !slices.Contains(verdicts, d.Verdict) {
				continue
			}
			explanation := strings.TrimSpace(d.Sentence + " " + p.Suggestion)
			out.Write(p.ID.String(), string(p.LegacyID), p.Name, string(p.Stedkode), string(p.Verdict), string(d.Verdict),
				d.Code, d.Field, d.Legacy, d.DFO, explanation, d.ResolvesOn.String(), d.Accepted, p.Key(), "", "")
		}
	}
	return out.Close()
}
