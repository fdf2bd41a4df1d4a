package report_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/hrimport/compare/report"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
	"dfoimport/internal/testenv/browser"
)

const (
	markup  = `</script><img src=x onerror="document.title='run'"><b>`
	formula = `=HYPERLINK("x"),@SUM(1)`
)

// compared has 250 people. Number 1 loses access, 2 a reservation, and 3 has another national id.
func compared(t *testing.T, showIDs bool) *compare.Report {
	t.Helper()
	day := calendar.MustParse("2027-01-04")
	in := compare.Input{Day: day, Legacy: &legacy.Snapshot{Kind: legacy.Dump}, ShowIDs: showIDs, SameNumbers: true, UnitNames: map[string]string{"050000": markup}}
	for id := intermediate.ID(1); id <= 250; id++ {
		ours := &intermediate.Record{Institution: "university", ID: id, FirstName: "Åsne", LastName: fmt.Sprint("Nummer", id), IDs: intermediate.IDs{NationalID: dfosim.Hire(id).NationalID}}
		ours.Affiliations = []intermediate.Affiliation{{Role: intermediate.Role{Type: "ANSATT", Status: "tekadm"}, Stedkode: intermediate.Stedkode(fmt.Sprintf("0%d0100", 4+id%2))}}
		ours.FirstName = map[intermediate.ID]string{1: markup, 2: formula}[id] + ours.FirstName
		theirs := &legacy.Person{Number: fmt.Sprintf("%08d", id), Record: *ours.On(day)}
		switch id {
		case 1:
			ours.Affiliations = nil
		case 2:
			theirs.Reserved = true
		case 3:
			ours.IDs.NationalID = "01550011111"
		}
		in.Ours, in.Legacy.People = append(in.Ours, compare.Record{Record: ours}), append(in.Legacy.People, theirs)
	}
	result := Must(compare.Compare(in))(t)
	result.AddTrend(time.Now(), []compare.Run{{Date: day.Add(-1), Tally: compare.Tally{Fault: 2}}},
		[]compare.KeptFault{{LegacyID: "00000001", Reason: "access-lost"}, {ID: 9, LegacyID: "00000009", Reason: "unit-differs"}})
	return result
}

func render(t *testing.T, write func(io.Writer, *compare.Report) error, showIDs bool) string {
	t.Helper()
	var out strings.Builder
	Check(t, write(&out, compared(t, showIDs)))
	return out.String()
}

func TestNationalIDsAreMaskedUnlessAskedFor(t *testing.T) {
	for _, write := range []func(io.Writer, *compare.Report) error{report.WriteText, report.WriteCSV, report.WriteHTML} {
		Lacks(t, render(t, write, false), "01550011111", dfosim.Hire(3).NationalID, dfosim.Hire(50).NationalID)
		Contains(t, render(t, write, true), "01550011111")
	}
}

func TestTextOpensWithTheAnswer(t *testing.T) {
	text := render(t, report.WriteText, false)
	Equal(t, "first line", strings.Split(text, "\n")[0], "Not ready to switch. 3 people have faults: 1 would lose access, and 1 would be published against their will.")
	Contains(t, text, "2 new faults, 1 fixed", "run by run: 2 3")
}

func TestCSVKeepsIDsAsTextAndRunsNoFormula(t *testing.T) {
	text, hasMark := strings.CutPrefix(render(t, report.WriteCSV, false), "\ufeff")
	Equal(t, "byte-order mark", hasMark, true)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = ';'
	rows := Must(reader.ReadAll())(t)
	Equal(t, "rows", len(rows), 251)
	Equal(t, "row", rows[2][:7], []string{"'2", "'00000002", `'=HYPERLINK("x"), @SUM(1)Åsne Nummer2`, "'040100", "fault", "fault", "reservation-lost"})
}

func TestThePageInABrowser(t *testing.T) {
	page := browser.New(t)
	page.Open(WriteFile(t, t.TempDir(), "report.html", render(t, report.WriteHTML, false)))
	Equal(t, "headline", page.Text("h1"), "Not ready to switch")
	Equal(t, "the first headings", page.Evaluate(`[...document.querySelectorAll("h2")].slice(0, 4).map(h => h.textContent)`),
		"Would lose access (1),Would be published against their will (1),Agreement by field,Agreement by faculty")
	Contains(t, page.Text("body"), "New since the last run (2)", "DFØ 9: unit-differs")

	const shown = `document.querySelectorAll("#rows details").length`
	Equal(t, "rows at first", page.Evaluate(shown), "100")
	page.Click("#more")
	Equal(t, "rows after a click", page.Evaluate(shown), "200")

	page.Type("#search", "nummer24 ÅSNE")
	Equal(t, "search", page.Text("#count"), "11 of 250")
	page.Type("#unit", "05")
	Equal(t, "search within a faculty", page.Text("#count"), "5 of 250")
	page.Click(`a[data-verdict="fault"]`)
	Equal(t, "faults", page.Text("#count"), "3 of 250")
	page.Type("#reason", "access")
	Equal(t, "one reason", page.Text("#count"), "1 of 250")

	page.Click("#rows summary")
	Contains(t, page.Text("#rows table"), "ANSATT/tekadm@050100\tnone active", "would lose access", markup+"Åsne")
	Contains(t, page.Text(".worst"), markup)
	Equal(t, "elements made from a name", page.Evaluate(`document.querySelectorAll("img").length`), "0")
	Equal(t, "resources loaded", page.Evaluate(`performance.getEntriesByType("resource").length`), "0")
	Lacks(t, page.Evaluate("document.title"), "run")
}
