package worker_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	. "dfoimport/internal/testenv"
)

func TestSyncFindsWhatTheEventsMissed(t *testing.T) {
	s := newSite(t, 100)
	Equal(t, "the first", s.sync(), "100 created")
	Equal(t, "requests", s.dfo.Requests.Load(), 4)
	s.dfo.Change(1, rename("Ny"))
	s.dfo.Remove(2)
	s.dfo.Put(dfosim.Hire(101))

	dry := quietly
	dry.DryRun = true
	Equal(t, "a dry run", Must(s.Sync(t.Context(), dry, false))(t).String(), "1 created, 2 changed, 98 unchanged")
	Equal(t, "the second", s.sync(), "1 created, 2 changed, 98 unchanged")
	Equal(t, "the third", s.sync(), "100 unchanged")
}

func TestAbsenceFromAListingRemovesNobody(t *testing.T) {
	for name, empty := range map[string]func(dfotest.Request) bool{
		"all":       func(dfotest.Request) bool { return true },
		"positions": func(r dfotest.Request) bool { return r.Resource == "stillinger" },
		"the later": func(r dfotest.Request) bool { return r.Day != today },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 30)
			s.dfo.Change(1, func(e *dfosim.Employee) {
				e.Main = append(e.Main, dfosim.Job{Position: 5, Code: dfosim.Adviser, Unit: 10000002, Start: today.Add(2)})
			})
			s.sync()
			s.dfo.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
				return empty(r) && dfotest.Answer(200, `{"ansatt": [], "stilling": []}`, 0)(w, r)
			})
			Equal(t, "sync", s.sync(), "30 unchanged")
		})
	}
}

func TestAFailedLookUpChangesNothingAndIsLeftToTheDaemon(t *testing.T) {
	s := newSite(t, 3)
	s.sync()
	s.dfo.Remove(1)
	s.dfo.SetFault(dfotest.Answer(500, "", 1))
	Equal(t, "sync", s.sync(), "2 unchanged, 1 failed")
	Equal(t, "active", s.status().Active, 3)
	Equal(t, "pending", s.status().Pending, 1)
}

func TestAnInterruptedSyncCanBeRunAgain(t *testing.T) {
	s := newSite(t, 2000)
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := s.Sync(ctx, worker.Run{Report: func(store.Result) { interrupt() }}, false)
	Equal(t, "interrupted", err != nil && s.status().People < 2000, true)
	s.sync()
	Equal(t, "people", s.status().People, 2000)
	Equal(t, "versions", Query[int](t, s.database, `SELECT count(*) FROM versions`), []int{2000})
}

func TestTheNightlySyncRunsOnceAcrossCopies(t *testing.T) {
	s := newSite(t, 5)
	var listings atomic.Int64
	s.dfo.SetFault(func(_ http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 0 {
			listings.Add(1)
		}
		return false
	})
	s.schedule.NightlySync = worker.At(3, 30)
	s.start()
	s.startCopy()
	s.settle()
	Equal(t, "people after a start", s.status().People, 0)
	s.setClock(today.Add(1).Midnight().Add(4 * time.Hour))
	s.until("it has run", func(status store.Status) bool { return status.LastSync != nil })
	Equal(t, "people", s.status().People, 5)
	s.setClock(today.Add(1).Midnight().Add(5 * time.Hour))
	Equal(t, "claimed again", Must(s.Store.ClaimSync(t.Context(), today.Add(1).Midnight().Add(210*time.Minute)))(t), false)
	Equal(t, "listings", listings.Load(), 4)
}

func TestRemapUsesTheStoredSource(t *testing.T) {
	s := newSite(t, 60)
	s.dfo.Change(1, func(e *dfosim.Employee) { e.Start = today.Add(10) })
	s.sync()
	requests := s.dfo.Requests.Load()
	Equal(t, "with the same profile", Must(s.Remap(t.Context(), quietly))(t).String(), "60 unchanged")

	profile := Must(dfotest.Profile("college"))(t)
	profile.Institution = "university"
	summary := Must(s.copyWith(profile).Remap(t.Context(), quietly))(t)
	Equal(t, "with a longer grace", s.record(1).Active, true)
	Equal(t, "people who lack the new extra field", summary.NeedSync, 60)
	Equal(t, "requests", s.dfo.Requests.Load(), requests)
}

func TestTheBrakeCountsAcrossCopiesAndRestarts(t *testing.T) {
	s := newSite(t, 300)
	s.sync()
	stop := s.start()
	s.startCopy()
	s.dfo.Remove(span(1, 200)...)
	s.imported(span(1, 200)...)
	heldAndActive := func() string { status := s.status(); return fmt.Sprint(status.Held, status.Active) }
	Equal(t, "200 removals", heldAndActive(), "150 250")

	stop()
	s.Worker = s.copyWith(s.Store.Profile())
	s.dfo.Remove(201)
	s.imported(201)
	Equal(t, "one more after a restart", heldAndActive(), "151 250")

	s.setClock(noon.Add(25 * time.Hour))
	s.imported(span(1, 201)...)
	s.sync()
	Must(s.Remap(t.Context(), quietly))(t)
	Equal(t, "holds last through a day, messages, a sync and a remap", heldAndActive(), "151 250")

	s.dfo.Put(dfosim.Hire(201))
	s.imported(201)
	Equal(t, "DFØ is corrected", heldAndActive(), "150 250")

	holds := Must(s.Store.Holds(t.Context(), 0))(t)
	var held []id
	for _, hold := range holds {
		held = append(held, hold.ID)
	}
	s.dfo.Put(dfosim.Hire(held[0]))
	Must(s.Import(t.Context(), quietly, held, true))(t)
	Equal(t, "a release fetches afresh", heldAndActive(), "0 101")
	Equal(t, "and is not counted", Must(s.Store.LossesLeft(t.Context()))(t), 50)
}

