package cerebrum_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

const faculty12 = 10000011

func apply(prefix string) cerebrum.Step {
	return cerebrum.Step{To: store.Enrolled, Prefixes: []string{prefix}}
}

func undo(prefix string) cerebrum.Step {
	return cerebrum.Step{To: store.Undone, Prefixes: []string{prefix}}
}

func retire(days int) cerebrum.Step {
	return cerebrum.Step{To: store.Retired, Prefixes: []string{"11"}, AfterDays: days}
}

func newCutover(t *testing.T) *fixture {
	t.Helper()
	f := newUntouched(t)
	f.config.Write = cerebrum.Permit{"11"}
	return f
}

func (f *fixture) take(step cerebrum.Step) *ops.StepResult {
	f.t.Helper()
	f.Sync()
	return Must(f.try(step))(f.t)
}

// compare returns the reasons of all differences that are not expected.
func (f *fixture) compare(source, unit string) (reasons []string) {
	f.t.Helper()
	in := compare.Input{Day: calendar.Of(time.Now()), Units: []string{unit}}
	in.Legacy = Must(cerebrum.ReadSnapshot(f.t.Context(), f.config, source, in.Day))(f.t)
	Check(f.t, f.Store.EachPerson(f.t.Context(), func(p store.Person) error {
		in.Ours = append(in.Ours, compare.Record{Record: p.Record, Created: p.Created, SourceChanged: p.SourceChanged})
		return nil
	}))
	for _, person := range Must(compare.Compare(in))(f.t).People {
		for _, d := range person.Differences {
			if d.Verdict != compare.Expected {
				reasons = append(reasons, d.Code)
			}
		}
	}
	return reasons
}

func TestOnlyEnrolledAndPermittedUnitsAreWritten(t *testing.T) {
	f := newCutover(t)
	other := dfosim.Hire(2)
	other.Main[0].Unit = faculty12
	f.DFO.Put(other)
	f.sync()
	Equal(t, "permitted, but not enrolled", f.persons(), 0)
	f.refuses(apply("12"), "does not permit 12")
	f.refuses(apply("1"), "does not permit 1")
	f.refuses(retire(0), "is not enrolled")
	f.refuses(undo("11"), "nothing in 11 has been enrolled")

	f.take(apply("11"))
	Equal(t, "enrolled", f.persons(), 1)
	Equal(t, "and stays so after a move", f.after(at(faculty12), "aff"), []string{professor + " 200 ended", "aff DFO_SAP ANSATT/vitenskapelig 120000 205"})

	for _, permit := range []cerebrum.Permit{nil, {"13"}} {
		f.config.Write = permit
		Equal(t, "with write "+permit.String(), f.after(leaving, "phone"), []string{"phone DFO_SAP PHONE 1 +4722000001"})
	}
	f.config.Write = cerebrum.All
	Check(t, f.drain())
	Equal(t, "nothing was lost meanwhile", f.Facts(f.Holder(1), "phone"), nil)
	Equal(t, "all enrols everyone", f.persons(), 2)
}

func TestTheLegacyImportKeepsWhatHasNoSource(t *testing.T) {
	f := newCutover(t)
	shared := []string{"born 1951-01-01 M", "group adm-leder-120000", "title WORKTITLE nb Gammel"}
	id := f.fromSAP(append(shared, "id DFO_SAP DFO_PID 1")...)
	f.AddPerson(legacyReservations)
	f.take(apply("11"))
	Equal(t, "shared fields", f.after(func(e *employee) { e.Leader = true }, "born", "title", "group"), shared)
	Equal(t, "drift is only in those", f.compare("DFO_SAP", ""), []string{"birth-date-differs", "gender-differs", "title-differs", "leader-lost"})

	Equal(t, "reserved", f.after(func(e *employee) { e.Reserved = true }, "group DFO", "group SAP"), []string{reservations, legacyReservations})
	Equal(t, "never removed from the legacy group", f.after(func(e *employee) { e.Reserved = false }, "group DFO", "group SAP"), []string{legacyReservations})
	f.after(leaving)
	Equal(t, "also for a leaver", f.Facts(id, "born", "title", "group adm"), shared)
}

