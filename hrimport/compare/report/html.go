package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"net/url"
	"slices"
	"strings"

	"dfoimport/hrimport/compare"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// Look is the colours and the type, which the console has too.
//
//go:embed look.css
var Look string

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"clock":  calendar.Clock,
		"count":  words.Count,
		"people": words.People,
		"link":   link,
		"stale":  describeStale,
	}).Parse(pageSource))
)

// page is what the template shows.
type page struct {
	compare.Summary
	Headline, Scope, Policy string
	Style                   template.CSS
	Sections                []section
	Lists                   []list
}

// Policy is the page's Content-Security-Policy.
func Policy() string {
	hash := sha256.Sum256([]byte(script))
	return "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

// WriteHTML writes one page that needs nothing but itself.
func WriteHTML(w io.Writer, r *compare.Report) error {
	p := page{
		Summary:  r.Summary,
		Headline: Headline(r.Summary),
		Scope:    Scope(r.Summary),
		Policy:   Policy(),
		Style:    template.CSS(Look + style), //nolint:gosec // Our own files.
		Sections: sections(r),
	}
	p.Lists = listsOf(r, p.Sections)
	if err := pageTemplate.Execute(w, p); err != nil {
		return err
	}
	// The people are written past the template, which would copy them several times.
	fmt.Fprint(w, `<script type="application/json" id="data">`)
	if err := writeData(w, r, p.Lists); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "</script>\n<script>%s</script>\n</body>\n</html>\n", script)
	return err
}

// link returns the address of the people whom some filters select. It takes a name, a value, a name, and so on.
func link(filters ...string) template.URL {
	values := url.Values{}
	for pair := range slices.Chunk(filters, 2) {
		values.Set(pair[0], pair[1])
	}
	return template.URL("#" + values.Encode()) //nolint:gosec // It is encoded, and only a fragment.
}

// List returns the one with a key, or an empty one.
func (p page) List(key string) list {
	for _, l := range p.Lists {
		if l.Key == key {
			return l
		}
	}
	return list{Key: key}
}

// bar is one row of a chart. Filter and Value select its people.
type bar struct {
	compare.Group
	Filter, Value string
}

// FieldBars and UnitBars are the two charts.
func (p page) FieldBars() []bar { return barsOf("field", p.Fields) }
func (p page) UnitBars() []bar  { return barsOf("unit", p.Faculties) }

func barsOf(filter string, groups []compare.Group) []bar {
	var bars []bar
	for _, group := range groups {
		bars = append(bars, bar{Group: group, Filter: filter, Value: cmp.Or(group.Key, "none")})
	}
	return bars
}

// part is the people of a bar who have one verdict.
type part struct {
	Verdict string
	People  int
}

// Parts leaves out the verdicts that nobody has.
func (b bar) Parts() []part {
	parts := []part{{"fault", b.Fault}, {"review", b.Review}, {"expected", b.Expected}, {"equal", b.Equal}}
	return slices.DeleteFunc(parts, func(p part) bool { return p.People == 0 })
}

// Agreement is rounded down, so that one difference never reads as 100%.
func (b bar) Agreement() string {
	permille := math.Floor(1000 * float64(b.Equal+b.Expected) / float64(b.People))
	return fmt.Sprintf("%.1f%%", permille/10)
}

// column is one run in the chart of the trend.
type column struct {
	compare.Run
	// Height is in percent of the highest.
	Height int
}

// Columns is empty unless there is an earlier run.
func (p page) Columns() []column {
	if p.Trend == nil || len(p.Trend.Runs) < 2 {
		return nil
	}
	most := 1
	for _, run := range p.Trend.Runs {
		most = max(most, run.Fault)
	}
	var columns []column
	for _, run := range p.Trend.Runs {
		columns = append(columns, column{Run: run, Height: 100 * run.Fault / most})
	}
	return columns
}

// FirstRun is the oldest in the trend.
func (p page) FirstRun() compare.Run { return p.Trend.Runs[0] }

// changes is the people whose faults are new, or fixed.
type changes struct {
	list
	faults []compare.KeptFault
}

// Changes returns the new and the fixed.
func (p page) Changes() []changes {
	return []changes{{p.List(listNew), p.Trend.New}, {p.List(listFixed), p.Trend.Fixed}}
}

// ReasonsOf returns the codes of one person's faults.
func (c changes) ReasonsOf(person *compare.Person) string {
	var codes []string
	who := person.Who()
	for _, fault := range c.faults {
		if fault.Who() == who {
			codes = append(codes, fault.Reason)
		}
	}
	return strings.Join(codes, ", ")
}

// Absent counts those who are not in this report, such as someone who has left the legacy side.
func (c changes) Absent() int {
	absent := map[string]bool{}
	for _, fault := range c.faults {
		absent[fault.Who()] = true
	}
	for _, person := range c.People {
		delete(absent, person.Who())
	}
	return len(absent)
}
