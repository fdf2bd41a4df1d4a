package hrimport_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
)

type (
	employee = dfosim.Employee
	job      = dfosim.Job
	raw      = map[string]string
)

const (
	id                   = 1
	mainPosition         = 30000001
	unitA, unitB, noUnit = 10000001, 10000002, 10000077
)

var (
	today = calendar.MustParse("2027-01-04")
	units = orgreg.Index{"10000001": "110000", "10000002": "120000"}

	schema = sync.OnceValues(func() (*jsonschema.Schema, error) {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(intermediate.Schema))
		if err != nil {
			return nil, err
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("record", document); err != nil {
			return nil, err
		}
		return compiler.Compile("record")
	})
)

// person follows one employee through fetches from the simulator, as the daemon would.
type person struct {
	*dfotest.DFO
	hrimport.Rules
	hrimport.Decision
	t      T
	client *dfo.Client
	// held are the kinds that the brake holds.
	held    []hrimport.Kind
	answers []hrimport.Answer
}

func newPerson(t *testing.T, profile string) *person {
	t.Helper()
	p := &person{DFO: dfotest.New(dfosim.Hire(id)), t: t}
	p.Rules = hrimport.Rules{Profile: Must(dfotest.Profile(profile))(t), Units: units, Today: today}
	server := httptest.NewServer(p.DFO)
	t.Cleanup(server.Close)
	p.client = dfo.NewClient(dfotest.Config(server.URL), p.Profile)
	return p
}

// after edits the employee, and fetches.
func (p *person) after(edit func(*employee)) *intermediate.Record {
	p.t.Helper()
	p.Change(id, edit)
	return p.on(p.Today)
}

// on fetches on a day. Every record that a test makes is held against the schema, and is stored and read back.
func (p *person) on(day calendar.Date) *intermediate.Record {
	p.t.Helper()
	p.Today = day
	snapshot := Must(p.client.Fetch(context.Background(), id, day))(p.t)
	input := p.input()
	input.Fetched = snapshot
	p.Decision = Must(p.Decide(input))(p.t)
	if p.Record == nil {
		return nil
	}

	again := p.input()
	again.Fetched = snapshot
	Equal(p.t, "changes when the same data comes again", Must(p.Decide(again))(p.t).Changes, nil)
	remap := p.input()
	remap.Remap = true
	Equal(p.t, "changes from a remap", Must(p.Decide(remap))(p.t).Changes, nil)
	return p.Record
}

// input returns what the store would have after the last decision.
func (p *person) input() hrimport.Input {
	p.t.Helper()
	isHeld := func(harm hrimport.Harm) bool { return slices.Contains(p.held, harm.Kind) }
	input := hrimport.Input{ID: id, Answers: p.answers, IsHeld: isHeld}
	if p.Record != nil {
		input.Stored = storable(p.t, p.Record)
		input.StoredSource = Must(p.Source.Encode())(p.t)
	}
	return input
}

// changes describes what the last decision changed.
func (p *person) changes() string {
	var texts []string
	for _, change := range p.Changes {
		texts = append(texts, change.String())
	}
	return strings.Join(texts, "; ")
}

// harms describes those of the last decision, with their kinds.
func (p *person) harms() string {
	var texts []string
	for _, harm := range p.Harms {
		texts = append(texts, fmt.Sprintf("%s: %s", harm.Kind, harm))
	}
	return strings.Join(texts, "; ")
}

func storable(t T, record *intermediate.Record) *intermediate.Record {
	t.Helper()
	encoded := Must(record.Encode())(t)
	Check(t, Must(schema())(t).Validate(Must(jsonschema.UnmarshalJSON(bytes.NewReader(encoded)))(t)))
	return Must(intermediate.Decode(encoded))(t)
}

// active describes the active affiliations, with days counted from today.
func active(record *intermediate.Record) string {
	var parts []string
	for _, a := range record.ActiveAffiliations() {
		text := a.String()
		if !a.End.IsZero() {
			text += fmt.Sprintf(" ends%+d", a.End-today)
		}
		for _, flag := range []struct {
			set  bool
			name string
		}{{a.Main, " main"}, {a.Kept, " kept"}, {a.Held, " held"}} {
			if flag.set {
				text += flag.name
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func problems(record *intermediate.Record) string {
	return strings.Trim(fmt.Sprint(record.Problems), "[]")
}

func withRaw(fields raw) func(*employee) { return func(e *employee) { e.Raw = fields } }

func ending(days int) func(*employee) { return func(e *employee) { e.End = today.Add(days) } }

func asIs(*employee) {}

func positionRaw(fields raw) func(*employee) { return func(e *employee) { e.Main[0].Raw = fields } }

func adviser(position intermediate.ID, unit int, start, end calendar.Date) job {
	return job{Position: position, Code: dfosim.Adviser, Category: dfosim.Administrative, Unit: unit, Start: start, End: end, Group: 1, Subgroup: 1}
}

const professor = "ANSATT/vitenskapelig@110000"
