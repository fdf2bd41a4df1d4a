package cerebrum_test

import (
	"testing"

	"dfoimport/dfo/dfosim"
	. "dfoimport/internal/testenv"
)

const (
	reused       = "number-reused:1"
	someoneElse  = "cerebrum-may-be-someone-else:1"
	withdrawn    = "cerebrum-answer-withdrawn:1"
	existAlready = "cerebrum-may-exist-already:1"
)

// student adds someone from the student system.
func (f *fixture) student(first, last, birthDate, nationalID string) string {
	return f.AddPerson("born "+birthDate+" M", "id FS NO_BIRTHNO "+nationalID, "name FS FIRST "+first, "name FS LAST "+last,
		"name Cached FIRST "+first, "name Cached LAST "+last, "name Cached FULL "+first+" "+last, "aff FS STUDENT/aktiv 120000 400")
}

func becomingAnother(e *employee) {
	other := dfosim.Hire(900)
	e.FirstName, e.LastName, e.BirthDate, e.NationalID = "Njål", "Fabelvik", other.BirthDate, other.NationalID
	e.Main[0].Unit = 10000002
}

func TestAnIDThatPointsToSomeoneElseWritesNothing(t *testing.T) {
	for name, c := range map[string]struct{ first, last, born string }{
		"another birth date": {"Ingvild", "Prøvestad", "1999-09-09"},
		"another name":       {"Njål", "Fabelvik", "1950-01-02"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			student := f.student(c.first, c.last, c.born, fnr)
			f.after(func(e *employee) { e.Reserved = true })
			Equal(t, "log", f.changes(), nil)
			Equal(t, "cases", f.cases(), []string{someoneElse})
			Contains(t, f.details(), "DFØ has Ingvild Prøvestad, born 1950-01-02", "person "+student+" is "+c.first+" "+c.last+", born "+c.born)
			Lacks(t, f.details(), fnr)

			f.after(func(e *employee) { e.NationalID = dfosim.Hire(2).NationalID })
			Equal(t, "once HR has corrected it: persons", f.persons(), 2)
			Equal(t, "cases", f.cases(), nil)
		})
	}
}

func TestTwoWhoShareAFillerAreNotOne(t *testing.T) {
	f := newFixture(t)
	first := f.after(func(e *employee) { e.NationalID = "11111111111" })
	second := dfosim.Hire(2)
	second.NationalID = "11111111111"
	f.DFO.Put(second)
	Equal(t, "the first", f.after(asIs), first)
	Equal(t, "the first, who has left", f.after(leaving, "born", "id DFO_SAP DFO"), []string{"born 1950-01-02 F", "id DFO_SAP DFO_PID 1"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-may-be-someone-else:2"})
}

func TestTheHolderOfANumberStaysThemselvesThroughLife(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.after(func(e *employee) { e.LastName = "Gift" })
	f.after(func(e *employee) { e.BirthDate = born.Add(400) })
	Equal(t, "facts", f.after(func(e *employee) { e.NationalID = dfosim.Hire(2).NationalID }, "born", "name Cached FULL", "id DFO_SAP NO"),
		[]string{"born 1951-02-06 F", "id DFO_SAP NO_BIRTHNO " + dfosim.Hire(2).NationalID, "name Cached FULL Ingvild Gift"})
	Equal(t, "cases", f.cases(), nil)
}

func TestAReusedNumberGivesOnlyAReservationOrAnEnd(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Leader = true })
	f.changes()
	f.after(becomingAnother)
	Equal(t, "log", f.changes(), nil)
	Equal(t, "cases", f.cases(), []string{reused})
	f.after(func(e *employee) { e.Reserved = true })
	Equal(t, "log", f.changes(), []string{"group_member:add"})
	Equal(t, "the end", f.after(leaving, "aff", "group", "name Cached FULL"), []string{professor + " 200 ended", reservations, "name Cached FULL Ingvild Prøvestad"})
	Equal(t, "log", f.changes(), []string{"person_aff_src:remove", "group_member:remove"})
}

