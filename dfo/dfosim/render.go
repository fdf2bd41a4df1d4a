package dfosim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// object writes a JSON object in one of the shapes that DFØ has sent. The shape follows from the id.
type object struct {
	json  []byte
	raw   map[string]string
	shape intermediate.ID
}

func newObject(shape intermediate.ID, raw map[string]string) *object {
	return &object{json: make([]byte, 0, 1200), raw: raw, shape: shape}
}

func (o *object) put(name, value string) {
	_, isReplaced := o.raw[name]
	if !isReplaced {
		o.write(name, value)
	}
}

func (o *object) write(name, value string) {
	if value == "" {
		return
	}
	for _, part := range [...]string{`,"`, name, `":`, value} {
		o.json = append(o.json, part...)
	}
}

func (o *object) text(name, value string) {
	if value == "" && o.shape%2 != 0 {
		o.put(name, "null")
		return
	}
	quoted, _ := jsontext.AppendQuote(nil, value)
	o.put(name, string(quoted))
}

func (o *object) number(name string, value int) {
	switch {
	case value == 0:
		o.text(name, "")
	case o.shape%3 == 0:
		o.text(name, strconv.Itoa(value))
	default:
		o.put(name, strconv.Itoa(value))
	}
}

func (o *object) date(name string, date calendar.Date, none string) {
	text := cmp.Or(date.String(), none)
	if o.shape%7 == 0 && text != "" {
		text += "T00:00:00.0000000+00:00"
	}
	o.text(name, text)
}

func (o *object) list(name string, items []string) {
	switch {
	case len(items) == 0 && o.shape%2 == 0:
		o.put(name, "[null]")
	case len(items) == 1 && o.shape%5 == 0:
		o.put(name, items[0])
	default:
		o.put(name, "["+strings.Join(items, ",")+"]")
	}
}

func (o *object) String() string {
	for _, name := range slices.Sorted(maps.Keys(o.raw)) {
		o.write(name, o.raw[name])
	}
	return "{" + string(o.json[1:]) + "}"
}

const noEnd = "9999-12-31"

// unusedFields gives an answer its real size, and a test something that must never be stored.
const unusedFields = `"NO","brukerident":"PROVE","dfoBrukerident":"9900PROVE","sluttarsak":null,` +
	`"pdo":"9900","jurBedriftsnummer":999999999,"portaltilgang":true,` +
	`"turnustilgang":false,"tjenestetelefon":"23000000","privatTelefonnummer":null,"epost":"prove@example.org",` +
	`"privatPostadresse":"Skjultgata 7","privatPostnr":"0001","privatPoststed":"Fabelvik",` +
	`"endretDato":"2020-01-01","endretKlokkeslett":"08:00:00","endretInfotype":"0001","endretAv":"HR"`

// JSON returns the employee as DFØ shows it on a day.
func (e Employee) JSON(day calendar.Date) string {
	o := newObject(e.ID, e.Raw)
	o.text("id", fmt.Sprintf("%08d", e.ID))
	o.text("fornavn", e.FirstName)
	o.text("etternavn", e.LastName)
	o.put("fnr", strconv.Quote(e.NationalID))
	var passports, secondary []string
	if e.Passport != "" {
		passports = append(passports, `{"idType":"02","idLand":"SE","idNr":`+strconv.Quote(e.Passport)+`}`)
	}
	o.list("annenId", passports)
	o.date("fdato", e.BirthDate, "")
	o.text("kjonn", e.Gender)
	o.text("tittel", e.Title)
	o.text("telefonnummer", e.Phone)
	o.text("mobilnummer", e.Mobile)
	o.text("mobilPrivat", e.PrivateMobile)
	o.put("lederflagg", strconv.FormatBool(e.Leader))
	o.put("reservasjonPublisering", strconv.FormatBool(e.Reserved))
	o.put("eksternbruker", "true")
	o.text("eksternIdent", "u"+e.ID.String()+"@example.org")
	main := e.MainOn(day)
	o.text("kostnadssted", strconv.Itoa(main.Unit))
	o.text("medarbeidergruppe", strconv.Itoa(main.Group))
	o.number("medarbeiderundergruppe", main.Subgroup)
	o.date("startdato", e.Start, "")
	o.date("sluttdato", e.End, noEnd)
	o.number("stillingId", int(main.Position))
	o.text("dellonnsprosent", "100.00")
	o.number("organisasjonId", main.Unit)
	for _, job := range e.Secondary {
		period := newObject(e.ID, nil)
		period.number("stillingId", int(job.Position))
		period.date("startdato", job.Start, "")
		period.date("sluttdato", job.End, noEnd)
		period.text("dellonnsprosent", "20.00")
		secondary = append(secondary, period.String())
	}
	o.list("tilleggsstilling", secondary)
	o.put("landkode", unusedFields)
	return o.String()
}

var jobTitles = map[int]string{Professor: "Professor", Adviser: "Seniorrådgiver", Researcher: "Forsker"}

func (j Job) json(holders []string) string {
	o := newObject(j.Position, j.Raw)
	o.number("id", int(j.Position))
	o.number("stillingskode", j.Code)
	o.text("stillingstittel", fmt.Sprintf("%04d %s", j.Code%10000, cmp.Or(jobTitles[j.Code], "Stilling")))
	o.put("stillingsnavn", `"Stilling","yrkeskode":"2310000","yrkeskodetekst":"Yrke"`)
	o.number("organisasjonId", j.Unit)
	o.list("innehaver", holders)
	var categories []string
	if j.Category != 0 {
		categories = append(categories, `{"stillingskatId":`+strconv.Itoa(j.Category)+
			`,"stillingskatBetegn":"Kategori","stillingskatStartdato":"2000-01-01","stillingskatSluttdato":"9999-12-31"}`)
	}
	o.list("stillingskat", categories)
	return o.String()
}

func holderJSON(e *Employee, job Job) string {
	o := newObject(e.ID, nil)
	o.text("innehaverAnsattnr", fmt.Sprintf("%08d", e.ID))
	o.date("innehaverStartdato", job.Start, "")
	o.date("innehaverSluttdato", cmp.Or(job.End, e.End), noEnd)
	return o.String()
}
