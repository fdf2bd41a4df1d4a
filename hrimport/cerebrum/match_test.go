package cerebrum_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func TestAPassportMatchesUnderAnySource(t *testing.T) {
	f := newFixture(t)
	id := f.AddPerson("id GREG PASSNR SE-X1")
	f.after(func(e *employee) { e.NationalID, e.Passport = "", "X1" })
	Equal(t, "person", f.Holder(1), id)
}

func TestIDsThatPointToTwoPeopleWriteNothing(t *testing.T) {
	f := newFixture(t)
	f.AddPerson("id FS NO_BIRTHNO " + fnr)
	f.AddPerson("id GREG PASSNR SE-X1")
	Equal(t, "facts", f.after(func(e *employee) { e.Passport, e.Reserved = "X1", true }), nil)
	Equal(t, "log", f.changes(), nil)
	Equal(t, "cases", f.cases(), []string{"cerebrum-ids-conflict:1"})

	f.Exec(`DELETE FROM entity_external_id WHERE external_id = 'SE-X1'`)
	Equal(t, "once mended", f.after(asIs, "aff"), []string{professor + " 200"})
	Equal(t, "cases", f.cases(), nil)
}

func TestAConflictBlocksNeitherAReservationNorALeaver(t *testing.T) {
	for _, source := range []string{"DFO_SAP", "FS"} {
		t.Run(source, func(t *testing.T) {
			f := newFixture(t)
			f.sync()
			taken := dfosim.Hire(2).NationalID
			other := f.AddPerson("id " + source + " NO_BIRTHNO " + taken)
			f.changes()
			f.after(func(e *employee) { e.NationalID, e.LastName, e.Reserved = taken, "Ny", true })
			Equal(t, "log", f.changes(), []string{"group_member:add"})
			Equal(t, "cases", f.cases(), []string{"cerebrum-ids-conflict:1"})

			Equal(t, "the leaver", f.after(leaving, "aff", "id DFO_SAP NO"), []string{professor + " 200 ended", "id DFO_SAP NO_BIRTHNO " + fnr})
			Equal(t, "the other", f.Facts(other), []string{"born 1950-01-02 F", "id " + source + " NO_BIRTHNO " + taken})
		})
	}
}

func TestANewPersonNeedsABirthDateAndAnID(t *testing.T) {
	for name, edit := range map[string]func(*employee){"birth date": func(e *employee) { e.BirthDate = 0 }, "id": func(e *employee) { e.NationalID = "" }} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.after(edit)
			Equal(t, "persons", f.persons(), 0)
			Equal(t, "cases", f.cases(), []string{"cerebrum-cannot-create:1"})
		})
	}
}

func TestAnInactiveRecordTouchesOnlyTheHolderOfItsNumber(t *testing.T) {
	f := newFixture(t)
	f.after(leaving)
	Equal(t, "persons", f.persons(), 0)
	id := f.fromSAP("title WORKTITLE nb Professor")
	before := f.Facts(id)
	f.sync()
	Equal(t, "a person from another source", f.Facts(id), before)
}

