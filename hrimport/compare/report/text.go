package report

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"dfoimport/hrimport/compare"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// WriteText writes the summary for a terminal.
func WriteText(w io.Writer, r *compare.Report) error {
	s := r.Summary
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s. %s\n", Headline(s), s.Answer)
	fmt.Fprintln(out, cell(Scope(s)))
	fmt.Fprintf(out, "%s: %d with faults, %d to review, %d with expected differences only, %d equal.\n",
		words.People(s.People), s.Fault, s.Review, s.Expected, s.Equal)
	for _, note := range s.Notes {
		fmt.Fprintln(out, note)
	}
	for _, section := range sections(r) {
		writeSection(out, section)
	}
	writeReasons(out, s.Reasons)
	writeAccepted(out, s)
	writeTrend(out, s.Trend)
	if !s.Ready && len(r.Blockers()) > 0 {
		fmt.Fprintln(out, "\nMend each of these in its source, or accept it: see `dfoimport compare accept --help`.")
	}
	return out.Flush()
}

func cell(text string) string { return cmp.Or(intermediate.Printable(text), "-") }

func writeSection(out io.Writer, s section) {
	fmt.Fprintf(out, "\n%s (%d)\n", s.Title, s.Total)
	fmt.Fprintln(out, "  DFØ NO.\tLEGACY NO.\tNAME\tREASON\tLEGACY\tDFØ")
	for _, row := range s.Rows {
		for _, d := range row.Concerning {
			fmt.Fprintf(out, "  %s\t%s\t%s\t%s\t%s\t%s%s\n", cell(row.ID.String()), cell(string(row.LegacyID)),
				cell(row.Name), d.Code, cell(d.Legacy), cell(d.DFO), intermediate.Printable(remarkOn(d)))
		}
	}
	if s.Hidden() > 0 {
		fmt.Fprintf(out, "  and %d more; see --format html or csv\n", s.Hidden())
	}
}

func remarkOn(d compare.Difference) string {
	switch {
	case d.Accepted != "":
		return ". Accepted: " + d.Accepted
	case d.GraceMayExplain:
		return ". The graces may explain it"
	}
	return ""
}

func writeReasons(out io.Writer, reasons []compare.ReasonCount) {
	if len(reasons) > 0 {
		fmt.Fprint(out, "\nPeople by reason\n")
	}
	for _, reason := range reasons {
		fmt.Fprintf(out, "  %d\t%s\t%s\t%s\n", reason.People, reason.Verdict, reason.Code, reason.Sentence)
	}
}

func writeAccepted(out io.Writer, s compare.Summary) {
	if s.Accepted > 0 || len(s.StaleExceptions) > 0 {
		fmt.Fprintf(out, "\nAccepted differences: %d\n", s.Accepted)
	}
	for _, stale := range s.StaleExceptions {
		fmt.Fprintln(out, " ", cell(describeStale(stale)))
	}
}

func writeTrend(out io.Writer, trend *compare.Trend) {
	if trend == nil || len(trend.Runs) < 2 {
		return
	}
	last := trend.Runs[len(trend.Runs)-2]
	fmt.Fprintf(out, "\nSince the run at %s: %s, %d fixed.\n",
		calendar.Clock(last.At), words.Count(len(trend.New), "new fault", "new faults"), len(trend.Fixed))
	fmt.Fprint(out, "People with faults, run by run:")
	for _, run := range trend.Runs {
		fmt.Fprint(out, " ", run.Fault)
	}
	fmt.Fprintln(out)
}
