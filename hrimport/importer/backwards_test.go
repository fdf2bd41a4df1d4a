package importer_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestAFetchFromBeforeAFailoverSupersedesNothingLater(t *testing.T) {
	s := newSite(t, 1)
	s.Sync()
	failOver := Backup(t, s.Database)
	Exec(t, s.Database, `SELECT setval('tickets', 1000)`)
	gate := s.gate()
	fetched := make(chan string)
	go func() { fetched <- s.Fetch(1) }()
	<-gate.arrived
	failOver()
	gate.open()
	Equal(t, "the fetch that was under way", <-fetched, "1 failed")

	s.DFO.Change(1, rename("Ny"))
	Equal(t, "a later change", s.Fetch(1), "1 changed")
}

func TestASyncThatAFailoverHasVoidedIsNotFinished(t *testing.T) {
	s := newSite(t, 1)
	Exec(t, s.Database, `SELECT setval('tickets', 1000)`)
	s.DFO.SetFault(func(http.ResponseWriter, dfotest.Request) bool {
		Exec(t, s.Database, `SELECT setval('tickets', 1)`)
		return false
	})
	_, err := s.Importer.Sync(t.Context(), importer.SyncRequest{})
	Fails(t, err, "went back")
	Equal(t, "last sync", s.Status().LastSync, nil)
}

func TestAStoredTicketThatIsAheadOfTheSequenceBlocksNothing(t *testing.T) {
	s := newSite(t, 1)
	s.Sync()
	Exec(t, s.Database, `UPDATE fetches SET ticket = 1000`)
	s.DFO.Change(1, rename("Ny"))
	Equal(t, "a later change", s.Fetch(1), "1 changed")
}

func TestADaemonWhoseDatabaseGoesBackSyncs(t *testing.T) {
	s := newSite(t, 1)
	s.Sync()
	failOver := Backup(t, s.Database)
	s.start()
	s.until("it has been seen", func(status store.Status) bool { return status.Daemons == 1 })
	s.DFO.Remove(1)
	s.imported(1)
	failOver()
	s.until("the leaver is out again", func(status store.Status) bool { return status.Active == 0 })
}

func TestADatabaseClockThatIsAheadEndsNobody(t *testing.T) {
	s := newSite(t, 2)
	s.DFO.Change(1, ending(today.Add(100)))
	s.Sync()
	s.schedule.NightlySync = importer.At(3, 30)
	s.start()
	s.settle()

	SetClock(t, s.Database, noon.AddDate(0, 0, 200))
	Eventually(t, "readiness says why", func() bool { return strings.Contains(s.readiness(), "disagree by over an hour") })
	Fails(t, s.Importer.Accept(t.Context(), []message.Message{event(1, "")}), "disagree by over an hour")
	_, err := s.Importer.Sync(t.Context(), importer.SyncRequest{})
	Fails(t, err, "disagree by over an hour")
	_, err = s.Importer.Remap(t.Context(), importer.Run{})
	Fails(t, err, "disagree by over an hour")
	Equal(t, "active", s.Record(1).Active, true)

	s.SetClock(noon.Add(time.Minute))
	s.DFO.Change(2, rename("Ny"))
	s.imported(2)
	Equal(t, "a change afterwards", s.Record(2).LastName, "Ny")
	Equal(t, "the wake-up is still planned", s.wakeUps(), []string{"2027-07-05 00:00:00"})
}

func TestATimeThatWasStoredInTheFutureBlocksNothing(t *testing.T) {
	s := newSite(t, 1)
	s.SetClock(noon.AddDate(0, 0, 200))
	s.Sync()
	Must(s.Store.ClaimSync(t.Context(), noon.AddDate(0, 0, 201), 0))(t)

	s.SetClock(noon)
	s.DFO.Put(dfosim.Hire(2))
	s.schedule.NightlySync = importer.At(3, 30)
	s.start()
	s.until("the nightly sync has run", func(status store.Status) bool { return status.People == 2 })
	Equal(t, "the record's day", s.Record(2).Date, today)
}
