package dfo_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"dfoimport/dfo"
	"dfoimport/internal/calendar"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestParseEvent(t *testing.T) {
	employee, march := dfo.Subject{Kind: dfo.Employees, ID: 123456}, calendar.MustParse("2027-03-01")
	for body, want := range map[string]dfo.Event{
		`{"id": "00123456", "uri": "dfo:ansatte", "feltnavn": ["x"]}`:       {Subject: employee},
		"\ufeff" + `{"id": 123456, "uri": " DFO:Ansatte", "nbf": null}`:     {Subject: employee},
		`{"id": 123456, "uri": "dfo:ansatte", "gyldigEtter": "2027-03-01"}`: {Subject: employee, ValidFrom: march},
		`{"id": 123456, "uri": "dfo:ansatte", "gyldigEtter": 20270301}`:     {Subject: employee, ValidFrom: march},
		`{"id": 123456, "uri": "dfo:ansatte", "gyldigEtter": "snart"}`:      {Subject: employee, IsValidFromUnreadable: true},
		`{"id": 123456, "uri": "dfo:ansatte", "gyldigEtter": "9999-12-31"}`: {Subject: employee},
		`{"id": 123456, "uri": "dfo:ansatte", "nbf": 1803855600}`:           {Subject: employee, NotBefore: time.Unix(1803855600, 0)},
		`{"id": 123456, "uri": "dfo:ansatte", "nbf": "253402300799"}`:       {Subject: employee, NotBefore: time.Unix(253402300799, 0)},
		`{"id": 7, "uri": "dfo:stillinger"}`:                                {Subject: dfo.Subject{Kind: dfo.Positions, ID: 7}},
		`{"id": 7, "uri": "dfo:organisasjoner"}`:                            {Subject: dfo.Subject{Kind: dfo.Units}},
		`{"id": "x", "uri": "dfo:infokontrakter/filer"}`:                    {Subject: dfo.Subject{Kind: "dfo:infokontrakter/filer"}},
	} {
		Equal(t, body, Must(dfo.ParseEvent(message.Message{ContentType: "application/octet-stream", Body: []byte(body)}))(t), want)
	}
}

func TestParseEventNamesTheFault(t *testing.T) {
	cases := map[string]string{
		``: "is empty", `hello`: "not JSON", `{"id": 1`: "cut short", `[1]`: "not a JSON object", `{} {}`: "more than one",
		`{"id": 1}`: "no uri", `{"uri": "dfo:ansatte"}`: "id is missing", `{"id": "04558710001", "uri": "dfo:ansatte"}`: "at most nine digits",
		`{"id": -1, "uri": "dfo:ansatte"}`: "id", strings.Repeat(" ", message.MaxSize) + "{}": "limit is 1 MiB",
	}
	for _, nbf := range []string{`1803855600000`, `-1`, `1.5`, `""`, `"2027-03-01"`, `"+5"`, `true`, `[1]`, `1e999`} {
		cases[`{"id": 1, "uri": "dfo:ansatte", "nbf": `+nbf+`}`] = "nbf must be"
	}
	for body, want := range cases {
		_, err := dfo.ParseEvent(message.Message{Body: []byte(body)})
		Fails(t, err, want)
		Lacks(t, err.Error(), "4558710001")
	}
}

func TestParseEventUsesTheStatedCharset(t *testing.T) {
	event := Must(dfo.ParseEvent(message.Message{ContentType: "application/json; charset=ISO-8859-1", Body: []byte("{\"uri\": \"dfo:l\xf8nn\"}")}))(t)
	Equal(t, "kind", event.Kind, "dfo:lønn")
}

func TestWakeUp(t *testing.T) {
	wakeUp := dfo.Subject{Kind: dfo.Employees, ID: 123456}.WakeUp(calendar.MustParse("2027-03-01").Midnight())
	Equal(t, "body", string(wakeUp.Body), `{"id": "123456", "uri": "dfo:ansatte", "nbf": 1803855600}`)
	Equal(t, "routing key", wakeUp.RoutingKey, "dfoimport.wakeup")
}

func FuzzParseEvent(f *testing.F) {
	f.Add([]byte(`{"id": "00123456", "uri": "dfo:ansatte", "gyldigEtter": "2027-03-01", "nbf": 1803855600}`), "text/plain; charset=utf-8")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		event, err := dfo.ParseEvent(message.Message{ContentType: contentType, Body: body})
		if err != nil && (!utf8.ValidString(err.Error()) || strings.Contains(err.Error(), "\x00")) {
			t.Errorf("the reason %q cannot be stored", err)
		}
		if err == nil && event.IsKnown() && !event.NotBefore.IsZero() {
			again := Must(dfo.ParseEvent(event.WakeUp(event.NotBefore)))(t)
			Equal(t, "its wake-up", again, dfo.Event{Subject: event.Subject, NotBefore: event.NotBefore})
		}
	})
}
