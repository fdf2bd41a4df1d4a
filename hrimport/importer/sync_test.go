package importer_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

func TestSyncFindsWhatTheEventsMissed(t *testing.T) {
	s := newSite(t, 100)
	Equal(t, "the first", s.Sync(), "100 created")
	Equal(t, "requests", s.DFO.Requests.Load(), 4)
	s.DFO.Change(1, rename("Ny"))
	s.DFO.Remove(2)
	s.DFO.Put(dfosim.Hire(101))

	dry := importer.SyncRequest{Run: importer.Run{DryRun: true}}
	Equal(t, "a dry run", Must(s.Importer.Sync(t.Context(), dry))(t).String(), "1 created, 2 changed, 98 unchanged")
	Equal(t, "the second", s.Sync(), "1 created, 2 changed, 98 unchanged")
	Equal(t, "the third", s.Sync(), "100 unchanged")
}

func TestAbsenceFromAListingRemovesNobody(t *testing.T) {
	for name, empty := range map[string]func(dfotest.Request) bool{
		"all":       func(dfotest.Request) bool { return true },
		"positions": func(r dfotest.Request) bool { return r.Resource == "stillinger" },
		"the later": func(r dfotest.Request) bool { return r.Day != today },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 30)
			s.DFO.Change(1, func(e *dfosim.Employee) {
				e.Main = append(e.Main, dfosim.Job{Position: 5, Code: dfosim.Adviser, Unit: 10000002, Start: today.Add(2)})
			})
			s.Sync()
			s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
				return empty(r) && dfotest.Answer(200, `{"ansatt": [], "stilling": []}`, 0)(w, r)
			})
			Equal(t, "sync", s.Sync(), "30 unchanged")
		})
	}
}

func TestAFailedLookUpChangesNothingAndIsLeftToTheDaemon(t *testing.T) {
	s := newSite(t, 3)
	s.Sync()
	s.DFO.Remove(1)
	s.DFO.SetFault(dfotest.Answer(500, "", 1))
	Equal(t, "sync", s.Sync(), "2 unchanged, 1 failed")
	Equal(t, "active", s.Status().Active, 3)
	Equal(t, "pending", s.Status().Pending, 1)
}

func TestAnInterruptedSyncCanBeRunAgain(t *testing.T) {
	s := newSite(t, 2000)
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := s.Importer.Sync(ctx, importer.SyncRequest{Run: importer.Run{Report: func(importer.Result) { interrupt() }}})
	Equal(t, "interrupted", err != nil && s.Status().People < 2000, true)
	s.Sync()
	Equal(t, "people", s.Status().People, 2000)
	Equal(t, "versions", Query[int](t, s.Database, `SELECT count(*) FROM versions`), []int{2000})
}

func TestTheNightlySyncRunsOnceAcrossCopies(t *testing.T) {
	s := newSite(t, 5)
	var listings atomic.Int64
	s.DFO.SetFault(func(_ http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 0 {
			listings.Add(1)
		}
		return false
	})
	s.schedule.NightlySync = importer.At(3, 30)
	s.start()
	s.startCopy()
	s.settle()
	Equal(t, "people after a start", s.Status().People, 0)
	s.SetClock(today.Add(1).Midnight().Add(4 * time.Hour))
	s.until("it has run", func(status store.Status) bool { return status.LastSync != nil })
	Equal(t, "people", s.Status().People, 5)
	s.SetClock(today.Add(1).Midnight().Add(5 * time.Hour))
	Equal(t, "claimed again", Must(s.Store.ClaimSync(t.Context(), today.Add(1).Midnight().Add(210*time.Minute), 0))(t), false)
	Equal(t, "listings", listings.Load(), 4)
}

func TestRemapUsesTheStoredSource(t *testing.T) {
	s := newSite(t, 60)
	s.DFO.Change(1, func(e *dfosim.Employee) { e.Start = today.Add(10) })
	s.Sync()
	requests := s.DFO.Requests.Load()
	Equal(t, "with the same profile", Must(s.Importer.Remap(t.Context(), importer.Run{}))(t).String(), "60 unchanged")

	profile := Must(dfotest.Profile("college"))(t)
	profile.Institution = "university"
	summary := Must(s.Copy(profile).Remap(t.Context(), importer.Run{}))(t)
	Equal(t, "with a longer grace", s.Record(1).Active, true)
	Equal(t, "people who lack the new extra field", summary.NeedSync, 60)
	Equal(t, "requests", s.DFO.Requests.Load(), requests)
}

func TestASharedNationalIDIsACaseWhileBothAreCurrent(t *testing.T) {
	s := newSite(t, 3)
	s.DFO.Change(2, func(e *dfosim.Employee) { e.NationalID = dfosim.Hire(1).NationalID })
	s.Sync()
	Equal(t, "cases", s.cases(), []string{"shared-national-id:1 ×2"})
	s.DFO.Change(1, ending(today.Add(-1)))
	s.Sync()
	Equal(t, "after one has ended", s.cases(), nil)
}

func TestRetentionSparesWhatIsParkedPendingOrPlanned(t *testing.T) {
	s := newSite(t, 4)
	s.announce(1)
	s.Sync()
	s.DFO.Change(1, rename("Ny"))
	s.DFO.Remove(2, 3)
	s.Sync()
	s.send(body("unreadable"), body(`{"uri": "other"}`), event(3, `, "nbf": 4000000000`), event(4, ""))
	keep := s.schedule.Retention
	Equal(t, "pruned at once", Must(s.Store.Prune(t.Context(), keep))(t), 0)

	s.SetClock(noon.AddDate(0, 0, 401))
	Must(s.Store.Prune(t.Context(), keep))(t)
	Equal(t, "journal", s.journal(), []string{"parked", "waiting", "pending"})
	Equal(t, "people", Must(s.Store.IDs(t.Context(), store.PeopleFilter{}))(t), []id{1, 3, 4})
	Equal(t, "versions", Query[int](t, s.Database, `SELECT person FROM versions ORDER BY 1`), []int{1, 3, 4})
}

func TestLookUpsThatFailKeepNoOtherLeaverIn(t *testing.T) {
	s := newSite(t, 101)
	s.Sync()
	first := s.Status().LastSync
	s.DFO.Remove(span(1, 100)...)
	s.DFO.SetFault(dfotest.Answer(500, "", span(1, 100)...))
	s.DFO.Change(101, ending(today.Add(-1)))
	_, err := s.Importer.Sync(t.Context(), importer.SyncRequest{})
	Fails(t, err, "gave up")
	Equal(t, "a sync that gave up is not the last sync", *s.Status().LastSync, *first)
	Equal(t, "active, and left to the daemon", []int{s.Status().Active, s.Status().Pending}, []int{100, 100})
}

func TestARemapThatBeganYesterdayRevivesNobody(t *testing.T) {
	s := newSite(t, 1)
	s.DFO.Change(1, ending(today))
	s.SetClock(noon.AddDate(0, 0, 1))
	s.Sync()
	Must(s.Importer.CommitRemap(t.Context(), store.Ticket{Drawn: noon}))(t)
	Equal(t, "active", s.Record(1).Active, false)
}

func TestAMissedNightlySyncRunsAtTheNextStart(t *testing.T) {
	s := newSite(t, 1)
	s.Sync()
	s.DFO.Put(dfosim.Hire(2))
	s.schedule.NightlySync = importer.At(3, 30)
	s.SetClock(noon.AddDate(0, 0, 1))
	s.start()
	s.until("the new hire is found", func(status store.Status) bool { return status.People == 2 })
}
