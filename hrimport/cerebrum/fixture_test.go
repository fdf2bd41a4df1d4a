package cerebrum_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregsim"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type employee = dfosim.Employee

var fnr, born = dfosim.Hire(1).NationalID, dfosim.Hire(1).BirthDate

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
	orgreg   *orgregsim.Orgreg
	worker   *worker.Worker

	lastWriter     *cerebrum.Writer
	writerSettings string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Cerebrum: cerebrumtest.New(t, PlainDatabase(t)), t: t, config: cerebrum.DefaultConfig(), database: Database(t), dfo: dfotest.New(dfosim.Hire(1))}
	f.config.Database, f.config.Write, f.config.NameOrder = f.URL, cerebrum.All, []string{"Override", "DFO_SAP", "SAP", "FS", "Manual"}
	f.orgreg = orgregsim.New()
	dfoServer, orgregServer := httptest.NewServer(f.dfo), httptest.NewServer(f.orgreg)
	t.Cleanup(dfoServer.Close)
	t.Cleanup(orgregServer.Close)
	profile := Must(dfotest.Profile("university"))(t)
	f.worker = &worker.Worker{
		Store: Must(store.Open(f.database, profile, 1000))(t), DFO: dfo.NewClient(dfotest.Config(dfoServer.URL), profile),
		Orgreg: orgreg.NewClient(orgreg.Config{URL: orgregServer.URL, APIKey: orgregsim.Key}),
	}
	t.Cleanup(f.worker.Store.Close)
	Check(t, f.worker.Store.Prepare(t.Context(), true))
	return f
}

func (f *fixture) writer() *cerebrum.Writer {
	// A new connection is slow to plan its first queries, so a writer lasts until the test changes a setting.
	if settings := fmt.Sprint(f.config); settings != f.writerSettings {
		f.lastWriter, f.writerSettings = Must(cerebrum.NewWriter(f.config, f.worker.Store))(f.t), settings
		f.t.Cleanup(f.lastWriter.Close)
	}
	return f.lastWriter
}

func (f *fixture) fetch() {
	f.t.Helper()
	Must(f.worker.Sync(f.t.Context(), worker.Run{Report: func(store.Result) {}}, false))(f.t)
}

func (f *fixture) fetchSingly(ids []intermediate.ID) {
	f.t.Helper()
	Must(f.worker.Import(f.t.Context(), worker.Run{Report: func(store.Result) {}}, ids, false))(f.t)
}

func (f *fixture) drain() error {
	return f.writer().Drain(f.t.Context())
}

// retry writes also those who wait because of a case.
func (f *fixture) retry() {
	f.t.Helper()
	Exec(f.t, f.database, `UPDATE cerebrum_queue SET due_at = now()`)
	Check(f.t, f.drain())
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
		f.retry()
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

func secondary(position intermediate.ID, unit int) dfosim.Job {
	return dfosim.Job{Position: position, Code: dfosim.Adviser, Unit: unit}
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

// details returns what the cases say of each person in them.
func (f *fixture) details() string {
	return strings.Join(Query[string](f.t, f.database, `SELECT detail FROM cases ORDER BY 1`), "\n")
}

// answer settles a case: the employee is that person or, with "", none of those in it.
func (f *fixture) answer(name, person string) error {
	same, _ := strconv.ParseInt(person, 10, 64)
	_, err := f.service().Answer(f.t.Context(), ops.AnswerRequest{Case: name, Same: same, Why: "asked"})
	return err
}

func (f *fixture) withdraw(id intermediate.ID) {
	f.t.Helper()
	Must(f.service().WithdrawAnswers(f.t.Context(), id, false))(f.t)
}

func (f *fixture) service() *ops.Service {
	return &ops.Service{Store: f.worker.Store, Writer: f.writer()}
}

// mailTasks returns the accounts that have a task.
func (f *fixture) mailTasks() []string {
	return f.Lines(`SELECT entity_name FROM task_queue JOIN entity_name ON entity_id::text = key WHERE queue = 'dfoimport-mail' ORDER BY 1`)
}

// hideUnit makes Cerebrum lack a unit, until the function that it returns is called.
func (f *fixture) hideUnit(dfoID int) (show func()) {
	unit := f.Lines(`DELETE FROM entity_external_id WHERE external_id = $1 RETURNING entity_id`, fmt.Sprint(dfoID))[0]
	f.Exec(`UPDATE stedkode SET fakultet = fakultet + 50 WHERE ou_id = $1`, unit)
	return func() {
		f.Exec(`UPDATE stedkode SET fakultet = fakultet - 50 WHERE ou_id = $1`, unit)
		f.Exec(`INSERT INTO entity_external_id VALUES ($1, code('entity_type', 'ou'), code('entity_external_id', 'DFO_OU_ID'),
			code('authoritative_system', 'ORGREG'), $2)`, unit, fmt.Sprint(dfoID))
	}
}

// lock has another job hold some of a person's rows, until the function that it returns is called.
func (f *fixture) lock(table, person string) (unlock func()) {
	tx := Must(Connect(f.t, f.URL).BeginTx(f.t.Context(), nil))(f.t)
	Must(tx.ExecContext(f.t.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0`))(f.t)
	Must(tx.ExecContext(f.t.Context(), `SELECT FROM `+table+` WHERE person_id = $1 FOR UPDATE`, person))(f.t)
	return func() { Check(f.t, tx.Rollback()) }
}

func (f *fixture) persons() int { return len(f.Lines(`SELECT person_id FROM person_info`)) }

// changes returns the change log, and empties all the logs.
func (f *fixture) changes() []string {
	defer f.Exec(`TRUNCATE change_log, audit_log, events, event_log`)
	return f.Lines(`SELECT category || ':' || type FROM change_log JOIN change_type USING (change_type_id) ORDER BY change_id`)
}
