package report

import (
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
	data, err := json.Marshal(pack(r), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	mostFaults := 0
	if r.Summary.Trend != nil {
		for _, run := range r.Summary.Trend.Runs {
			mostFaults = max(mostFaults, run.Fault)
		}
	}
	hash := sha256.Sum256([]byte(script))
	return page.Execute(w, struct {
		compare.Summary
		Headline, Scope, ScriptHash string
		Sections                    []section
		MostFaults                  int
		Style                       template.CSS
		Script, Data                template.JS
	}{
		r.Summary, headline(r.Summary), scope(r.Summary), base64.StdEncoding.EncodeToString(hash[:]), sections(r), mostFaults,
		template.CSS(style), template.JS(script), template.JS(data), //nolint:gosec // Our own files, and JSON with < escaped.
	})
}

// packed is the list of people for page.js. Each text is stored once and referred to by its index, which
// keeps the page of a large university small enough to open.
type packed struct {
	Fields []string `json:"fields"`
	Texts  []string `json:"texts"`
	// People holds four lists for each person: who, the differences, the legacy side and ours.
	People [][4][]int32 `json:"people"`

	indexes map[string]int32
}

func pack(r *compare.Report) *packed {
	p := &packed{Fields: compare.Fields, indexes: map[string]int32{}}
	for _, person := range r.People {
		var differences []int32
		for _, d := range person.Differences {
			differences = append(differences, p.refer(d.Field, d.Code, string(d.Verdict), d.Legacy, d.DFO, d.Sentence, d.Accepted)...)
		}
		who := p.refer(person.ID.String(), person.LegacyNumber(), person.Name, string(person.Stedkode), string(person.Verdict), person.Suggestion)
		legacy, ours := r.Sides(person)
		p.People = append(p.People, [4][]int32{who, differences, p.refer(legacy...), p.refer(ours...)})
	}
	return p
}

func (p *packed) refer(texts ...string) []int32 {
	indexes := make([]int32, len(texts))
	for i, text := range texts {
		index, known := p.indexes[text]
		if !known {
			index = int32(len(p.Texts)) //nolint:gosec // Memory ends long before.
			p.indexes[text], p.Texts = index, append(p.Texts, text)
		}
		indexes[i] = index
	}
	return indexes
}
