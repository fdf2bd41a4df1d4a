package importer_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregsim"
)

func ending(day calendar.Date) func(*dfosim.Employee) {
	return func(e *dfosim.Employee) { e.End = day }
}

func returned(m message.Message) message.Message {
	m.Delayed = true
	return m
}

// fire does what the daemon does twice a second, and returns how many employees are then due.
func (s *site) fire(at time.Time) int {
	s.SetClock(at)
	Check(s.t, s.Importer.FireOverdue(s.t.Context()))
	return len(Query[int](s.t, s.Database, `SELECT 1 FROM work WHERE kind = 'dfo:ansatte'`))
}

func TestALeaverIsWokenAtMidnight(t *testing.T) {
	s := newSite(t, 1)
	s.DFO.Change(1, ending(today.Add(2)))
	s.start()
	s.imported(1)
	s.imported(1)
	_, err := s.Importer.SendOutbox(t.Context(), 9, func([]message.Message) error { return errors.New("no confirm") })
	Fails(t, err, "no confirm")
	published := s.outbox()
	Equal(t, "published once, for the first midnight of summer time", len(published), 1)
	Equal(t, "body", string(published[0].Body), `{"id": "1", "uri": "dfo:ansatte", "nbf": 1806271200}`)

	requests := s.DFO.Requests.Load()
	s.send(published[0])
	s.settle()
	Equal(t, "its own copy imports nothing", s.DFO.Requests.Load(), requests)
	Equal(t, "and publishes nothing", s.outbox(), nil)
	Equal(t, "journal", s.journal(), []string{"done", "done", "waiting"})

	s.SetClock(today.Add(3).Midnight())
	s.send(returned(published[0]))
	s.settle()
	Equal(t, "active", s.Record(1).Active, false)
	Equal(t, "wake-ups", s.wakeUps(), nil)
	Equal(t, "journal", s.journal(), []string{"done", "done", "done", "done"})
}

func TestADueTimeThatDoesNotComeBackIsMadeDueAfterTwentySeconds(t *testing.T) {
	s := newSite(t, 1)
	due := noon.Add(time.Hour)
	s.send(event(1, fmt.Sprint(`, "nbf": `, due.Unix())))
	Equal(t, "before nbf", s.fire(due.Add(-time.Minute)), 0)
	Equal(t, "at nbf", s.fire(due), 0)
	Equal(t, "20 s later", s.fire(due.Add(20*time.Second)), 1)
	Equal(t, "journal", s.journal(), []string{"pending"})
}

func TestAnEarlyReturnIsDueAtItsNBF(t *testing.T) {
	s := newSite(t, 1)
	due := noon.Add(time.Hour)
	m := event(1, fmt.Sprint(`, "nbf": `, due.Unix()))
	s.send(m)
	s.send(returned(m))
	Equal(t, "before nbf", s.fire(due.Add(-time.Minute)), 0)
	Equal(t, "at nbf", s.fire(due), 1)
}

func TestADueTimeOutlivesAFetchThatBeganBeforeIt(t *testing.T) {
	s := newSite(t, 1)
	due := noon.Add(time.Hour)
	s.send(event(1, fmt.Sprint(`, "nbf": `, due.Unix())))
	gate := s.gate()
	var fetch sync.WaitGroup
	fetch.Go(func() { s.Fetch(1) })
	<-gate.arrived
	s.SetClock(due.Add(time.Second))
	gate.open()
	fetch.Wait()
	Equal(t, "wake-ups", len(s.wakeUps()), 1)
	s.Fetch(1)
	Equal(t, "after a later fetch", s.wakeUps(), nil)
}

func TestGyldigEtterIsImportedNowAndPlannedTwice(t *testing.T) {
	s := newSite(t, 1)
	s.start()
	s.send(event(1, `, "gyldigEtter": "2027-05-01"`), event(1, `, "gyldigEtter": 20270501`))
	s.settle()
	Equal(t, "active", s.Record(1).Active, true)
	Equal(t, "wake-ups", s.wakeUps(), []string{"2027-04-25 00:00:00", "2027-05-01 00:00:00"})
	Equal(t, "published", len(s.outbox()), 2)
}

func TestAnEndDateThatMovesWhileTheDaemonIsDownAtMidnight(t *testing.T) {
	s := newSite(t, 4)
	for _, employee := range span(1, 4) {
		s.DFO.Change(employee, ending(today.Add(5)))
	}
	s.Sync()
	// No message says so: the stale wake-ups must find it out.
	s.DFO.Change(2, ending(today.Add(50)))
	s.DFO.Change(3, ending(0))
	s.DFO.Change(4, ending(today))
	s.SetClock(noon.AddDate(0, 0, 9))
	s.start()
	s.settle()
	Equal(t, "active", []bool{s.Record(1).Active, s.Record(2).Active, s.Record(3).Active, s.Record(4).Active}, []bool{false, true, true, false})
	Equal(t, "wake-ups", s.wakeUps(), []string{"2027-05-16 00:00:00"})
}

