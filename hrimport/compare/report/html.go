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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/hrimport/compare"
	"dfoimport/internal/calendar"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	page = template.Must(template.New("page").Funcs(template.FuncMap{
		"clock": calendar.Clock,
		"share": func(part, whole int) float64 { return math.Round(1000*float64(part)/float64(max(whole, 1))) / 10 },
		// Rounded down, so that one difference never reads as 100%.
		"agreement": func(t compare.Tally) string {
			return fmt.Sprintf("%.1f%%", math.Floor(1000*float64(t.Equal+t.Expected)/float64(max(t.People, 1)))/10)
		},
		"first": func(faults []compare.KeptFault) []compare.KeptFault { return faults[:min(listed, len(faults))] },
	}).Parse(pageSource))
)

// WriteHTML writes one page that needs nothing but itself.
func WriteHTML(w io.Writer, r *compare.Report) error {
	mostFaults := 0
	if r.Summary.Trend != nil {
		for _, run := range r.Summary.Trend.Runs {
			mostFaults = max(mostFaults, run.Fault)
		}
	}
	hash := sha256.Sum256([]byte(script))
	err := page.Execute(w, struct {
		compare.Summary
		Headline, Scope, ScriptHash string
		Sections                    []section
		MostFaults                  int
		Style                       template.CSS
	}{
		r.Summary, headline(r.Summary), scope(r.Summary), base64.StdEncoding.EncodeToString(hash[:]), sections(r), mostFaults,
		template.CSS(style), //nolint:gosec // Our own file.
	})
	if err != nil {
		return err
	}
	// The list is streamed past the template, which would copy it several times. With < escaped it cannot end its element.
	fmt.Fprint(w, `<script type="application/json" id="data">`)
	if err := json.MarshalWrite(w, &packed{report: r, indexes: map[string]int{}}, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "</script>\n<script>%s</script>\n</body>\n</html>\n", script)
	return err
}

// packed is the list for page.js: the fields, the people, and their texts. Each text is written once and
// referred to by its index, which keeps the page of a large university small enough to open.
type packed struct {
	report  *compare.Report
	texts   []string
	indexes map[string]int
}

// MarshalJSONTo writes four lists for each person: who, the differences, the legacy side and ours.
func (p *packed) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := cmp.Or(enc.WriteToken(jsontext.BeginArray), json.MarshalEncode(enc, compare.Fields), enc.WriteToken(jsontext.BeginArray))
	for _, person := range p.report.People {
		var differences []int
		for _, d := range person.Differences {
			differences = append(differences, p.refer(d.Field, d.Code, string(d.Verdict), d.Legacy, d.DFO, d.Sentence, d.Accepted)...)
		}
		who := p.refer(person.ID.String(), person.LegacyNumber(), person.Name, string(person.Stedkode), string(person.Verdict), person.Suggestion)
		legacy, ours := p.report.Sides(person)
		err = cmp.Or(err, json.MarshalEncode(enc, [][]int{who, differences, p.refer(legacy...), p.refer(ours...)}))
	}
	return cmp.Or(err, enc.WriteToken(jsontext.EndArray), json.MarshalEncode(enc, p.texts), enc.WriteToken(jsontext.EndArray))
}

func (p *packed) refer(texts ...string) []int {
	indexes := make([]int, len(texts))
	for i, text := range texts {
		index, known := p.indexes[text]
		if !known {
			index = len(p.texts)
			p.indexes[text], p.texts = index, append(p.texts, text)
		}
		indexes[i] = index
	}
	return indexes
}
