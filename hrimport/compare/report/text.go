// Package report presents a comparison: for a terminal, a spreadsheet or a browser.
package report

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// listed is how many people a summary names under one heading.
const listed = 20

var legacyNames = map[legacy.Kind]string{
	legacy.Dump: "the SAP dump", legacy.CerebrumSAP: "source SAP in Cerebrum",
	legacy.CerebrumDFO: "source DFO_SAP in Cerebrum", legacy.Records: "a file of records",
}

func headline(s compare.Summary) string {
	if s.Ready {
		return "Ready to switch"
	}
	return "Not ready to switch"
}

func scope(s compare.Summary) string {
	text := s.Institution
	if s.Unit != "" {
		text += ", units " + s.Unit + "…"
	}
	text += fmt.Sprintf(", on %s, against %s", s.Date, legacyNames[s.Legacy])
	if !s.LegacyTaken.IsZero() {
		text += " as of " + calendar.Clock(s.LegacyTaken)
	}
	return text
}

// section is the people with one kind of fault.
type section struct {
	Title, Reason string
	Total         int
	Rows          []row
}

type row struct {
	*compare.Person
	Difference compare.Difference
}

// Hidden is how many of the section's people are not among its rows.
func (s section) Hidden() int { return s.Total - len(s.Rows) }

func sections(r *compare.Report) []section {
	all := []section{
		{Title: "Would lose access", Reason: compare.AccessLost.Code},
		{Title: "Would be published against their will", Reason: compare.ReservationLost.Code},
		{Title: "Other faults"},
	}
	for _, person := range r.People {
		for i := range all {
			for _, d := range person.Differences {
				isOther := all[i].Reason == "" && d.Code != all[0].Reason && d.Code != all[1].Reason
				if d.Verdict == compare.Fault && (isOther || d.Code == all[i].Reason) {
					if all[i].Total++; len(all[i].Rows) < listed {
						all[i].Rows = append(all[i].Rows, row{person, d})
					}
					break
				}
			}
		}
	}
	return all
}

// WriteText writes the summary for a terminal.
func WriteText(w io.Writer, r *compare.Report) error {
	s := r.Summary
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	cell := func(text string) string { return cmp.Or(intermediate.Printable(text), "-") }
	fmt.Fprintf(out, "%s. %s\n%s\n", headline(s), s.Answer, cell(scope(s)))
	fmt.Fprintf(out, "%d people: %d with faults, %d to review, %d with expected differences only, %d equal.\n", s.People, s.Fault, s.Review, s.Expected, s.Equal)

	for _, section := range sections(r) {
		if section.Total > 0 {
			fmt.Fprintf(out, "\n%s (%d)\n  DFØ NO.\tLEGACY NO.\tNAME\tREASON\tLEGACY\tDFØ\n", section.Title, section.Total)
		}
		for _, row := range section.Rows {
			fmt.Fprintf(out, "  %s\t%s\t%s\t%s\t%s\t%s\n", cell(row.ID.String()), cell(row.LegacyNumber()), cell(row.Name),
				row.Difference.Code, cell(row.Difference.Legacy), cell(row.Difference.DFO))
		}
		if section.Hidden() > 0 {
			fmt.Fprintf(out, "  and %d more; see --format html or csv\n", section.Hidden())
		}
	}
	if len(s.Reasons) > 0 {
		fmt.Fprint(out, "\nPeople by reason\n")
	}
	for _, reason := range s.Reasons {
		fmt.Fprintf(out, "  %d\t%s\t%s\t%s\n", reason.People, reason.Verdict, reason.Code, reason.Sentence)
	}
	if s.Accepted > 0 || len(s.StaleExceptions) > 0 {
		fmt.Fprintf(out, "\nAccepted differences: %d\n", s.Accepted)
	}
	for _, e := range s.StaleExceptions {
		fmt.Fprintf(out, "  Line %d (%s, %s) is stale: %s.\n", e.Line, cell(cmp.Or(e.Person, "anyone")), cmp.Or(e.Reason, "any reason"), e.Because)
	}
	if trend := s.Trend; trend != nil && len(trend.Runs) > 1 {
		fmt.Fprintf(out, "\nSince the run at %s: %d new faults, %d fixed.\nPeople with faults, run by run:",
			calendar.Clock(trend.Runs[len(trend.Runs)-2].At), len(trend.New), len(trend.Fixed))
		for _, run := range trend.Runs[max(0, len(trend.Runs)-listed):] {
			fmt.Fprint(out, " ", run.Fault)
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
