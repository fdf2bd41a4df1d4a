package importer_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func rename(name string) func(*dfosim.Employee) {
	return func(e *dfosim.Employee) { e.LastName = name }
}

func TestEveryMessageIsJournaledAsItCame(t *testing.T) {
	s := newSite(t, 1)
	hostile := message.Message{Exchange: "in", RoutingKey: "a\x00\xff'", Body: []byte("\x00\xff\"\\{,}")}
	huge := message.Message{Body: bytes.Repeat([]byte("x"), message.MaxSize+1)}
	s.send(hostile, message.Message{}, huge, body(`{"uri": "dfo:other\u0000"}`), body(`{"uri": "dfo:other"}`), event(1, `, "x": "\ud800", "y": 1e999999`))
	Equal(t, "before the daemon runs", s.journal(), []string{"parked", "parked", "parked", "parked", "ignored", "pending"})
	s.start()
	s.settle()
	Equal(t, "afterwards", s.journal()[5], "done")
	Equal(t, "active", s.Record(1).Active, true)

	parked := Must(s.Store.Journal(t.Context(), store.JournalFilter{State: hrimport.Parked, Limit: 9}))(t)
	Equal(t, "bytes", parked[3].Body, hostile.Body)
	Equal(t, "exchange and key", parked[3].Exchange+" "+parked[3].RoutingKey, "in a\ufffd\ufffd'")
	Equal(t, "size of the huge one", len(parked[1].Body), len(huge.Body))
	Contains(t, parked[1].Error, "limit is 1 MiB")
}

func TestWaitingMessagesBecomeOneFetch(t *testing.T) {
	s := newSite(t, 1)
	s.send(body(`{"id": 1, "uri": "dfo:ansatte"}`))
	s.announce(slices.Repeat([]id{1}, 50)...)
	s.start()
	s.settle()
	Equal(t, "requests: two days and one position", s.DFO.Requests.Load(), 3)
}

func TestAMessageDuringAFetchCausesAnother(t *testing.T) {
	s := newSite(t, 1)
	gate := s.gate()
	s.start()
	s.announce(1)
	<-gate.arrived
	s.DFO.Change(1, rename("Ny"))
	s.announce(1)
	gate.open()
	s.settle()
	Equal(t, "name", s.Record(1).LastName, "Ny")
	versions := Must(s.Store.Versions(t.Context(), store.VersionFilter{ID: 1, Limit: 9}))(t)
	Equal(t, "versions", len(versions), 2)
	Contains(t, versions[0].Cause+string(versions[0].Record), "message ", `"last_name":"Ny"`)
}

func TestAnOlderFetchNeverOverwritesANewerOne(t *testing.T) {
	for name, c := range map[string]struct {
		stored       bool
		older, newer func(*site)
		want         string
	}{
		"that changed":          {false, func(*site) {}, func(s *site) { s.DFO.Change(1, rename("Ny")) }, "Ny"},
		"that found no change":  {true, func(s *site) { s.DFO.Change(1, rename("Feil")) }, func(s *site) { s.DFO.Change(1, rename("Prøvestad")) }, "Prøvestad"},
		"that found no one yet": {false, func(*site) {}, func(s *site) { s.DFO.Remove(1) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 1)
			if c.stored {
				s.Sync()
			}
			c.older(s)
			gate := s.gate()
			var older sync.WaitGroup
			older.Go(func() { Equal(t, "the older one", s.Fetch(1), "1 superseded") })
			<-gate.arrived
			s.DFO.SetFault(nil)
			c.newer(s)
			s.Fetch(1)
			gate.open()
			older.Wait()
			Equal(t, "name", s.Record(1).LastName, c.want)
		})
	}
}

func TestAPositionEventReachesHoldersAndThoseStoredOnIt(t *testing.T) {
	s := newSite(t, 3)
	s.start()
	s.imported(1, 3)
	s.DFO.Change(2, func(e *dfosim.Employee) { e.Main[0].Position = 30000001 })
	s.DFO.Change(1, func(e *dfosim.Employee) { e.Main[0].Position = 5 })
	s.DFO.Change(3, rename("Uanmeldt"))
	s.send(body(`{"id": 30000001, "uri": "dfo:stillinger"}`), body(`{"id": 777, "uri": "dfo:stillinger"}`))
	s.settle()
	Equal(t, "the new holder", s.Record(2).MainPosition, 30000001)
	Equal(t, "the former holder", s.Record(1).MainPosition, 5)
	Equal(t, "a bystander", s.Record(3).LastName, "Prøvestad")
	Equal(t, "journal, with a vacant position", s.journal(), []string{"done", "done", "done", "done"})
}

func TestMessagesGoBeforeWakeUps(t *testing.T) {
	s := newSite(t, 0)
	var backlog []message.Message
	for _, employee := range span(1, 1000) {
		wakeUp := event(employee, `, "nbf": 1`)
		wakeUp.Delayed = true
		backlog = append(backlog, wakeUp)
	}
	s.Fetch()
	s.send(backlog...)
	s.announce(5000)
	var before int64
	s.DFO.SetFault(func(_ http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 5000 && r.Day == today {
			before = s.DFO.Requests.Load()
		}
		return false
	})
	s.start()
	s.settle()
	s.DFO.SetFault(nil)
	Equal(t, "it was among the first", before > 0 && before < 1000, true)
}

