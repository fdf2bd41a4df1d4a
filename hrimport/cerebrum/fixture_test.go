package cerebrum_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type employee = dfosim.Employee

var fnr, born = dfosim.Hire(1).NationalID, dfosim.Hire(1).BirthDate

const (
	reservations       = "group DFO-elektroniske-reservasjoner"
	legacyReservations = "group SAP-elektroniske-reservasjoner"
	professor          = "aff DFO_SAP ANSATT/vitenskapelig 110000"
)

// fixture has employee 1 in DFØ, an empty Cerebrum, and a cutover that is done.
type fixture struct {
	*cerebrumtest.Cerebrum
	*importertest.Site
	t      *testing.T
	config cerebrum.Config

	lastWriter     *cerebrum.Writer
	writerSettings string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := newUntouched(t)
	Exec(t, f.Database, `INSERT INTO cutover_units VALUES ('', 'retired', 9999)`)
	return f
}

// newUntouched has `write: all`, but no step has been taken.
func newUntouched(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Cerebrum: cerebrumtest.New(t, PlainDatabase(t)), Site: importertest.New(t, 1), t: t}
	f.Importer.BrakeLimit = 1000
	f.config = cerebrum.DefaultConfig()
	f.config.Database = f.URL
	f.config.Write = cerebrum.All
	f.config.NameOrder = []string{"Override", "DFO_SAP", "SAP", "FS", "Manual"}
	return f
}

func (f *fixture) writer() *cerebrum.Writer {
	// A new connection is slow to plan its first queries, so a writer lasts until the test changes a setting.
	if settings := fmt.Sprint(f.config, f.config.WritesEmployments()); settings != f.writerSettings {
		f.lastWriter, f.writerSettings = Must(cerebrum.NewWriter(f.config, f.Store))(f.t), settings
		f.t.Cleanup(f.lastWriter.Close)
	}
	return f.lastWriter
}

func (f *fixture) drain() error {
	return f.writer().Drain(f.t.Context())
}

// retry does what the daemon would in time: it writes those who wait because of a case, and fetches and writes
// those whom the writer wants fetched afresh.
func (f *fixture) retry() {
	f.t.Helper()
	f.writeAll()
	if awaited := Must(f.Store.AwaitingFetch(f.t.Context()))(f.t); len(awaited) > 0 {
		f.Fetch(awaited...)
		f.writeAll()
	}
}

func (f *fixture) writeAll() {
	f.t.Helper()
	Exec(f.t, f.Database, `UPDATE cerebrum_queue SET due_at = now()`)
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
		f.Sync()
		f.retry()
	}
	Equal(f.t, "a second write", state(), once)
}

// after edits employee 1, and returns those of their facts that begin with the prefixes.
func (f *fixture) after(edit func(*employee), prefixes ...string) []string {
	f.t.Helper()
	f.DFO.Change(1, edit)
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
	for _, open := range Must(f.service().Cases(f.t.Context(), operator, ops.CaseFilter{}))(f.t) {
		if plan.IsCause(open.Cause) || open.Cause == hrimport.NumberReused {
			names = append(names, open.Name)
		}
	}
	return names
}

// details returns what the cases say of each person in them.
func (f *fixture) details() string {
	return strings.Join(Query[string](f.t, f.Database, `SELECT detail FROM cases ORDER BY 1`), "\n")
}

// answer settles a case: the employee is that person or, with "", none of those in it.
func (f *fixture) answer(name, person string) error {
	same, _ := strconv.ParseInt(person, 10, 64)
	_, err := f.service().Answer(f.t.Context(), operator, ops.AnswerRequest{Case: name, Same: same, Intent: ops.Intent{Why: "asked"}})
	return err
}

// withdraw takes back the answers about employee 1.
func (f *fixture) withdraw() {
	f.t.Helper()
	Must(f.service().WithdrawAnswers(f.t.Context(), operator, ops.WithdrawRequest{ID: 1}))(f.t)
}

var operator = ops.Actor{User: "kari", Role: ops.Operator}

// try needs no comparison.
func (f *fixture) try(step cerebrum.Step) (*ops.StepResult, error) {
	return f.request(ops.StepRequest{Step: step, Anyway: true, Intent: ops.Intent{Why: "a test"}})
}

func (f *fixture) request(request ops.StepRequest) (*ops.StepResult, error) {
	return f.service().ApplyStep(f.t.Context(), operator, request)
}

func (f *fixture) refuses(step cerebrum.Step, why string) {
	f.t.Helper()
	_, err := f.try(step)
	Fails(f.t, err, why)
}

func (f *fixture) service() *ops.Service {
	return &ops.Service{Store: f.Store, Importer: f.Importer, Cerebrum: f.config, Writer: f.writer()}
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
