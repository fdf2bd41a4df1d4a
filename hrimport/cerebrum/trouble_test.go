package cerebrum_test

import (
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

func TestAMoveToAUnitThatCerebrumLacksLocksNobodyOut(t *testing.T) {
	f := newFixture(t)
	f.DFO.Put(dfosim.Hire(2))
	f.after(func(e *employee) { e.Leader = true })
	show := f.hideUnit(10000002)
	f.DFO.Change(2, at(10000002))
	Equal(t, "meanwhile", f.after(at(10000002), "aff", "group"), []string{professor + " 200", "group adm-leder-110000"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-missing-unit:110100"})
	Contains(t, f.details(), "keeps ANSATT/vitenskapelig@110000 meanwhile")

	f.DFO.Change(2, leaving)
	f.sync()
	Equal(t, "a real leaver", f.Facts(f.Holder(2), "aff"), []string{professor + " 200 ended"})
	show()
	Equal(t, "once it is there", f.after(asIs, "aff", "group"),
		[]string{professor + " 200 ended", "aff DFO_SAP ANSATT/vitenskapelig 110100 205", "group adm-leder-110100"})
	Equal(t, "cases", f.cases(), nil)
}

func TestAStatusThatCerebrumLacksLocksNobodyOut(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.Exec(`DELETE FROM person_aff_status_code WHERE status_str = 'tekadm'`)
	Equal(t, "facts", f.after(func(e *employee) { e.Main[0].Code = dfosim.Adviser }, "aff"), []string{professor + " 200"})
	_, err := f.writer().Check(t.Context(), []intermediate.Role{{Type: "ANSATT", Status: "tekadm"}})
	Fails(t, err, "the profile gives ANSATT/tekadm")
}

func TestRetireWaitsForAnAffiliationThatCannotBeWritten(t *testing.T) {
	f := newCutover(t)
	id := f.fromSAP(professor + " 200 ended")
	f.hideUnit(10000002)
	f.DFO.Change(1, at(10000002))
	f.take(apply("11"))
	f.take(retire(0))
	Equal(t, "facts", f.Facts(id, "aff SAP"), []string{"aff SAP ANSATT/vitenskapelig 110000 50"})
}

func TestAGapAtTheFirstImportTakesNothingThatCerebrumHas(t *testing.T) {
	f := newFixture(t)
	had := []string{professor + " 200", "name DFO_SAP LAST Prøvestad", "title WORKTITLE nb Professor"}
	f.AddPerson(append(had, "id DFO_SAP DFO_PID 1")...)
	shown := []string{"aff", "name DFO_SAP LAST", "title WORKTITLE nb"}
	Equal(t, "with nothing else", f.after(func(e *employee) { e.Main[0].Vacant = true }, shown...), had)
	Equal(t, "beside a job that is whole", f.after(func(e *employee) { e.Secondary = []dfosim.Job{secondary(5, 10000002)} }, shown...),
		append([]string{"aff DFO_SAP ANSATT/tekadm 110100 205"}, had...))
	Equal(t, "once the gap is gone", f.after(func(e *employee) { e.Main[0].Vacant, e.Main[0].Unit = false, 10000003 }, professor), []string{professor + " 200 ended"})
}

func TestALockedPersonWaitsAlone(t *testing.T) {
	for _, table := range []string{"person_info", "person_name"} {
		t.Run(table, func(t *testing.T) {
			f := newFixture(t)
			f.DFO.Put(dfosim.Hire(2), dfosim.Hire(3))
			f.sync()
			unlock := f.lock(table, f.Holder(2))
			for id := range intermediate.ID(3) {
				f.DFO.Change(id+1, func(e *employee) { e.LastName, e.Gender = "Ny", "M" })
			}
			f.sync()
			renamed := `SELECT person FROM facts WHERE fact = 'name Cached LAST Ny' ORDER BY 1`
			Equal(t, "renamed", f.Lines(renamed), []string{f.Holder(1), f.Holder(3)})
			Equal(t, "cases", f.cases(), []string{"cerebrum-person-locked:2"})
			unlock()
			f.sync()
			Equal(t, "renamed afterwards", len(f.Lines(renamed)), 3)
			Equal(t, "cases", f.cases(), nil)
		})
	}
}

func TestWhatCannotBeReadFailsAloneByName(t *testing.T) {
	f := newFixture(t)
	f.DFO.Put(dfosim.Hire(2), dfosim.Hire(3))
	f.sync()
	f.DFO.Put(dfosim.Hire(4))
	f.Sync()
	Exec(t, f.Database, `UPDATE people SET record = '{' WHERE id = 2; UPDATE enrolments SET trail = '{' WHERE person = 3;
		INSERT INTO cerebrum_queue (person) VALUES (77)`)
	Check(t, f.drain())
	Equal(t, "the new one", f.Facts(f.Holder(4), "aff"), []string{professor + " 200"})
	const unreadable = "cerebrum-unreadable-record:"
	Equal(t, "cases", f.cases(), []string{unreadable + "2", unreadable + "3", unreadable + "77"})
	Equal(t, "a step goes on too", len(Must(f.try(apply("")))(t).Cases), 2)
}