func TestADeadCopysWorkIsTakenOver(t *testing.T) {
	s := newSite(t, 1)
	s.announce(1)
	Equal(t, "claimed by a copy that dies", len(Must(s.Store.Claim(t.Context(), store.Messages, 9))(t)), 1)
	Equal(t, "claimed twice", len(Must(s.Store.Claim(t.Context(), store.Messages, 9))(t)), 0)
	s.SetClock(noon.Add(19 * time.Second))
	Equal(t, "claimed within 20 s", len(Must(s.Store.Claim(t.Context(), store.Messages, 9))(t)), 1)
}

func TestAShutdownGivesBackWhatItHasNotBegun(t *testing.T) {
	s := newSite(t, 300)
	s.DFO.SetFault(dfotest.Latency(200 * time.Millisecond))
	stop := s.start()
	s.announce(span(1, 300)...)
	s.until("some are stored", func(status store.Status) bool { return status.People > 0 })
	stop()
	status := s.Status()
	Equal(t, "stored and claimable", status.People+len(Must(s.Store.Claim(t.Context(), store.Messages, 300))(t)), 300)
	Equal(t, "failing", status.Failing, 0)
}

func (s *site) retryDelay() (attempts int, delay time.Duration) {
	work := s.work()
	return work.Attempts, work.DueAt.Sub(s.Status().Now)
}

func TestAFailingEmployeeIsNeverAbandonedAndDelaysNobody(t *testing.T) {
	s := newSite(t, 200)
	s.DFO.SetFault(dfotest.Answer(500, "", 1))
	s.start()
	s.announce(span(1, 200)...)
	s.until("the others are stored", func(status store.Status) bool { return status.People == 199 && status.Failing == 1 })

	Exec(t, s.Database, `UPDATE work SET attempts = 99, due_at = now(), failing_since = now() - interval '25 hours'`)
	Eventually(t, "the hundredth attempt", func() bool { attempts, _ := s.retryDelay(); return attempts == 100 })
	_, delay := s.retryDelay()
	Equal(t, "delay", delay.Round(10*time.Minute), time.Hour)
	Eventually(t, "a case opens", func() bool { return slices.Equal(s.cases(), []string{"failing:dfo:ansatte ×1"}) })
	Equal(t, "messages with the error", len(Must(s.Store.Journal(t.Context(), store.JournalFilter{Error: "ANSWERED 500", Limit: 9}))(t)), 1)

	s.DFO.SetFault(nil)
	s.imported(1)
	Equal(t, "a new message retries at once", s.Record(1).Active, true)
	Eventually(t, "the case closes", func() bool { return s.cases() == nil })
}

func TestRetryAfterSetsTheDelay(t *testing.T) {
	s := newSite(t, 1)
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		w.Header().Set("Retry-After", "1800")
		return dfotest.Answer(500, "", 30000001)(w, r)
	})
	s.start()
	s.announce(1)
	s.until("it fails", func(status store.Status) bool { return status.Failing == 1 })
	_, delay := s.retryDelay()
	Equal(t, "delay", delay.Round(10*time.Minute), 30*time.Minute)
}

func TestAnOutagePausesTheImportAndChangesNothing(t *testing.T) {
	for name, fault := range map[string]dfotest.Fault{
		"401": dfotest.Answer(401, ""), "a login page": dfotest.Answer(200, "<html>"), "a wrong path": dfotest.Answer(404, "{}"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 200)
			s.start()
			s.imported(1)
			s.DFO.SetFault(fault)
			s.announce(span(1, 200)...)
			Eventually(t, "it pauses", func() bool { return strings.HasPrefix(s.readiness(), "not ready\ndfo: paused") })
			Eventually(t, "it has probed", func() bool {
				return len(Query[int](t, s.Database, `SELECT 1 FROM work WHERE lease IS NOT NULL`)) == 0
			})
			Equal(t, "few have used an attempt", Query[int](t, s.Database, `SELECT sum(attempts) FROM work`)[0] < 30, true)
			Equal(t, "still active", s.Record(1).Active, true)

			s.DFO.SetFault(nil)
			s.settle()
			Equal(t, "people", s.Status().Active, 200)
			Equal(t, "readiness", s.readiness(), "ready\n")
		})
	}
}

func TestTenBrokenEmployeesAreNoOutage(t *testing.T) {
	s := newSite(t, 40)
	s.DFO.SetFault(dfotest.Answer(500, "", span(1, 30)...))
	s.start()
	s.announce(span(1, 30)...)
	Eventually(t, "it pauses", func() bool { return strings.Contains(s.readiness(), "paused") })
	s.announce(span(31, 40)...)
	s.until("the others are stored", func(status store.Status) bool { return status.People == 10 })
}

