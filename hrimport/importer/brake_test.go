package importer_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

func (s *site) holds() []store.Hold {
	s.t.Helper()
	return Must(s.Store.Holds(s.t.Context(), store.HoldFilter{}))(s.t)
}

func (s *site) release(holds ...store.Hold) {
	s.t.Helper()
	request := importer.ImportRequest{Release: holds}
	for _, hold := range holds {
		request.IDs = append(request.IDs, hold.ID)
	}
	Must(s.Importer.Import(s.t.Context(), request))(s.t)
}

func (s *site) changeAll(ids []id, edit func(*dfosim.Employee)) {
	for _, employee := range ids {
		s.DFO.Change(employee, edit)
	}
}

func TestTheBrakeCountsAcrossCopiesAndRestarts(t *testing.T) {
	s := newSite(t, 300)
	s.Sync()
	stop := s.start()
	s.startCopy()
	s.DFO.Remove(span(1, 200)...)
	s.imported(span(1, 200)...)
	heldAndActive := func() string { status := s.Status(); return fmt.Sprint(status.Held, status.Active) }
	Equal(t, "200 removals", heldAndActive(), "150 250")

	stop()
	s.Restart(s.Importer.Profile)
	s.start()
	s.DFO.Remove(201)
	s.imported(201)
	Equal(t, "one more after a restart", heldAndActive(), "151 250")

	s.SetClock(noon.Add(25 * time.Hour))
	s.imported(span(1, 201)...)
	s.Sync()
	Must(s.Importer.Remap(t.Context(), importer.Run{}))(t)
	Equal(t, "holds last through a day, messages, a sync and a remap", heldAndActive(), "151 250")

	s.DFO.Put(dfosim.Hire(201))
	s.imported(201)
	Equal(t, "DFØ is corrected", heldAndActive(), "150 250")

	holds := s.holds()
	s.DFO.Put(dfosim.Hire(holds[0].ID))
	s.release(holds...)
	Equal(t, "a release fetches afresh", heldAndActive(), "0 101")
	Equal(t, "and is not counted", s.counted(), 0)
}

func TestADryRunLetsAsManyPassAsTheRealOne(t *testing.T) {
	s := newSite(t, 1200)
	s.Sync()
	s.DFO.Remove(span(1, 1200)...)
	dry := importer.ImportRequest{Run: importer.Run{DryRun: true}, IDs: span(1, 1200)}
	Equal(t, "dry", Must(s.Importer.Import(t.Context(), dry))(t).String(), "50 changed, 1150 held")
	Equal(t, "real", s.Fetch(span(1, 1200)...), "50 changed, 1150 held")
}

func TestKnownEndDatesTripNothing(t *testing.T) {
	s := newSite(t, 500)
	for _, employee := range span(1, 500) {
		s.DFO.Change(employee, ending(today))
	}
	s.Sync()
	s.SetClock(today.Add(1).Midnight().Add(time.Minute))
	s.start()
	s.settle()
	Equal(t, "active", s.Status().Active, 0)
	Equal(t, "counted", s.counted(), 0)
}

func TestSyncHoldsAllOfItsLossesOrNone(t *testing.T) {
	s := newSite(t, 100)
	s.Sync()
	s.DFO.Remove(span(1, 30)...)
	Equal(t, "30 of 50", s.Sync(), "30 changed, 70 unchanged")
	s.DFO.Remove(span(31, 41)...)
	for _, employee := range span(42, 51) {
		s.DFO.Change(employee, ending(today.Add(3)))
	}
	Equal(t, "21 of the 20 left", s.Sync(), "49 unchanged, 21 held")
	Equal(t, "counted", s.counted(), 30)
}

func TestALossThatASyncHasDeferredDoesNotSupersedeItsMessage(t *testing.T) {
	s := newSite(t, 1)
	s.Sync()
	s.announce(1)
	older, newer := Must(s.Store.Claim(t.Context(), store.Messages, 1))(t)[0].Ticket, Must(s.Store.NextTicket(t.Context()))(t)
	Equal(t, "the sync", Must(s.Importer.DeferRemoval(t.Context(), newer))(t)[0].Outcome, "deferred")
	Equal(t, "the message", Must(s.Importer.CommitRemoval(t.Context(), older))(t)[0].Outcome, importer.Changed)
}

func TestASyncHoldsOnlyTheKindThatOverflows(t *testing.T) {
	s := newSite(t, 100)
	s.Sync()
	s.changeAll(span(1, 100), rename("Anonym"))
	s.changeAll(span(1, 3), ending(today.Add(-1)))
	s.changeAll(span(4, 5), func(e *dfosim.Employee) { e.Main[0].Unit = 10000002 })
	s.DFO.Put(dfosim.Hire(101))

	const effects = "1 hire, 3 leavers and 2 moves. " +
		"The brake counted access 3, gain 0, reservation 0, identity 97 (97 held), leadership 0, details 0"
	for _, dryRun := range []bool{true, false} {
		summary := Must(s.Importer.Sync(t.Context(), importer.SyncRequest{Run: importer.Run{DryRun: dryRun}}))(t)
		Equal(t, "effects", summary.Effects(), effects)
	}
	Equal(t, "active", s.Status().Active, 98)
	Equal(t, "a held name", s.Record(4).LastName, "Prøvestad")
}

func TestAReleaseLetsThroughOnlyWhatWasShown(t *testing.T) {
	s := newSite(t, 2)
	s.Importer.BrakeLimit = 0
	s.Sync()
	s.changeAll(span(1, 2), func(e *dfosim.Employee) { e.End, e.LastName = today.Add(30), "Anonym" })
	s.Sync()
	shown := Must(s.Store.Holds(t.Context(), store.HoldFilter{Kinds: []hrimport.Kind{hrimport.Access}}))(t)

	s.DFO.Change(2, ending(today.Add(5)))
	s.release(shown...)
	var left []string
	for _, hold := range s.holds() {
		left = append(left, fmt.Sprint(hold.ID, " ", hold.Kind))
	}
	Equal(t, "still held", left, []string{"2 access", "1 identity", "2 identity"})
	Equal(t, "the released end", s.Record(1).Affiliations[0].End, today.Add(30))
}

func TestHarmThatOnlyAListingShowsIsConfirmedFirst(t *testing.T) {
	s := newSite(t, 3)
	s.DFO.Change(3, ending(today.Add(-1)))
	s.Sync()
	stale := dfosim.New(dfosim.Hire(1), dfosim.Hire(2), dfosim.Hire(3))
	stale.Change(1, ending(today.Add(-1)))
	stale.Change(2, rename("Gammel"))
	stale.Change(3, ending(today.Add(99)))
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 0 {
			stale.Respond(w, r.Question)
		}
		return r.ID == 0
	})
	Equal(t, "sync", s.Sync(), "3 unchanged")
	Equal(t, "counted", s.counted(), 0)
}