func TestAWakeUpThatFailsForADayAdvancesTheRecord(t *testing.T) {
	s := newSite(t, 1)
	s.DFO.Change(1, ending(today))
	s.Sync()
	s.DFO.SetFault(dfotest.Answer(500, ""))
	s.fire(noon.AddDate(0, 0, 5))
	s.SetClock(noon.AddDate(0, 0, 5).Add(23 * time.Hour))
	Check(t, s.Importer.AdvanceOverdue(t.Context(), true))
	Equal(t, "active after 23 hours of an outage", s.Record(1).Active, true)

	s.SetClock(noon.AddDate(0, 0, 5).Add(25 * time.Hour))
	Check(t, s.Importer.AdvanceOverdue(t.Context(), false))
	Equal(t, "active before any fetch has failed", s.Record(1).Active, true)
	s.start()
	Eventually(t, "the leaver is out", func() bool { return !s.Record(1).Active })
	Equal(t, "the fetch is still owed", s.Status().Pending > 0, true)
	Equal(t, "held", s.Status().Held, 0)
}

func TestNothingIsImportedBeforeOrgregHasAnswered(t *testing.T) {
	s := newSite(t, 1)
	s.Orgreg.Down.Store(true)
	s.start()
	s.announce(1)
	Eventually(t, "readiness names Orgreg", func() bool { return strings.Contains(s.readiness(), "orgreg: Orgreg: answered 503") })
	Contains(t, s.readiness(), "importer: no list of units")
	Equal(t, "people", s.Status().People, 0)
	s.Orgreg.Down.Store(false)
	s.SetClock(noon.Add(time.Minute))
	s.settle()
	Equal(t, "active", s.Record(1).Active, true)
}

func TestTheLastGoodReplicaKeepsServing(t *testing.T) {
	s := newSite(t, 3)
	s.start()
	s.settle()
	for employee, units := range [][]orgregsim.Unit{nil, orgregsim.Units()[7:]} {
		s.Orgreg.Set(units)
		s.send(body(`{"uri": "dfo:organisasjoner", "id": 1}`))
		s.settle()
		s.imported(id(employee + 1))
		Equal(t, "cases", s.cases(), []string{"orgreg-refused:list ×1"})
	}
	s.Orgreg.Down.Store(true)
	s.send(body(`{"uri": "dfo:organisasjoner"}`))
	s.imported(3)
	Equal(t, "active", s.Status().Active, 3)
	Contains(t, s.Status().OrgregError, "503")

	s.Orgreg.Down.Store(false)
	Must(s.Importer.Sync(t.Context(), importer.SyncRequest{AcceptOrgreg: true}))(t)
	s.settle()
	Equal(t, "once accepted", s.cases(), []string{"unknown-unit:10000001 ×3"})
	Equal(t, "still active", s.Status().Active, 3)
}

func TestPeopleFollowTheirUnit(t *testing.T) {
	s := newSite(t, 4)
	for _, employee := range span(2, 4) {
		s.DFO.Change(employee, func(e *dfosim.Employee) { e.Main[0].Unit = 10000077 })
	}
	s.start()
	s.imported(1, 2)
	Eventually(t, "the unknown unit is sought", func() bool { return s.Orgreg.Requests.Load() == 2 })
	s.imported(3)
	s.imported(4)
	Check(t, s.Importer.SeekUnits(t.Context()))
	s.settle()
	Equal(t, "at most once a minute", s.Orgreg.Requests.Load(), 2)
	Equal(t, "cases", s.cases(), []string{"unknown-unit:10000077 ×3"})

	units := append(orgregsim.Units(), orgregsim.Unit{ID: 77, DFOID: 10000077, Stedkode: "170000", ValidTo: today.String()},
		orgregsim.Unit{ID: 78, DFOID: 10000077, Stedkode: "180000", ValidFrom: today.Add(1).String()})
	units[0].Stedkode = "190000"
	s.Orgreg.Set(units)
	s.SetClock(noon.Add(10 * time.Minute))
	s.until("they are active", func(status store.Status) bool { return status.Active == 4 && status.Pending == 0 })
	Equal(t, "a changed stedkode", s.Record(1).Affiliations[0].Stedkode, "190000")
	Equal(t, "cases", s.cases(), nil)

	s.Orgreg.Down.Store(true)
	requests := s.Orgreg.Requests.Load()
	s.SetClock(noon.AddDate(0, 0, 1))
	Eventually(t, "the unit that is valid now wins, with Orgreg down", func() bool { return s.Record(2).Affiliations[0].Stedkode == "180000" })
	Eventually(t, "the daily refresh is tried", func() bool { return s.Orgreg.Requests.Load() > requests })
}