func TestAReusedNumberMovesToANewPersonOnceAnswered(t *testing.T) {
	f := newFixture(t)
	f.sync()
	old := f.Holder(1)
	f.after(becomingAnother)
	Check(t, f.answer(reused, ""))
	Equal(t, "the new person", f.after(asIs, "aff", "name Cached FULL"), []string{"aff DFO_SAP ANSATT/vitenskapelig 110100 200", "name Cached FULL Njål Fabelvik"})
	Equal(t, "the old one", f.Facts(old, "aff", "born", "id", "name Cached FULL"),
		[]string{professor + " 200 ended", "born 1950-01-02 F", "id DFO_SAP NO_BIRTHNO " + fnr, "name Cached FULL Ingvild Prøvestad"})
	Equal(t, "cases", f.cases(), nil)
}

func TestAnAnswerDoesNotLetAThirdPersonThrough(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.after(becomingAnother)
	Check(t, f.answer(reused, f.Holder(1)))
	Equal(t, "answered", f.after(asIs, "name Cached FULL"), []string{"name Cached FULL Njål Fabelvik"})
	third := func(e *employee) { e.FirstName, e.LastName, e.BirthDate = "Mei", "Tenkeli", born.Add(5) }
	Equal(t, "used again", f.after(third, "name Cached FULL"), []string{"name Cached FULL Njål Fabelvik"})
	Equal(t, "cases", f.cases(), []string{reused})
}

func TestAFormerStudentIsNotMadeTwice(t *testing.T) {
	f := newFixture(t)
	student := f.student("Ingvild", "Provestad", "1950-01-02", "42515000084")
	f.student("Njål", "Fabelvik", "1950-01-02", "42515000085")
	before := f.Facts(student)
	f.sync()
	Equal(t, "persons", f.persons(), 2)
	Equal(t, "cases", f.cases(), []string{existAlready})
	Contains(t, f.details(), "person "+student+" is Ingvild Provestad")
	Lacks(t, f.details(), "Njål")
	Fails(t, f.answer(existAlready, "1"), "is not about person 1")

	Check(t, f.answer(existAlready, student))
	Equal(t, "the write follows", f.Holder(1), student)
	Equal(t, "and lasts", f.after(asIs, "aff DFO"), []string{professor + " 200"})
	Equal(t, "cases", f.cases(), nil)

	f.withdraw()
	f.sync()
	Equal(t, "withdrawn", f.Facts(student), append([]string{professor + " 200 ended"}, before...))
	Equal(t, "cases", f.cases(), []string{existAlready})

	Check(t, f.answer(existAlready, ""))
	Equal(t, "someone else after all", f.after(asIs, "aff"), []string{professor + " 200"})
	Equal(t, "persons", f.persons(), 3)
}

func TestAColleagueWithTheSameNameAndBirthDateIsNoCandidate(t *testing.T) {
	f := newFixture(t)
	f.sync()
	namesake := dfosim.Hire(2)
	namesake.BirthDate = born
	f.DFO.Put(namesake)
	f.sync()
	Equal(t, "persons", f.persons(), 2)

	f.after(leaving)
	rehire := dfosim.Hire(3)
	rehire.BirthDate = born
	f.DFO.Put(rehire)
	f.sync()
	Equal(t, "one who has left is", f.cases(), []string{"cerebrum-may-exist-already:3"})
}

func TestADifferentPersonIsCreatedWithoutTheContestedID(t *testing.T) {
	f := newFixture(t)
	student := f.student("Njål", "Fabelvik", "1999-09-09", fnr)
	before := f.Facts(student)
	f.sync()
	Check(t, f.answer(someoneElse, ""))
	Equal(t, "the hire", f.after(asIs, "aff", "id"), []string{professor + " 200", "id DFO_SAP DFO_PID 1"})
	Equal(t, "the student", f.Facts(student), before)
	Equal(t, "HR still has an id to correct", f.cases(), []string{"cerebrum-id-taken:NO_BIRTHNO"})

	f.withdraw()
	Equal(t, "withdrawn", f.cases(), []string{withdrawn})
	Fails(t, f.answer(withdrawn, ""), "has the employee number now")
	Check(t, f.answer(withdrawn, f.Holder(1)))
	Equal(t, "answered again", f.after(asIs, "aff"), []string{professor + " 200"})
}