func TestCompareShowsDriftAndSyncMendsIt(t *testing.T) {
	f := newCutover(t)
	f.DFO.Put(dfosim.Invent(600, 3, calendar.Of(time.Now()))...)
	f.take(apply("11"))
	Equal(t, "after apply", f.compare("DFO_SAP", "11"), nil)
	f.Exec(`UPDATE person_affiliation_source SET deleted_date = current_date WHERE person_id = $1`, f.Holder(1))
	Equal(t, "drift", f.compare("DFO_SAP", "11"), []string{"affiliation-gained"})
	f.sync()
	Equal(t, "after sync", f.compare("DFO_SAP", "11"), nil)
}

func TestCompareWithSourceSAP(t *testing.T) {
	f := newCutover(t)
	f.fromSAP("phone SAP PHONE 0 22000001", "phone SAP PHONE 1 22000002", "phone SAP FAX 2 22000003", "title WORKTITLE nb PROFESSOR", legacyReservations)
	f.AddPerson("id SAP NO_SAPNO 2", "id SAP NO_BIRTHNO "+dfosim.Hire(2).NationalID, "name SAP FIRST Ingvild", "name SAP LAST Prøvestad",
		"born 1950-01-03 F", "aff SAP ANSATT/vitenskapelig 110000 50")
	f.AddPerson("id SAP NO_SAPNO 3", "aff SAP ANSATT/tekadm 110000 50 ended")
	f.AddPerson("id FS NO_BIRTHNO 1", "aff FS STUDENT/aktiv 110000 50")
	coming := dfosim.Hire(2)
	coming.Start = calendar.Of(time.Now()).Add(10)
	f.DFO.Put(coming)
	f.Sync()
	Equal(t, "reasons", f.compare("SAP", ""), []string{"reservation-lost"})
}

func TestPreviewChangesNothing(t *testing.T) {
	f := newUntouched(t)
	f.config.Write = nil
	f.fromSAP()
	near := f.AddPerson("born 1950-01-03 F", "name Cached FULL Ingvil Provestad")
	nameless, twin := dfosim.Hire(3), dfosim.Hire(5)
	twin.NationalID, nameless.BirthDate = dfosim.Hire(4).NationalID, 0
	f.DFO.Put(dfosim.Hire(2), nameless, dfosim.Hire(4), twin)
	f.Sync()
	preview := Must(f.writer().Preview(t.Context(), apply("11"), true))(t)
	Equal(t, "outcomes", preview.Outcomes, map[plan.Outcome]int{plan.Matched: 1, plan.Created: 1, plan.Conflict: 3})
	Equal(t, "near matches", preview.People[1].NearMatches, []string{"person " + near + " Ingvil Provestad"})
	Contains(t, fmt.Sprint(preview.People[0].Changes), "affiliation DFO_SAP: (none) → ANSATT/vitenskapelig@110000")
	Lacks(t, fmt.Sprint(preview), fnr)
	Equal(t, "persons, logs and units", []int{f.persons(), len(f.changes()), len(Must(f.Store.CutoverUnits(t.Context()))(t))}, []int{2, 0, 0})
}

func TestApplyKeepsToARate(t *testing.T) {
	f := newCutover(t)
	f.DFO.Put(dfosim.Hire(2), dfosim.Hire(3))
	f.Sync()
	start := time.Now()
	Must(f.service().ApplyStep(t.Context(), operator, ops.StepRequest{Step: apply("11"), PerSecond: 2}))(t)
	Equal(t, "three at two a second are spread out", time.Since(start) >= time.Second, true)
	Equal(t, "persons", f.persons(), 3)
}

