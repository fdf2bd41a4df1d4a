package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/hrimport/compare"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// pageData is what page.js reads. Each text is written once, and referred to by its index in Texts. That keeps the
// page of a large university small enough to open.
type pageData struct {
	Fields       []string       `json:"fields"`
	CSVColumns   []string       `json:"csvColumns"`
	PlainLetters []string       `json:"plainLetters"`
	SpelledOut   []string       `json:"spelledOut"`
	People       []packedPerson `json:"people"`
	Texts        []string       `json:"texts"`

	indexes map[string]int
}

// packedPerson is who the person is, the legacy side, our side, and then each difference.
type packedPerson [][]int

func writeData(w io.Writer, r *compare.Report, lists []list) error {
	data := pageData{
		Fields:       compare.Fields,
		CSVColumns:   csvColumns,
		PlainLetters: intermediate.PlainLetters,
		SpelledOut:   intermediate.SpelledOut,
		indexes:      map[string]int{},
	}
	listKeys := map[*compare.Person][]string{}
	for _, l := range lists {
		for _, person := range l.People {
			listKeys[person] = append(listKeys[person], l.Key)
		}
	}
	for _, person := range r.People {
		data.People = append(data.People, data.pack(person, listKeys[person]))
	}
	// With < escaped, the data cannot end its element.
	return json.MarshalWrite(w, data, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
}

// pack and unpack in page.js must agree on the order.
func (data *pageData) pack(p *compare.Person, listKeys []string) packedPerson {
	fieldVerdicts := make([]compare.Verdict, len(compare.Fields))
	for i, field := range compare.Fields {
		fieldVerdicts[i] = p.VerdictOn(field)
	}
	who := data.refer(p.Key(), p.ID.String(), string(p.LegacyID), p.Name, string(p.Stedkode), string(p.Verdict),
		p.Suggestion, words.Join(p.Units, ","), words.Join(fieldVerdicts, ","), words.Join(listKeys, ","))

	packed := packedPerson{who, data.refer(p.LegacyValues...), data.refer(p.DFOValues...)}
	for _, d := range p.Differences {
		packed = append(packed,
			data.refer(d.Field, d.Code, string(d.Verdict), d.Legacy, d.DFO, d.Sentence, d.ResolvesOn.String(), d.Accepted))
	}
	return packed
}

func (data *pageData) refer(texts ...string) []int {
	indexes := make([]int, len(texts))
	for i, text := range texts {
		index, isKnown := data.indexes[text]
		if !isKnown {
			index = len(data.Texts)
			data.indexes[text] = index
			data.Texts = append(data.Texts, text)
		}
		indexes[i] = index
	}
	return indexes
}
