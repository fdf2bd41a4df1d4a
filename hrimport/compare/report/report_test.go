package report_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/hrimport/compare/report"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

const (
	markup  = `</script><img src=x onerror="document.title='run'"><b>`
	formula = `=HYPERLINK("x"),@SUM(1)`
)

var day = calendar.MustParse("2027-01-04")

func jobAt(stedkode string) intermediate.Affiliation {
	return intermediate.Affiliation{Role: intermediate.Role{Type: "ANSATT", Status: "vitenskapelig"}, Stedkode: intermediate.Stedkode(stedkode)}
}

// university has 250 people, the odd ones in faculty 05 and the even in 04. The first few differ.
func university() compare.Input {
	in := compare.Input{
		Day: day, Legacy: &legacy.Snapshot{Kind: legacy.Dump, Taken: day.Midnight()}, SameNumbers: true,
		UnitNames: map[string]string{"040000": "Det utdanningsvitenskapelige fakultet for lærerutdanning og skoleforskning", "050000": markup},
	}
	names := map[intermediate.ID]string{1: markup, 2: formula, 20: "Pål", 21: "Øystein", 22: "Łukasz"}
	for id := intermediate.ID(1); id <= 250; id++ {
		ours := compare.Record{Record: &intermediate.Record{
			Institution: "university", ID: id, FirstName: names[id] + " Åsne", LastName: fmt.Sprint("Nummer", id),
			IDs:          intermediate.IDs{NationalID: dfosim.Hire(id).NationalID},
			Contacts:     intermediate.Contacts{PrivateMobile: "+4791000001"},
			Affiliations: []intermediate.Affiliation{jobAt(fmt.Sprintf("0%d0100", 4+id%2))},
		}}
		switch id {
		case 5:
			ours.Affiliations[0].Role = intermediate.Role{Type: "TILKNYTTET", Status: "emeritus"}
		case 7:
			ours.Affiliations = append(ours.Affiliations, jobAt("040200"))
		}
		theirs := &legacy.Person{Number: fmt.Sprintf("%08d", 10400000+id), Record: *ours.On(day)}
		switch id {
		case 1, 5, 7, 8:
			ours.Affiliations = nil
			ours.Contacts.PrivateMobile = ""
		case 2:
			theirs.Reserved = true
		case 3:
			ours.IDs.NationalID = "01550011111"
			theirs.Number = "00000003"
		case 4:
			theirs.Reserved = true
			ours.SourceChanged = day.Midnight().Add(time.Hour)
		case 10, 12:
			theirs.LastName = "Gammel"
		}
		in.Ours = append(in.Ours, ours)
		in.Legacy.People = append(in.Legacy.People, theirs)
	}
	return in
}

// compared has been through the store, where 8 and 10 are accepted. It is the 30th run.
func compared(t *testing.T, units ...string) *compare.Report {
	t.Helper()
	result := Must(compare.DecodeResult(Must(Must(compare.Compare(university()))(t).Encode())(t)))(t)
	selection := []compare.Exception{{Person: "8", Reason: "access-lost"}, {Person: "10"}}
	var acceptances []hrimport.Acceptance
	for _, a := range Must(compare.Acceptances([]*compare.Result{result}, selection, nil))(t) {
		a.Why, a.By, a.Expires = "Confirmed by HR", "kari", day
		acceptances = append(acceptances, a)
	}
	result.Accept(acceptances, day)

	var runs []compare.Run
	for daysAgo := 29; daysAgo > 0; daysAgo-- {
		runs = append(runs, compare.Run{Date: day.Add(-daysAgo), Tally: compare.Tally{Fault: 5 * daysAgo}})
	}
	r := result.Report(units)
	r.AddTrend(time.Now(), runs, []compare.KeptFault{
		{LegacyID: "10400001", Reason: "access-lost"}, {ID: 9, LegacyID: "10400009", Reason: "unit-differs"}, {ID: 999, Reason: "unit-differs"},
	})
	return r
}

func writeCSV(w io.Writer, r *compare.Report) error { return report.WriteCSV(w, r, nil) }

func render(t *testing.T, write func(io.Writer, *compare.Report) error, r *compare.Report) string {
	t.Helper()
	var out strings.Builder
	Check(t, write(&out, r))
	return out.String()
}

func TestIDsAndPrivateNumbersAreMaskedUnlessAskedFor(t *testing.T) {
	shown := university()
	shown.ShowIDs = true
	for _, write := range []func(io.Writer, *compare.Report) error{report.WriteText, writeCSV, report.WriteHTML} {
		Lacks(t, render(t, write, compared(t)), "01550011111", dfosim.Hire(3).NationalID, dfosim.Hire(50).NationalID, "91000001")
		Contains(t, render(t, write, Must(compare.Compare(shown))(t).Report(nil)), "01550011111")
	}
}

func TestAFacultysReportHoldsNobodyElse(t *testing.T) {
	for _, write := range []func(io.Writer, *compare.Report) error{report.WriteText, writeCSV, report.WriteHTML} {
		faculty := render(t, write, compared(t, "05"))
		Contains(t, faculty, "Nummer7")
		Lacks(t, faculty, "10400008", "Confirmed by HR", "Łukasz")
	}
}

func TestTextOpensWithTheAnswerAndNamesEveryLoss(t *testing.T) {
	text := render(t, report.WriteText, compared(t))
	Contains(t, strings.Split(text, "\n")[0],
		"Not ready to switch. 5 people have faults: 2 would lose access, and 1 would be published against their will.",
		"1 guest would lose their last affiliation", "1 person may lose", "1 person will lose")
	Contains(t, text, "Nummer4", "Nummer5", "Nummer8", "Accepted: Confirmed by HR (kari", "4 new faults, 2 fixed", " 15 10 5 5\n")
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	text, hasMark := strings.CutPrefix(text, "\ufeff")
	Equal(t, "byte-order mark", hasMark, true)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = ';'
	return Must(reader.ReadAll())(t)
}

func TestCSVGuardsOnlyFormulas(t *testing.T) {
	rows := parseCSV(t, render(t, writeCSV, compared(t)))
	Equal(t, "rows", len(rows), 252)
	Equal(t, "row", rows[3][:7], []string{"2", "10400002", `'=HYPERLINK("x"), @SUM(1) Åsne Nummer2`, "040100", "fault", "fault", "reservation-lost"})
}

func TestAFilledInCSVIsATableOfAcceptedDifferences(t *testing.T) {
	in := university()
	var out strings.Builder
	Check(t, report.WriteCSV(&out, Must(compare.Compare(in))(t).Report(nil), []compare.Verdict{compare.Fault}))
	Equal(t, "rows with faults", len(parseCSV(t, out.String())), 1+7)

	filled := strings.Replace(out.String(), "dfo:7;;", "dfo:7;Has left;1.2.2027", 1)
	in.Exceptions = Must(compare.ReadExceptions(WriteFile(t, t.TempDir(), "filled.csv", filled)))(t)
	summary := Must(compare.Compare(in))(t).Report(nil).Summary
	Equal(t, "faults, accepted losses, stale", []int{summary.Fault, summary.AcceptedLosses, len(summary.StaleExceptions)}, []int{6, 1, 0})
}
