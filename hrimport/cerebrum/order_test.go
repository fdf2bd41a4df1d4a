package cerebrum_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

const legacyProfessor = "aff SAP ANSATT/vitenskapelig 110000 50"

// newLegacySite has employee 1 from a legacy import, and that import's reservation group.
func newLegacySite(t *testing.T, more ...string) (f *fixture, person string) {
	t.Helper()
	f = newCutover(t)
	f.AddPerson(legacyReservations)
	person = f.fromSAP(more...)
	f.Sync()
	return f, person
}

func (f *fixture) compareWith(source string) {
	f.t.Helper()
	request := ops.CompareRequest{Legacy: ops.LegacySide{Location: ops.ConfiguredCerebrum, Source: source}}
	Must(f.service().Compare(f.t.Context(), operator, request))(f.t)
}

// plainly takes a step without any override.
func (f *fixture) plainly(step cerebrum.Step) error {
	_, err := f.request(ops.StepRequest{Step: step})
	return err
}

// confirmLegacy makes it look as if the legacy import ran some days ago.
func (f *fixture) confirmLegacy(daysAgo int) {
	f.Exec(`UPDATE person_affiliation_source SET last_date = current_date - $1::int
		WHERE source_system = code('authoritative_system', 'SAP') AND deleted_date IS NULL`, daysAgo)
}

func (f *fixture) next() string { return Must(f.service().NextStep(f.t.Context(), operator))(f.t).Text }

func (f *fixture) audited() string {
	return strings.Join(Query[string](f.t, f.Database, `SELECT detail || ': ' || why FROM audit WHERE action LIKE 'cutover%'`), "\n")
}

func TestTheFirstApplyNeedsAComparisonThatIsReadyAndFresh(t *testing.T) {
	f, _ := newLegacySite(t)
	Fails(t, f.plainly(apply("11")), "No comparison with the legacy import has covered 11")

	f.DFO.Change(1, func(e *employee) { e.LastName = "Ny" })
	f.Sync()
	f.compareWith("SAP")
	Fails(t, f.plainly(apply("11")), "is not ready for 11", "1 person has a fault")
	accept := ops.AcceptRequest{Intent: ops.Intent{Why: "Married"}, Differences: ops.Differences{People: []string{"1"}}}
	Must(f.service().AcceptDifferences(t.Context(), operator, accept))(t)

	f.SetClock(time.Now().AddDate(0, 0, 8))
	Fails(t, f.plainly(apply("11")), "over 7 days old")
	Equal(t, "written by a step that was refused", f.Holder(1), "0")
	f.SetClock(time.Now())
	result := Must(f.request(ops.StepRequest{Step: apply("11")}))(t)
	Equal(t, "what it wrote", plan.DescribeTally(result.Tally),
		"1 person matched, 1 DFO_SAP affiliation started, 1 name on display changed")

	Exec(t, f.Database, `DELETE FROM comparisons`)
	Check(t, f.plainly(apply("11")))
}

func TestANewerRunOfAPartOutweighsAnOlderReady(t *testing.T) {
	f, person := newLegacySite(t)
	f.compareWith("SAP")
	f.Add(person, legacyReservations)
	request := ops.CompareRequest{Legacy: ops.LegacySide{Location: ops.ConfiguredCerebrum}, Units: []string{"1100"}}
	Must(f.service().Compare(t.Context(), operator, request))(t)
	Fails(t, f.plainly(apply("11")), "1 would be published")
}

func TestGoingAheadAnywayTakesAReasonAndIsAudited(t *testing.T) {
	f := newCutover(t)
	f.fromSAP()
	f.Sync()
	Fails(t, f.plainly(apply("11")), "no group SAP-elektroniske-reservasjoner")
	_, err := f.request(ops.StepRequest{Step: apply("11"), Anyway: true})
	Fails(t, err, "needs a reason")
	f.take(apply("11"))
	Contains(t, f.audited(), "11; despite no comparison of 11; despite no legacy group: a test")
	Equal(t, "a legacy group is never made", f.after(func(e *employee) { e.Reserved = true }, "group"), []string{reservations})
}

