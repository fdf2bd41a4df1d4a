package cerebrum_test

import (
	"net/http/httptest"
	"os"
	"testing"

	"dfoimport/dfo"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregtest"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type employee = dfotest.Employee

var fnr = dfotest.Hire(1).NationalID

const (
	reservations       = "group DFO-elektroniske-reservasjoner"
	legacyReservations = "group SAP-elektroniske-reservasjoner"
	professor          = "aff DFO_SAP ANSATT/vitenskapelig 110000"
)

// fixture has employee 1 in DFØ, an empty Cerebrum, and `write: all`.
type fixture struct {
	*cerebrumtest.Cerebrum
	t        *testing.T
	config   cerebrum.Config
	database string
	dfo      *dfotest.DFO
	worker   *worker.Worker
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Cerebrum: cerebrumtest.New(t, PlainDatabase(t)), t: t, config: cerebrum.DefaultConfig(), database: Database(t), dfo: dfotest.New(dfotest.Hire(1))}
	f.config.Database, f.config.Write, f.config.NameOrder = f.URL, cerebrum.All, []string{"Override", "DFO_SAP", "SAP", "FS", "Manual"}
	dfoServer, orgregServer := httptest.NewServer(f.dfo), httptest.NewServer(orgregtest.New())
	t.Cleanup(dfoServer.Close)
	t.Cleanup(orgregServer.Close)
	profile := Must(dfotest.Profile("university"))(t)
	f.worker = &worker.Worker{
		Store: Must(store.Open(f.database, profile, 1000))(t), DFO: dfo.NewClient(dfotest.Config(dfoServer.URL), profile),
		Orgreg: orgreg.NewClient(orgreg.Config{URL: orgregServer.URL, APIKey: orgregtest.Key}),
	}
	t.Cleanup(f.worker.Store.Close)
	Check(t, f.worker.Store.Prepare(t.Context(), true))
	return f
}

func (f *fixture) writer() *cerebrum.Writer {
	writer := Must(cerebrum.NewWriter(f.config, f.worker.Store))(f.t)
	f.t.Cleanup(writer.Close)
	return writer
}

func (f *fixture) fetch() {
	f.t.Helper()
	Must(f.worker.Sync(f.t.Context(), worker.Run{Report: func(store.Result) {}}, false))(f.t)
}

func (f *fixture) drain() error {
	writer := f.writer()
	defer writer.Close()
	return writer.Drain(f.t.Context())
}

// sync brings DFØ's state to Cerebrum, and shows that doing so again changes nothing.
func (f *fixture) sync() {
	f.t.Helper()
	state := func() []string {
		return f.Lines(`SELECT person || fact FROM facts UNION ALL SELECT last_value::text FROM change_log_seq ORDER BY 1`)
	}
	var once []string
	for range 2 {
		once = state()
		f.fetch()
		Exec(f.t, f.database, `UPDATE cerebrum_queue SET due_at = now()`)
		Check(f.t, f.drain())
	}
	Equal(f.t, "a second write", state(), once)
}

// after edits employee 1, and returns those of their facts that begin with the prefixes.
func (f *fixture) after(edit func(*employee), prefixes ...string) []string {
	f.t.Helper()
	f.dfo.Change(1, edit)
	f.sync()
	return f.Facts(f.Holder(1), prefixes...)
}

func asIs(*employee) {}

func leaving(e *employee) { e.Raw = map[string]string{"stillingId": "99999999"} }

func at(unit int) func(*employee) { return func(e *employee) { e.Main[0].Unit = unit } }

func secondary(position intermediate.ID, unit int) dfotest.Job {
	return dfotest.Job{Position: position, Code: dfotest.Adviser, Unit: unit}
}

// fromSAP adds employee 1 as the legacy import has them.
func (f *fixture) fromSAP(more ...string) string {
	return f.AddPerson(append([]string{
		"id SAP NO_SAPNO 10000001", "id SAP NO_BIRTHNO " + fnr, "name SAP FIRST Ingvild", "name SAP LAST Prøvestad",
		"name Cached FIRST Ingvild", "name Cached LAST Prøvestad", "name Cached FULL Ingvild Prøvestad",
		"aff SAP ANSATT/vitenskapelig 110000 50",
	}, more...)...)
}

func (f *fixture) cases() (names []string) {
	for _, open := range Must(f.worker.Store.Cases(f.t.Context(), 0))(f.t) {
		if open.Cause.IsInCerebrum() {
			names = append(names, open.Name)
		}
	}
	return names
}

func (f *fixture) persons() int { return len(f.Lines(`SELECT person_id FROM person_info`)) }

// changes returns the change log, and empties all the logs.
func (f *fixture) changes() []string {
	defer f.Exec(`TRUNCATE change_log, audit_log, events, event_log`)
	return f.Lines(`SELECT category || ':' || type FROM change_log JOIN change_type USING (change_type_id) ORDER BY change_id`)
}