func TestARecordThatTheDatabaseRefusesFailsAlone(t *testing.T) {
	s := newSite(t, 20)
	Exec(t, s.Database, `ALTER TABLE people ADD CHECK (id <> 7)`)
	s.start()
	s.announce(span(1, 20)...)
	s.until("the others are stored", func(status store.Status) bool { return status.People == 19 && status.Failing == 1 })
	Lacks(t, s.work().LastError, dfosim.Hire(7).NationalID)
}

func TestAnyOrderAndDuplicationEndsInDFOsPresentState(t *testing.T) {
	s := newSite(t, 6)
	s.start()
	s.startCopy()
	s.imported(span(1, 6)...)
	rapid.Check(t, func(r *rapid.T) {
		var inFlight []id
		for range rapid.IntRange(1, 25).Draw(r, "changes") {
			e := dfosim.Hire(id(rapid.IntRange(1, 6).Draw(r, "employee")))
			e.LastName, e.End = rapid.StringMatching("[A-C]").Draw(r, "name"), today.Add(rapid.IntRange(-40, 40).Draw(r, "end"))
			s.DFO.Put(e)
			inFlight = rapid.Permutation(append(inFlight, slices.Repeat([]id{e.ID}, rapid.IntRange(1, 3).Draw(r, "copies"))...)).Draw(r, "order")
			arriving := rapid.IntRange(0, len(inFlight)).Draw(r, "arriving")
			s.announce(inFlight[:arriving]...)
			inFlight = inFlight[arriving:]
		}
		s.imported(inFlight...)
		for _, employee := range span(1, 6) {
			e, _ := s.DFO.Get(employee)
			record := s.Record(employee)
			Equal(r, "active", record.Active, today.Within(0, e.End))
			if e.IsVisibleOn(today) {
				Equal(r, "name", record.LastName, e.LastName)
				Equal(r, "end", record.Affiliations[0].End, e.End)
			}
		}
	})
}

func TestWorkOfAnUnknownKindIsNotFetchedAsAnEmployee(t *testing.T) {
	s := newSite(t, 1)
	Check(t, s.Store.AddWork(t.Context(), store.Request{Subject: dfo.Subject{Kind: "dfo:permisjoner", ID: 1}}))
	s.start()
	s.until("it fails", func(status store.Status) bool { return status.Failing == 1 })
	Contains(t, s.work().LastError, "cannot fetch a dfo:permisjoner")
	Equal(t, "requests", s.DFO.Requests.Load(), 0)
}

func TestADamagedRecordIsReplacedByTheNextFetch(t *testing.T) {
	s := newSite(t, 2)
	s.Sync()
	Exec(t, s.Database, `UPDATE people SET record = '{'`)
	s.DFO.Remove(2)
	s.Importer.BrakeLimit = 0
	Equal(t, "outcomes, with the loss seen against the last version", s.Fetch(1, 2), "1 changed, 1 held")
	Equal(t, "name", s.Record(1).LastName, "Prøvestad")
}

func TestAMessageTakesOverItsEmployeeFromAWakeUp(t *testing.T) {
	s := newSite(t, 1)
	claim := func(lane store.Lane) int { return len(Must(s.Store.Claim(t.Context(), lane, 9))(t)) }
	s.send(returned(event(1, `, "nbf": 1`)))
	Equal(t, "claimed as a wake-up", claim(store.WakeUps), 1)
	s.announce(1)
	Equal(t, "claimed as a message", claim(store.Messages), 1)
	s.announce(1)
	Equal(t, "claimed again", claim(store.Messages), 0)
}

func TestALeaseEndsWithItsFetch(t *testing.T) {
	s := newSite(t, 0)
	s.Sync()
	s.announce(1)
	jobs := Must(s.Store.Claim(t.Context(), store.Messages, 9))(t)
	s.announce(1)
	Must(s.Importer.CommitRemoval(t.Context(), jobs[0].Ticket))(t)
	Check(t, s.Store.Renew(t.Context(), jobs))
	Equal(t, "claimed again", len(Must(s.Store.Claim(t.Context(), store.Messages, 9))(t)), 1)
}

func TestRetriesThatHangLeaveRoomForOthers(t *testing.T) {
	s := newSite(t, 50)
	s.Sync()
	s.announce(span(1, 40)...)
	Exec(t, s.Database, `UPDATE work SET urgent = false, attempts = 3`)
	var hanging atomic.Int64
	s.DFO.SetFault(func(_ http.ResponseWriter, r dfotest.Request) bool {
		if r.ID <= 40 {
			hanging.Add(1)
			<-t.Context().Done()
		}
		return false
	})
	s.start()
	Eventually(t, "they hang", func() bool { return hanging.Load() >= 4 })
	s.DFO.Change(50, rename("Ny"))
	s.announce(50)
	Eventually(t, "another is stored", func() bool { return s.Record(50).LastName == "Ny" })
	Equal(t, "requests that hang", hanging.Load(), 4)
}