func TestThePlanNamesWhatRetireWillCost(t *testing.T) {
	f, person := newLegacySite(t, "aff FS STUDENT/aktiv 120000 100", "title PERSONALTITLE nb Dekan")
	f.compareWith("SAP")
	planned := Must(f.service().PlanCutover(t.Context(), operator, nil))(t)
	Equal(t, "primary", planned.People[0].Primary.String(), "primary affiliation: SAP ANSATT/vitenskapelig@110000 → FS STUDENT/aktiv@120000")
	Equal(t, "titles", planned.People[0].LostTitles, []string{"PERSONALTITLE nb: Dekan"})
	Equal(t, "jobs to repoint", planned.SAPReaders, ops.SAPReaders)
	Fails(t, f.plainly(apply("11")), "1 person would end up with another primary affiliation: 1")

	f.config.Precedence = plan.Ranges{"ANSATT": {50, 100}, "default": {200, 300}}
	Check(t, f.plainly(apply("11")))
	f.confirmLegacy(0)
	dryRun := Must(f.service().PreviewStep(t.Context(), operator, retire(0)))(t)
	Equal(t, "titles in a dry run", dryRun.People[0].LostTitles, []string{"PERSONALTITLE nb: Dekan"})
	Equal(t, "which says that it would be refused", len(dryRun.Dangers), 1)
	Equal(t, "so far", f.Facts(person, "aff DFO", "title"), []string{professor + " 55", "title PERSONALTITLE nb Dekan"})
}

func TestRetireWaitsUntilTheLegacyImportIsQuietEverywhere(t *testing.T) {
	f, person := newLegacySite(t)
	f.AddPerson("aff SAP ANSATT/tekadm 120000 50")
	f.confirmLegacy(0)
	f.take(apply("11"))
	Contains(t, f.next(), "must run whole", "Left to enrol: 12")
	f.confirmLegacy(2)
	f.refuses(retire(0), "12 would have no import")
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "when it is stopped too early", f.cases(), []string{"cerebrum-legacy-stopped:12"})
	f.confirmLegacy(0)
	f.config.Write = cerebrum.Permit{"11", "12"}
	f.take(apply("12"))
	Contains(t, f.next(), "Stop all of the legacy import")

	f.confirmLegacy(1)
	f.Exec(`UPDATE person_affiliation_source SET last_date = '2020-01-01' WHERE person_id = $1`, person)
	f.refuses(retire(0), "would bring back what we end")
	f.confirmLegacy(2)
	Contains(t, f.next(), "retire 11, 12")
	f.take(retire(0))
	Equal(t, "retired", f.Facts(person, "aff SAP"), []string{legacyProfessor + " ended"})

	f.Exec(`UPDATE person_affiliation_source SET deleted_date = NULL, last_date = current_date WHERE person_id = $1`, person)
	Equal(t, "we do not fight an import that is started again", f.after(asIs, "aff SAP"), []string{legacyProfessor})
}

func TestRetireOpensNoCaseThatNeedsNobody(t *testing.T) {
	f, _ := newLegacySite(t)
	coming := dfosim.Hire(2)
	coming.Start = calendar.Of(time.Now()).Add(100)
	f.DFO.Put(coming)
	f.AddPerson("id SAP NO_BIRTHNO "+coming.NationalID, legacyProfessor)
	f.take(apply("11"))
	Equal(t, "leftovers", len(f.take(retire(14)).Leftovers), 2)
	Equal(t, "cases", f.cases(), nil)
	f.config.Write = cerebrum.All
	Contains(t, f.next(), "2 SAP affiliations are still live")

	f.DFO.Remove(2)
	f.Sync()
	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "once the hire is called off", f.cases(), []string{"cerebrum-leftover:110000"})
}

func TestAllEnrolsNobodyWhereALegacyImportHasPeople(t *testing.T) {
	f, _ := newLegacySite(t)
	nextDoor, elsewhere := dfosim.Hire(2), dfosim.Hire(3)
	nextDoor.Main[0].Unit, elsewhere.Main[0].Unit = 10000002, faculty12
	f.DFO.Put(nextDoor, elsewhere)
	f.config.Write = cerebrum.All
	f.sync()
	Equal(t, "who is written", []bool{f.Holder(1) != "0", f.Holder(2) != "0", f.Holder(3) != "0"}, []bool{false, false, true})
	Equal(t, "cases", f.cases(), []string{"cerebrum-awaits-apply:11"})
	f.refuses(cerebrum.Step{To: store.Retired}, "is not enrolled")

	f.DFO.Change(3, at(10000001))
	f.sync()
	Equal(t, "whoever is enrolled is written there too", f.Facts(f.Holder(3), professor), []string{professor + " 205"})
	f.take(apply("11"))
	Equal(t, "after apply", []bool{f.Holder(1) != "0", f.Holder(2) != "0", f.cases() == nil}, []bool{true, true, true})
}

func TestTheLegacyGroupIsFedUntilItIsOff(t *testing.T) {
	f := newFixture(t)
	left := f.AddPerson("name Cached FULL Sluttet Lenge", legacyReservations)
	Equal(t, "under all", f.after(func(e *employee) { e.Reserved = true }, "group"), []string{reservations, legacyReservations})
	exposed := Must(f.service().Exposed(t.Context(), operator))(t)
	Equal(t, "whom a change of group exposes", fmt.Sprint(exposed), "[{"+left+"  Sluttet Lenge has left, or is yet to start}]")

	f.config.LegacyReservationGroup = ""
	reserved := dfosim.Hire(2)
	reserved.Reserved = true
	f.DFO.Put(reserved)
	f.sync()
	Equal(t, "when it is off", f.Facts(f.Holder(2), "group"), []string{reservations})
}