func TestRetire(t *testing.T) {
	f := newCutover(t)
	const replaced, moved, leftover, elsewhere = "aff SAP ANSATT/vitenskapelig 110000 50", "aff SAP ANSATT/tekadm 110100 60", "aff SAP ANSATT/tekadm 110200 65", "aff SAP ANSATT/tekadm 120000 70"
	id := f.fromSAP(moved, leftover, elsewhere)
	stranger := f.AddPerson("aff SAP TILKNYTTET/emeritus 110000 150")
	f.DFO.Change(1, at(10000002))
	f.config.Write = cerebrum.Permit{"11", "12"}
	f.take(apply("11"))
	f.take(apply("12"))
	f.after(at(10000001))

	Equal(t, "leftovers while it is too early", strings.Count(fmt.Sprint(f.take(retire(14)).Leftovers), "for 14 days"), 2)
	f.SetClock(time.Now().AddDate(0, 0, 14).Add(time.Hour))
	Equal(t, "leftovers in a dry run", len(Must(f.writer().Preview(t.Context(), retire(14), true))(t).Leftovers), 2)
	f.take(retire(14))
	Equal(t, "retired", f.Facts(id, "aff SAP"), []string{moved + " ended", leftover, elsewhere, replaced + " ended"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-leftover:110000", "cerebrum-leftover:110200"})

	f.take(apply("11"))
	Equal(t, "a leaver", f.after(leaving, "aff SAP"), []string{moved + " ended", leftover + " ended", elsewhere, replaced + " ended"})
	Equal(t, "a stranger", f.Facts(stranger, "aff"), []string{"aff SAP TILKNYTTET/emeritus 110000 150"})
}

func TestUndo(t *testing.T) {
	f := newCutover(t)
	id := f.fromSAP("born 1950-01-02 M", "title WORKTITLE nb Gammel", "title WORKTITLE nn Gamal", "group adm-leder-120000", legacyReservations)
	before := f.Facts(id)
	f.DFO.Change(1, func(e *employee) { e.LastName, e.Leader, e.Reserved = "Ny", true, true })
	f.DFO.Put(dfosim.Hire(2))
	f.take(apply("11"))
	sapSide := Must(cerebrum.ReadSnapshot(t.Context(), f.config, "SAP", 1))(t).People
	f.take(retire(0))
	Equal(t, "once retired, the shared fields are ours", f.after(func(e *employee) { e.Main[0].Code = dfosim.Adviser }, "born", "title WORKTITLE n"),
		[]string{"born 1950-01-02 F", "title WORKTITLE nb Seniorrådgiver"})

	f.take(undo("11"))
	f.after(func(e *employee) { e.Phone = "22000002" })
	ours := []string{"aff DFO_SAP ANSATT/tekadm 110000 200 ended", reservations, "id DFO_SAP DFO_PID 1", "id DFO_SAP NO_BIRTHNO " + fnr}
	Equal(t, "facts", f.Facts(id), slices.Sorted(slices.Values(append(before, ours...))))
	Equal(t, "the SAP side", Must(cerebrum.ReadSnapshot(t.Context(), f.config, "SAP", 1))(t).People, sapSide)
	f.Add(f.Holder(2), legacyProfessor)
	f.retry()
	Equal(t, "someone whom we created", f.Facts(f.Holder(2), "aff DFO", "born", "phone", "title"), []string{professor + " 200 ended", "born 1950-01-03 F"})

	f.take(apply("11"))
	Equal(t, "applied again", f.Facts(id, "phone"), []string{"phone DFO_SAP PHONE 1 +4722000002"})
	Equal(t, "persons", f.persons(), 2)
}

func TestUndoSparesOthersWorkAndRevivesNoLeaver(t *testing.T) {
	f := newCutover(t)
	id := f.fromSAP("title WORKTITLE nb Gammel", "group adm-leder-110000")
	f.take(apply("11"))
	f.take(retire(0))
	f.after(leaving)
	f.Add(id, "title WORKTITLE nb Satt av andre")
	Must(f.try(undo("11")))(t)
	Equal(t, "the leaver", f.Facts(id, "aff SAP", "title", "group"), []string{"aff SAP ANSATT/vitenskapelig 110000 50 ended", "title WORKTITLE nb Satt av andre"})
}

func TestUndoOfOneUnitLeavesThoseWhoAreAlsoInAnother(t *testing.T) {
	f := newCutover(t)
	f.DFO.Change(1, func(e *employee) { e.Secondary = []dfosim.Job{secondary(5, 10000002)} })
	f.DFO.Put(dfosim.Hire(2))
	f.take(apply("11"))
	f.Add(f.Holder(1), legacyProfessor)
	f.Add(f.Holder(2), legacyProfessor)
	f.take(undo("1100"))
	Equal(t, "in both", f.Facts(f.Holder(1), "aff DFO"), []string{"aff DFO_SAP ANSATT/tekadm 110100 205", professor + " 200"})
	Equal(t, "in that one only", f.Facts(f.Holder(2), "aff DFO"), []string{professor + " 200 ended"})
}

func TestTheGrantsInTheManualSuffice(t *testing.T) {
	f := newCutover(t)
	f.Exec(`CREATE ROLE dfoimport LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO dfoimport`)
	f.config.Database = strings.Replace(f.URL, "postgres@", "dfoimport@", 1)
	_, err := f.writer().Check(t.Context(), nil)
	Fails(t, err, "INSERT on person_info", "USAGE on entity_id_seq")

	manual := string(Must(os.ReadFile("../../docs/cutover.md"))(t))
	f.Exec(`REVOKE ALL ON ALL TABLES IN SCHEMA public FROM dfoimport;` + regexp.MustCompile("(?s)```sql(.*?)```").FindStringSubmatch(manual)[1])
	f.fromSAP("account ingvild AD_account", "group adm-leder-110000")
	f.DFO.Put(dfosim.Invent(300, 1, calendar.Of(time.Now()))...)
	f.config.Employments = new(true)
	for _, step := range []cerebrum.Step{apply("11"), retire(0), undo("11")} {
		for _, open := range f.take(step).Cases {
			Equal(t, "case", open.Cause, plan.AwaitsLegacy)
		}
	}
	Equal(t, "notes on what cannot be read", Must(cerebrum.ReadSnapshot(t.Context(), f.config, "SAP", 1))(t).Notes, nil)
	Equal(t, "anyone written", f.persons() > 10, true)
}

func TestUndoLeavesNobodyUnreservedInEitherGroup(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Reserved = true })
	f.Add(f.Holder(1), legacyProfessor)
	f.AddPerson(legacyReservations)
	f.take(undo("11"))
	Equal(t, "facts", f.Facts(f.Holder(1), "aff DFO", "group"), []string{ended, reservations, legacyReservations})
}

