package cerebrum_test

import (
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

// newOwnImportSite has employee 1 from Cerebrum's own DFØ import, and `write: all`.
func newOwnImportSite(t *testing.T) (f *fixture, person string) {
	t.Helper()
	f = newUntouched(t)
	person = f.AddPerson("id DFO_SAP DFO_PID 1", "id DFO_SAP NO_BIRTHNO "+fnr, "name DFO_SAP FIRST Ingvild",
		"name DFO_SAP LAST Prøvestad", professor+" 200")
	return f, person
}

func (f *fixture) ownImportLogs(age time.Duration) {
	f.Exec(`INSERT INTO change_log (change_id, tstamp, change_program)
		VALUES (nextval('change_log_seq'), now() - make_interval(secs => $1), 'Cerebrum.modules.no.dfo.tasks.EmployeeTasks')`, age.Seconds())
}

func (f *fixture) ownTasks() []string {
	return f.Lines(`SELECT concat_ws(' ', key, nullif(sub, '')) FROM task_queue WHERE queue = 'dfo-employee' ORDER BY 1`)
}

func (f *fixture) askInBofh(number string) {
	f.Exec(`INSERT INTO task_queue (queue, sub, key) VALUES ('dfo-employee', 'manual', $1)`, number)
}

func TestASiteWithItsOwnImportMovesEveryoneAtOnce(t *testing.T) {
	f, person := newOwnImportSite(t)
	f.sync()
	Equal(t, "all writes nothing by itself", f.Facts(person, "phone"), nil)
	Equal(t, "cases", f.cases(), []string{"cerebrum-awaits-apply:everyone"})
	Contains(t, f.next(), "enrol everyone at once")
	f.refuses(apply("11"), "must stop for everyone")

	f.ownImportLogs(25 * time.Hour)
	f.ownImportLogs(23 * time.Hour)
	f.refuses(apply(""), "would overwrite each other")
	Must(f.request(ops.StepRequest{Step: apply(""), OwnImportStopped: true}))(t)
	Contains(t, f.audited(), "despite a change by Cerebrum's own import")
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "cases after apply", f.cases(), nil)

	f.ownImportLogs(0)
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "a later sign of it", f.cases(), []string{"cerebrum-own-import-running:DFO_SAP"})
	Contains(t, f.next(), "Stop it")
	Equal(t, "stops no write", f.after(leaving, "aff"), []string{ended})
}

// The release let a site take over one faculty.
func TestAPartThatWasTakenOverLeavesACaseForTheRest(t *testing.T) {
	f, person := newOwnImportSite(t)
	Exec(t, f.Database, `UPDATE takeover SET from_own_import = true; INSERT INTO cutover_units VALUES ('12', 'enrolled', 0)`)
	hire := dfosim.Hire(2)
	hire.Main[0].Unit = faculty12
	f.DFO.Put(hire)
	f.Fetch(2)
	f.retry()
	f.sync()
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "all writes nobody new", f.Facts(person, "phone"), nil)
	Equal(t, "cases", f.cases(), []string{"cerebrum-awaits-apply:everyone", "cerebrum-unmaintained:11"})
}

func TestKnownFaultsStopATakeoverFromTheOwnImport(t *testing.T) {
	f, _ := newOwnImportSite(t)
	f.DFO.Change(1, at(faculty12))
	f.Sync()
	f.compareWith("DFO_SAP")
	Fails(t, f.plainly(apply("")), "is not ready for the whole institution")
}

func TestSomeoneWhomDFODoesNotListGetsACase(t *testing.T) {
	f, _ := newOwnImportSite(t)
	f.AddPerson("id DFO_SAP DFO_PID 77", professor+" 200")
	f.take(apply(""))
	Equal(t, "cases", f.cases(), []string{"cerebrum-unmaintained:11"})
}

func TestHandingBackLeavesThePresentValuesAndATaskForEach(t *testing.T) {
	f, person := newOwnImportSite(t)
	f.take(apply(""))
	hire, coming, leaver := dfosim.Hire(2), dfosim.Hire(3), dfosim.Hire(4)
	hire.Main[0].Unit = faculty12
	coming.Start = calendar.Of(time.Now()).Add(100)
	leaver.End = calendar.Of(time.Now()).Add(-9)
	f.DFO.Put(hire, coming, leaver)
	f.after(func(e *employee) { e.LastName = "Ny" })
	before := [][]string{f.Facts(person), f.Facts(f.Holder(2))}

	Equal(t, "units", f.take(undo("11")).Prefixes, []string(cerebrum.All))
	f.after(func(e *employee) { e.Phone = "22000002" })
	Equal(t, "facts", [][]string{f.Facts(person), f.Facts(f.Holder(2))}, before)
	Equal(t, "tasks", f.ownTasks(), []string{"1", "2", "3"})
	Equal(t, "payload", f.Lines(`SELECT payload::text FROM task_queue WHERE key = '2'`),
		[]string{`{"data": {"id": "2", "uri": "dfo:ansatte"}, "format": "dfo-event", "version": 1}`})

	f.askInBofh("1")
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "no task is taken now", len(f.ownTasks()), 4)
	Equal(t, "cases", f.cases(), nil)
	f.refuses(apply("11"), "must stop for everyone")
}

func TestWithoutTheTaskQueueNobodyIsHandedBack(t *testing.T) {
	f, _ := newOwnImportSite(t)
	f.take(apply(""))
	f.Exec(`ALTER TABLE task_queue RENAME TO hidden`)
	f.take(undo(""))
	Equal(t, "cases", f.cases(), []string{"cerebrum-cannot-hand-back:task_queue"})
	Equal(t, "still maintained", f.after(func(e *employee) { e.Phone = "22000002" }, "phone"), []string{"phone DFO_SAP PHONE 1 +4722000002"})

	f.Exec(`ALTER TABLE hidden RENAME TO task_queue`)
	f.retry()
	Equal(t, "tasks", f.ownTasks(), []string{"1"})
}

func TestTheHelpDesksTasksAreTakenWhileWeWriteForEveryone(t *testing.T) {
	f, person := newOwnImportSite(t)
	f.askInBofh("1")
	f.askInBofh("2")
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "before the takeover", len(f.ownTasks()), 2)

	f.take(apply(""))
	f.Exec(`INSERT INTO task_queue (queue, key) VALUES ('dfo-employee', '3'); DELETE FROM entity_contact_info`)
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "left in the queue", f.ownTasks(), []string{"3"})
	Equal(t, "fetches", len(Must(f.Store.Pending(t.Context(), store.WorkFilter{}))(t)), 2)
	f.retry()
	Equal(t, "written again", f.Facts(person, "phone"), []string{"phone DFO_SAP PHONE 1 +4722000001"})
	Equal(t, "cases", f.cases(), nil)
}