func TestThoseWhoAreComingOrHaveLeftCanStillReserve(t *testing.T) {
	f, leaver := newLegacySite(t)
	coming := dfosim.Hire(2)
	coming.Start = calendar.Of(time.Now()).Add(100)
	f.DFO.Put(coming)
	person := f.AddPerson("born "+coming.BirthDate.String()+" F", "id SAP NO_BIRTHNO "+coming.NationalID, legacyProfessor)
	f.config.Write = cerebrum.All
	f.take(apply(""))
	f.after(leaving)
	before := f.Facts(person)

	reserve := func(e *employee) { e.Reserved = true }
	f.DFO.Change(2, reserve)
	f.after(reserve)
	Equal(t, "the leaver", f.Facts(leaver, "group"), []string{legacyReservations})
	Equal(t, "who is coming", f.Facts(person, "group"), []string{legacyReservations})
	Equal(t, "and gets nothing else", len(f.Facts(person)), len(before)+1)
}

func TestATrialOfTheOwnImportWaivesNoDanger(t *testing.T) {
	f, _ := newLegacySite(t)
	f.AddPerson("id DFO_SAP DFO_PID 77", professor+" 200")
	f.confirmLegacy(0)
	f.ownImportLogs(0)
	f.config.Write = cerebrum.All
	Fails(t, f.plainly(apply("")), "would overwrite each other", "No comparison")
	f.compareWith("SAP")
	Must(f.request(ops.StepRequest{Step: apply("11"), OwnImportStopped: true}))(t)
	Equal(t, "an undo is of the unit alone", f.take(undo("11")).Prefixes, []string{"11"})
}

func TestAnUnreplacedAffiliationThatWouldComeFirstIsNamed(t *testing.T) {
	f, _ := newLegacySite(t, "aff SAP ANSATT/tekadm 120000 51")
	Fails(t, f.plainly(apply("11")), "a SAP affiliation that DFØ does not give them today")
}

func TestAnUndoThatThePermitStopsSaysSo(t *testing.T) {
	f, _ := newLegacySite(t)
	f.DFO.Change(1, func(e *employee) { e.Secondary = []dfosim.Job{secondary(9001, faculty12)} })
	f.config.Write = cerebrum.Permit{"11", "12"}
	f.take(apply("11"))
	f.take(apply("12"))
	f.config.Write = cerebrum.Permit{"11"}
	f.take(undo("11"))
	Contains(t, f.next(), "unfinished for 1 person", "also be active in 12")
}

func TestUndoLocksNobodyOut(t *testing.T) {
	f, _ := newLegacySite(t)
	f.DFO.Put(dfosim.Hire(2), dfosim.Hire(3))
	f.take(apply("11"))
	result := f.take(undo("11"))
	Equal(t, "what it wrote", plan.DescribeTally(result.Tally), "1 person given back, 1 DFO_SAP affiliation ended")
	Equal(t, "cases", f.cases(), []string{"cerebrum-awaits-legacy:ANSATT"})
	Contains(t, f.next(), "We still maintain 2 people in 11")

	f.DFO.Change(2, func(e *employee) { e.Phone = "22000002" })
	f.DFO.Change(3, leaving)
	f.sync()
	Equal(t, "still maintained", f.Facts(f.Holder(2), "aff", "phone"), []string{professor + " 200", "phone DFO_SAP PHONE 1 +4722000002"})
	Equal(t, "a leaver leaves", f.Facts(f.Holder(3), "aff"), []string{ended})

	f.Add(f.Holder(2), legacyProfessor)
	f.retry()
	Equal(t, "once the legacy import has them", f.Facts(f.Holder(2), "aff"), []string{ended, legacyProfessor})
	Equal(t, "enrolled and cases", len(Must(f.Store.EnrolledIDs(t.Context()))(t))+len(f.cases()), 0)
}

func TestNoDaemonWritesPeopleBackAfterAnUndo(t *testing.T) {
	f, person := newLegacySite(t)
	f.config.Write = cerebrum.All
	f.take(apply(""))
	f.take(undo("11"))
	f.DFO.Put(dfosim.Hire(2))
	f.after(func(e *employee) { e.Phone = "22000002" })
	Equal(t, "facts", f.Facts(person, "aff", "phone"), []string{professor + " 200 ended", legacyProfessor})
	Equal(t, "a new hire", f.Holder(2), "0")
}