func TestKnownEndDatesTripNothing(t *testing.T) {
	s := newSite(t, 500)
	for _, employee := range span(1, 500) {
		s.dfo.Change(employee, ending(today))
	}
	s.sync()
	s.setClock(today.Add(1).Midnight().Add(time.Minute))
	s.start()
	s.settle()
	Equal(t, "active", s.status().Active, 0)
	Equal(t, "losses left", Must(s.Store.LossesLeft(t.Context()))(t), 50)
}

func TestSyncHoldsAllOfItsLossesOrNone(t *testing.T) {
	s := newSite(t, 100)
	s.sync()
	s.dfo.Remove(span(1, 30)...)
	Equal(t, "30 of 50", s.sync(), "30 changed, 70 unchanged")
	s.dfo.Remove(span(31, 41)...)
	for _, employee := range span(42, 51) {
		s.dfo.Change(employee, ending(today.Add(3)))
	}
	Equal(t, "21 of the 20 left", s.sync(), "49 unchanged, 21 held")
	Equal(t, "losses left", Must(s.Store.LossesLeft(t.Context()))(t), 20)
}

func TestASharedNationalIDIsACaseWhileBothAreCurrent(t *testing.T) {
	s := newSite(t, 3)
	s.dfo.Change(2, func(e *dfosim.Employee) { e.NationalID = dfosim.Hire(1).NationalID })
	s.sync()
	Equal(t, "cases", s.cases(), []string{"shared-national-id:1 ×2"})
	s.dfo.Change(1, ending(today.Add(-1)))
	s.sync()
	Equal(t, "after one has ended", s.cases(), nil)
}

func TestRetentionSparesWhatIsParkedPendingOrPlanned(t *testing.T) {
	s := newSite(t, 4)
	s.announce(1)
	s.sync()
	s.dfo.Change(1, rename("Ny"))
	s.dfo.Remove(2, 3)
	s.sync()
	s.send(body("unreadable"), body(`{"uri": "other"}`), event(3, `, "nbf": 4000000000`), event(4, ""))
	keep := s.schedule.Retention
	Equal(t, "pruned at once", Must(s.Store.Prune(t.Context(), keep))(t), 0)

	s.setClock(noon.AddDate(0, 0, 401))
	Must(s.Store.Prune(t.Context(), keep))(t)
	Equal(t, "journal", s.journal(), []string{"parked", "waiting", "pending"})
	Equal(t, "people", Must(s.Store.IDs(t.Context(), false))(t), []id{1, 3, 4})
	Equal(t, "versions", Query[int](t, s.database, `SELECT person FROM versions ORDER BY 1`), []int{1, 3, 4})
}

func TestALossThatASyncHasDeferredDoesNotSupersedeItsMessage(t *testing.T) {
	s := newSite(t, 1)
	s.sync()
	s.announce(1)
	older, newer := Must(s.Store.Claim(t.Context(), store.Messages, 1))(t)[0].Ticket, Must(s.Store.Draw(t.Context()))(t)
	commit := func(ticket store.Ticket, brake store.BrakeMode) store.Outcome {
		return Must(s.Store.Commit(t.Context(), []store.Update{{ID: 1, Ticket: ticket, Source: &dfo.Snapshot{}}}, store.Policy{Brake: brake}))(t)[0].Outcome
	}
	Equal(t, "the sync", commit(newer, store.DeferLosses), store.Deferred)
	Equal(t, "the message", commit(older, store.CountLosses), store.Changed)
}

func TestLookUpsThatFailKeepNoOtherLeaverIn(t *testing.T) {
	s := newSite(t, 101)
	s.sync()
	s.dfo.Remove(span(1, 100)...)
	s.dfo.SetFault(dfotest.Answer(500, "", span(1, 100)...))
	s.dfo.Change(101, ending(today.Add(-1)))
	_, err := s.Sync(t.Context(), quietly, false)
	Fails(t, err, "gave up")
	Equal(t, "active, and left to the daemon", []int{s.status().Active, s.status().Pending}, []int{100, 100})
}

func TestARemapThatBeganYesterdayRevivesNobody(t *testing.T) {
	s := newSite(t, 1)
	s.dfo.Change(1, ending(today))
	s.setClock(noon.AddDate(0, 0, 1))
	s.sync()
	Must(s.Store.Commit(t.Context(), []store.Update{{ID: 1, Ticket: store.Ticket{Drawn: noon}, Remap: true}}, store.Policy{}))(t)
	Equal(t, "active", s.record(1).Active, false)
}
