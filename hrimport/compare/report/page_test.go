package report_test

import (
	"strconv"
	"testing"

	"dfoimport/hrimport/compare/report"
	. "dfoimport/internal/testenv"
	"dfoimport/internal/testenv/browser"
)

const (
	count     = `document.getElementById("count").textContent`
	shownRows = `document.querySelectorAll("#rows details").length`
)

func TestThePageInABrowser(t *testing.T) {
	page := browser.New(t)
	path := WriteFile(t, t.TempDir(), "report.html", render(t, report.WriteHTML, compared(t)))
	// Printing goes last, since it changes the styles for good.
	for _, step := range []struct {
		name string
		try  func(*testing.T, *browser.Page)
	}{
		{"the top", tryTheTop}, {"counts", tryEveryCount}, {"search", trySearch}, {"the address", tryTheAddress},
		{"a person", tryAPerson}, {"export", tryExport}, {"a phone", tryAPhone}, {"print", tryPrint},
	} {
		page.Open(path)
		t.Log(step.name)
		step.try(t, page)
	}
}

func goTo(page *browser.Page, filters, wantCount string) {
	page.Evaluate(`location.hash = "` + filters + `"`)
	page.Await(count, wantCount+" of 250")
}

func tryTheTop(t *testing.T, page *browser.Page) {
	Equal(t, "headline", page.Text("h1"), "Not ready to switch")
	Equal(t, "the first headings", page.Evaluate(`[...document.querySelectorAll(".concern h2")].map(h => h.textContent)`),
		"Would lose access (2),Would be published against their will (1),Guests who would lose their last affiliation (1),"+
			"Losses that are too recent to judge (1),Losses that are accepted (1),Other faults (2)")
	Contains(t, page.Text("#overview"), markup, "Accepted: Confirmed by HR", "New faults since the last run (4)",
		"Åsne Nummer9 unit-differs", "And 1 person whom this report no longer has", "--id-map")
	Equal(t, "elements made from a name", page.Evaluate(`document.querySelectorAll("img").length`), "0")
	Equal(t, "resources loaded", page.Evaluate(`performance.getEntriesByType("resource").length`), "0")

	Equal(t, "rows at first", page.Evaluate(shownRows), "100")
	page.Click("#more")
	Equal(t, "rows after a click", page.Evaluate(shownRows), "200")
}

func tryEveryCount(t *testing.T, page *browser.Page) {
	const links = `document.querySelectorAll("a[data-count]")`
	total := Must(strconv.Atoi(page.Evaluate(links + ".length")))(t)
	Equal(t, "there are many", total > 50, true)
	for i := range total {
		link := links + "[" + strconv.Itoa(i) + "]"
		page.Evaluate(`document.getElementById("count").textContent = ""`)
		page.Evaluate(link + ".click()")
		page.Await(count, page.Evaluate(link+".dataset.count")+" of 250")
	}
	goTo(page, "unit=04", strconv.Itoa(compared(t, "04").Summary.People))
}

func trySearch(t *testing.T, page *browser.Page) {
	for typed, want := range map[string]string{
		"nummer24 ÅSNE": "11", "Pal": "1", "paal": "1", "oystein": "1", "oeystein": "1", "lukasz": "1",
		"000249": "1", "0010400017": "1", "040200": "1", "gammel": "2", "Nobody": "0", "dfo:249": "1", "???": "0",
	} {
		goTo(page, "", "250")
		page.Type("[name=q]", typed)
		Equal(t, typed, page.Text("#count"), want+" of 250")
		Equal(t, "no hit is said", page.Evaluate(`document.getElementById("nobody").checkVisibility()`), strconv.FormatBool(want == "0"))
	}
}

func tryTheAddress(t *testing.T, page *browser.Page) {
	page.Type("[name=unit]", "05")
	page.Type("[name=q]", "nummer24")
	page.Await(count, "5 of 250")
	page.Reload()
	Equal(t, "after a reload", page.Text("#count"), "5 of 250")
	Equal(t, "the search box", page.Evaluate(`document.querySelector("[name=q]").value`), "nummer24")
	page.Evaluate("history.back()")
	page.Await(count, "125 of 250")
}

func tryAPerson(t *testing.T, page *browser.Page) {
	page.Click(`.concern a[href="#person=dfo%3A1"]`)
	page.Await(count, "1 of 250")
	Contains(t, page.Text(".opened"), "ANSATT/vitenskapelig@050100", "none active", "access-lost", "would lose access", markup,
		"dfoimport compare accept dfo:1 --reason access-lost", "Not compared for this person")
	Lacks(t, page.Evaluate("document.title"), "run")
}

func tryExport(t *testing.T, page *browser.Page) {
	Equal(t, "everyone", parseCSV(t, page.Evaluate("selectedAsCSV()")), parseCSV(t, render(t, writeCSV, compared(t))))
	goTo(page, "reason=access-lost", "3")
	page.Evaluate(`URL.createObjectURL = (blob) => { blob.text().then((text) => { window.saved = text }); return "" }`)
	page.Click("#export")
	page.Await(`window.saved?.trim().split("\n").length`, "4")
}

const narrowestBar = `Math.min(...[...document.querySelectorAll(".bar")].map((bar) => bar.offsetWidth)) >= 70`

func tryAPhone(t *testing.T, page *browser.Page) {
	page.Resize(390, 844)
	page.Click("#rows summary")
	page.Text(".opened")
	page.RequireFit("a phone")
	Equal(t, "the bars keep a width", page.Evaluate(narrowestBar), "true")
	Equal(t, "the newest run shows", page.Evaluate(
		`document.querySelector(".trend div:last-child").getBoundingClientRect().right <= innerWidth`), "true")
}

func tryPrint(t *testing.T, page *browser.Page) {
	page.ShowAsPrinted()
	page.RequireFit("A4")
	Equal(t, "the bars keep a width", page.Evaluate(narrowestBar), "true")
	Equal(t, "the word fault", page.Evaluate(`getComputedStyle(document.querySelector(".tag.fault")).color`), "rgb(27, 31, 36)")

	goTo(page, "unit=05", "125")
	page.Evaluate(`addEventListener("beforeprint", () => { window.printed = ` + shownRows + ` })`)
	page.Print()
	Equal(t, "rows in print", page.Evaluate("window.printed"), "125")
	Lacks(t, page.Evaluate("document.body.innerText"), "10400008", "Confirmed by HR")
}