func TestAnInterruptedUndoShowsAndFinishes(t *testing.T) {
	f, person := newLegacySite(t)
	f.take(apply("11"))
	other := Must(Connect(t, f.URL).BeginTx(t.Context(), nil))(t)
	Must(other.ExecContext(t.Context(), `SELECT pg_advisory_xact_lock($1)`, 0xdf0_1001))(t)

	ctx, interrupt := context.WithCancel(t.Context())
	service := f.service()
	failed := make(chan error)
	go func() {
		_, err := service.ApplyStep(ctx, operator, ops.StepRequest{Step: undo("11")})
		failed <- err
	}()
	Eventually(t, "the unit is undone", func() bool { return Must(f.Store.CutoverUnits(t.Context()))(t)[0].State == store.Undone })
	interrupt()
	Equal(t, "it fails", <-failed != nil, true)
	Check(t, other.Rollback())

	Contains(t, f.next(), "The undo of 11 is unfinished for 1 person")
	f.writeAll()
	Equal(t, "after the daemon's next round", f.Facts(person, "aff DFO"), []string{professor + " 200 ended"})
}

// TestNoOrderOfStepsLocksOutOrPublishes takes steps at random beside a legacy import that may be stopped.
func TestNoOrderOfStepsLocksOutOrPublishes(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, _ := newLegacySite(t)
			f.config.Write = cerebrum.All
			site := &legacySite{fixture: f, random: rand.New(rand.NewPCG(seed, 0)), last: 1, hasAccess: map[intermediate.ID]bool{}}
			events := []func(){site.hire, site.hire, site.move, site.night, site.daysPass, site.step, site.step, site.step}
			for i := 0; i < 40 && !t.Failed(); i++ {
				events[site.random.IntN(len(events))]()
				f.Sync()
				f.retry()
				site.check(i)
			}
		})
	}
}

type legacySite struct {
	*fixture
	random    *rand.Rand
	last      intermediate.ID
	hasAccess map[intermediate.ID]bool
}

var legacyUnits = map[int]string{10000001: "110000", faculty12: "120000"}

func (s *legacySite) anyUnit() int { return []int{10000001, faculty12}[s.random.IntN(2)] }

func (s *legacySite) hire() {
	s.last++
	e := dfosim.Hire(s.last)
	e.Main[0].Unit, e.Reserved = s.anyUnit(), s.random.IntN(2) == 0
	s.DFO.Put(e)
}

func (s *legacySite) move() {
	s.DFO.Change(1+intermediate.ID(s.random.IntN(int(s.last))), at(s.anyUnit()))
}

func (s *legacySite) daysPass() { s.confirmLegacy(5) }

func (s *legacySite) personOf(e employee) string {
	return s.Lines(`SELECT coalesce(min(entity_id), 0) FROM entity_external_id WHERE external_id = $1`, e.NationalID)[0]
}

// night is a run of the legacy import, for everyone.
func (s *legacySite) night() {
	for id := range s.last {
		e, _ := s.DFO.Get(id + 1)
		person := s.personOf(e)
		if person == "0" {
			person = s.AddPerson("born "+e.BirthDate.String()+" F", "id SAP NO_BIRTHNO "+e.NationalID, "name SAP FIRST Ingvild", "name SAP LAST Prøvestad")
		}
		s.Exec(`DELETE FROM person_affiliation_source WHERE person_id = $1 AND source_system = code('authoritative_system', 'SAP')`, person)
		s.Add(person, "aff SAP ANSATT/vitenskapelig "+legacyUnits[e.Main[0].Unit]+" 50")
		if e.Reserved && len(s.Facts(person, legacyReservations)) == 0 {
			s.Add(person, legacyReservations)
		}
	}
	s.confirmLegacy(0)
}

func (s *legacySite) step() {
	to := []store.CutoverState{store.Enrolled, store.Enrolled, store.Retired, store.Undone}[s.random.IntN(4)]
	_, err := s.try(cerebrum.Step{To: to, Prefixes: []string{[]string{"", "11", "12"}[s.random.IntN(3)]}})
	if refusal, ok := errors.AsType[*hrimport.Error](err); !ok || refusal.Code != hrimport.Conflict {
		Check(s.t, err)
	}
}

func (s *legacySite) check(step int) {
	for id := range s.last {
		e, _ := s.DFO.Get(id + 1)
		facts := s.Facts(s.personOf(e))
		isLive := func(fact string) bool { return strings.HasPrefix(fact, "aff ") && !strings.HasSuffix(fact, "ended") }
		hasAccess := slices.ContainsFunc(facts, isLive)
		who := fmt.Sprintf("step %d: employee %s, with %v,", step, e.ID, facts)
		Equal(s.t, who+" is locked out", s.hasAccess[e.ID] && !hasAccess, false)
		Equal(s.t, who+" is published", hasAccess && e.Reserved && !slices.Contains(facts, legacyReservations), false)
		s.hasAccess[e.ID] = hasAccess
	}
}