func TestUndoOfARehireRestoresWhatTheOldNumberOverwrote(t *testing.T) {
	f := newCutover(t)
	id := f.fromSAP("title WORKTITLE nb Gammel")
	before := f.Facts(id, "aff SAP", "title")
	f.take(apply("11"))
	f.take(retire(0))
	rehire := dfosim.Hire(2)
	rehire.NationalID, rehire.BirthDate = fnr, born
	f.DFO.Put(rehire)
	f.after(leaving)
	f.take(undo("11"))
	Equal(t, "facts", f.Facts(f.Holder(2), "aff SAP", "title"), before)
}

func TestUndoFindsThoseWhoHaveMovedIntoTheUnit(t *testing.T) {
	f := newCutover(t)
	f.config.Write = cerebrum.Permit{"11", "12"}
	f.take(apply("11"))
	f.take(apply("12"))
	f.after(at(faculty12))
	f.Add(f.Holder(1), legacyProfessor)
	f.take(undo("12"))
	Equal(t, "facts", f.Facts(f.Holder(1), "aff DFO"), []string{professor + " 200 ended", "aff DFO_SAP ANSATT/vitenskapelig 120000 205 ended"})
}

func TestAUnitThatWasUndoneIsRetiredOnlyByRetire(t *testing.T) {
	const live = "aff SAP ANSATT/vitenskapelig 110000 50"
	f := newCutover(t)
	id := f.fromSAP()
	for _, again := range []string{"1100", "11"} {
		for _, step := range []cerebrum.Step{apply("11"), retire(0), undo("1100"), apply(again)} {
			f.take(step)
		}
		Equal(t, "applied again as "+again, f.Facts(id, "aff SAP"), []string{live})
	}
	f.take(undo("11"))
	f.config.Write = cerebrum.All
	f.refuses(cerebrum.Step{To: store.Retired, Prefixes: cerebrum.All}, "11 would have no import")
	f.sync()
	Equal(t, "all does not enrol it again", f.Facts(id, "aff SAP"), []string{live})
	f.take(apply(""))
	f.take(cerebrum.Step{To: store.Retired, Prefixes: cerebrum.All})
	Equal(t, "retired under all", f.Facts(id, "aff SAP"), []string{live + " ended"})
}

func TestWritersWithDifferentPermitsDoNotPassPeopleBackAndForth(t *testing.T) {
	f := newCutover(t)
	f.sync()
	f.config.Write = cerebrum.Permit{"12"}
	Check(t, f.drain())
	Equal(t, "due for the first", Must(f.Store.HasDueWrites(t.Context(), "[11]"))(t), false)
}