func TestWithdrawingGivesALeaverTheirNameBack(t *testing.T) {
	f := newFixture(t)
	f.sync()
	shown := []string{"born", "id", "name"}
	before := f.after(leaving, shown...)
	f.after(func(e *employee) { becomingAnother(e); e.Raw = nil })
	Check(t, f.answer(reused, f.Holder(1)))
	f.withdraw()
	Equal(t, "facts", f.after(asIs, shown...), before)
	Equal(t, "cases", f.cases(), []string{reused})
}

func TestANumberThatWasTakenByMistakeCanGoBack(t *testing.T) {
	f := newFixture(t)
	f.sync()
	old := f.Holder(1)
	f.after(becomingAnother)
	Check(t, f.answer(reused, ""))
	mistake := f.Holder(1)
	f.withdraw()
	Check(t, f.answer(reused, "1"))
	Check(t, f.answer(withdrawn, old))
	Equal(t, "the holder", f.Holder(1), old)
	Equal(t, "the person that was made", f.Facts(mistake, "aff"), []string{"aff DFO_SAP ANSATT/vitenskapelig 110100 200 ended"})
}

func TestACandidateIsFoundByAnyOfTheirNames(t *testing.T) {
	f := newFixture(t)
	f.AddPerson("name FS FIRST Ingvild", "name FS LAST Prøvestad", "name Cached FULL Inga Skisseberg")
	f.sync()
	Equal(t, "cases", f.cases(), []string{existAlready})
}

func TestACaseHoldsUpNoPartOfAnEnd(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Leader, e.Secondary = true, []dfosim.Job{secondary(5, 10000002)} })
	taken := dfosim.Hire(2).NationalID
	f.AddPerson("id FS NO_BIRTHNO " + taken)
	Equal(t, "facts", f.after(func(e *employee) { e.NationalID, e.Leader, e.Secondary = taken, false, nil }, "aff", "group"),
		[]string{"aff DFO_SAP ANSATT/tekadm 110100 205 ended", professor + " 200"})
	Equal(t, "but a move waits whole", f.after(at(10000003), "aff DFO_SAP ANSATT/v"), []string{professor + " 200"})
}

func TestAnEmptiedIDGoesToItsOwner(t *testing.T) {
	for _, empty := range []string{`""`, "null"} {
		t.Run(empty, func(t *testing.T) {
			f := newFixture(t)
			owner := dfosim.Hire(2)
			f.after(func(e *employee) { e.NationalID, e.Passport = owner.NationalID, "X1" })
			f.DFO.Put(owner)
			f.DFO.Change(1, func(e *employee) { e.Raw = map[string]string{"fnr": empty, "annenId": empty} })
			f.Sync()
			Check(t, f.drain())
			f.retry()
			Equal(t, "ids", f.Facts(f.Holder(1), "id"), []string{"id DFO_SAP DFO_PID 1"})
			Equal(t, "the owner's", f.Facts(f.Holder(2), "id DFO_SAP NO"), []string{"id DFO_SAP NO_BIRTHNO " + owner.NationalID})
		})
	}
}

func TestWhatDFOHasNeverToldUsStays(t *testing.T) {
	f := newFixture(t)
	inherited := []string{reservations, "id DFO_SAP NO_BIRTHNO " + fnr, "id DFO_SAP PASSNR SE-X1", "phone DFO_SAP PHONE 1 +4722999999"}
	f.AddPerson(append(inherited, "id DFO_SAP DFO_PID 1", professor+" 200")...)
	stripped := func(e *employee) {
		e.Raw = map[string]string{"fnr": "", "annenId": "", "reservasjonPublisering": "null", "telefonnummer": `"ring meg"`}
	}
	Equal(t, "facts", f.after(stripped, "group", "id DFO_SAP NO", "id DFO_SAP PASS", "phone"), inherited)
}