func TestTwoEmployeeNumbersForOnePerson(t *testing.T) {
	f := newFixture(t)
	second := dfosim.Hire(2)
	second.NationalID, second.BirthDate, second.Main[0].Unit = fnr, born, 10000002
	f.DFO.Put(second)
	Equal(t, "both are active", f.after(asIs, "aff"), []string{professor + " 200"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-two-employee-numbers:1"})

	f.after(leaving)
	Equal(t, "the active one takes over, and the inactive one leaves it", f.Facts(f.Holder(2), "aff", "id DFO_SAP DFO"),
		[]string{professor + " 200 ended", "aff DFO_SAP ANSATT/vitenskapelig 110100 205", "id DFO_SAP DFO_PID 2"})
	Equal(t, "persons", f.persons(), 1)
	Equal(t, "cases", f.cases(), nil)
}

func TestANumberThatWeHaveNeverFetchedIsNotDisplacedWhileItIsLive(t *testing.T) {
	f := newFixture(t)
	f.AddPerson("id DFO_SAP DFO_PID 77", "id DFO_SAP NO_BIRTHNO "+fnr, professor+" 200")
	f.sync()
	Equal(t, "cases", f.cases(), []string{"cerebrum-two-employee-numbers:77"})
}

func TestTheDeceasedAreRemoved(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.Add(f.Holder(1), "deceased 2026-01-01")
	Equal(t, "facts", f.after(asIs, "aff", "phone", "title"), []string{professor + " 200 ended"})
	explanation := Must(f.service().Explain(t.Context(), operator, ops.ExplainRequest{ID: 1}))(t)
	Contains(t, fmt.Sprint(explanation.Findings), "deceased")
}

func TestAVacantPositionRemovesNobody(t *testing.T) {
	f := newFixture(t)
	before := f.after(asIs)
	Equal(t, "facts", f.after(func(e *employee) { e.Main[0].Vacant = true }), before)
}

func TestUnitsByDFOIDThenByStedkode(t *testing.T) {
	f := newFixture(t)
	f.Exec(`UPDATE stedkode SET fakultet = 77 WHERE fakultet = 11 AND institutt < 2;
		DELETE FROM entity_external_id WHERE external_id IN ('10000001', '10000003')`)
	edit := func(e *employee) {
		e.Leader, e.Secondary = true, []dfosim.Job{secondary(5, 10000002), secondary(6, 10000003)}
	}
	others := []string{"aff DFO_SAP ANSATT/tekadm 110200 205", "aff DFO_SAP ANSATT/tekadm 770100 200"}
	Equal(t, "a missing unit blocks only its own", f.after(edit, "aff", "group"), others)
	Equal(t, "cases", f.cases(), []string{"cerebrum-missing-unit:110000"})

	f.Exec(`CALL add_unit(110000, '')`)
	Equal(t, "once it is there", f.after(asIs, "aff", "group"), append(others, professor+" 210", "group adm-leder-110000"))
	Equal(t, "cases", f.cases(), nil)
}

func TestAStatusThatCerebrumLacksOpensACase(t *testing.T) {
	f := newFixture(t)
	f.Exec(`DELETE FROM person_aff_status_code WHERE status_str = 'tekadm'`)
	Equal(t, "facts", f.after(func(e *employee) { e.Secondary = []dfosim.Job{secondary(5, 10000002)} }, "aff"), []string{professor + " 200"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-missing-code:ANSATT/tekadm"})
}

func TestOneBadPersonFailsAlone(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.Exec(`ALTER TABLE person_name ADD CHECK (name <> 'Umulig')`)
	f.DFO.Put(dfosim.Invent(40, 1, calendar.MustParse("2020-01-01"))...)
	f.DFO.Put(dfosim.Hire(2))
	facts := f.after(func(e *employee) { e.LastName, e.Phone, e.Reserved = "Umulig", "", true }, "name DFO_SAP LAST", "phone", "group")
	Equal(t, "only the reservation", facts, []string{reservations, "name DFO_SAP LAST Prøvestad", "phone DFO_SAP PHONE 1 +4722000001"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-write-refused:1"})
	Equal(t, "persons", f.persons(), Must(f.Store.Status(t.Context()))(t).Active)
}

func TestTwoWritersAtOnceMakeEachPersonOnce(t *testing.T) {
	f := newFixture(t)
	f.DFO.Put(dfosim.Invent(1200, 1, calendar.Of(time.Now()))...)
	f.Sync()
	writer := f.writer()
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() { Equal(t, "error", fmt.Sprint(writer.Drain(t.Context())), "<nil>") })
	}
	group.Wait()
	active := Must(f.Store.Status(t.Context()))(t).Active
	Equal(t, "persons", f.persons(), active)
	Equal(t, "logged as created", len(f.Lines(`SELECT 1 FROM audit_log WHERE metadata->>'change' = 'person:create'`)), active)
}

func TestAWriteThatIsKilledIsRepeatedWhole(t *testing.T) {
	const kill = `CREATE FUNCTION kill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(5); RETURN NULL; END';`
	f := newFixture(t)
	f.config.Write = cerebrum.Permit{"11"}
	id := f.AddPerson("id FS NO_BIRTHNO "+fnr, "title WORKTITLE nb Før", "account ingvild exchange_acc@uni")
	before := f.Facts(id, "title")
	f.DFO.Put(dfosim.Hire(2))
	f.Sync()

	f.Exec(kill + `CREATE CONSTRAINT TRIGGER kill AFTER INSERT ON events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION kill()`)
	_, err := f.try(apply("11"))
	Fails(t, err)
	Equal(t, "killed as Cerebrum commits: persons and logs", []int{f.persons(), len(f.changes())}, []int{1, 0})

	f.Exec(`DROP FUNCTION kill CASCADE`)
	Exec(t, f.Database, kill+`CREATE TRIGGER kill AFTER DELETE ON cerebrum_queue FOR EACH ROW EXECUTE FUNCTION kill()`)
	Fails(t, f.drain())
	Equal(t, "killed just after: persons", f.persons(), 2)

	Exec(t, f.Database, `DROP FUNCTION kill CASCADE`)
	f.changes()
	Check(t, f.drain())
	Equal(t, "repeated: persons and logs", []int{f.persons(), len(f.changes())}, []int{2, 0})
	Equal(t, "mail tasks", f.mailTasks(), []string{"ingvild"})
	f.Add(id, legacyProfessor)
	f.take(undo("11"))
	Equal(t, "it can still be undone", f.Facts(id, "title"), before)
}

func TestASiteThatWeCannotWriteToCorrectlyIsRefused(t *testing.T) {
	for want, damage := range map[string]string{
		`schema version is "0.9.24"`:   `UPDATE cerebrum_metainfo SET value = '0.9.24' WHERE value = '0.9.23'`,
		"module changelog":             `UPDATE cerebrum_metainfo SET value = '1.7' WHERE value = '1.6'`,
		"authoritative_system_code FS": `DELETE FROM authoritative_system_code WHERE code_str = 'FS'`,
		"no account bootstrap_account": `DELETE FROM entity_name`,
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.Exec(damage)
			f.Sync()
			Fails(t, f.drain(), want)
			Equal(t, "persons", f.persons(), 0)
			Equal(t, "still queued", Query[int](t, f.Database, `SELECT person FROM cerebrum_queue`), []int{1})
		})
	}
}
