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

func TestARateLimitFailsNobody(t *testing.T) {
	s := newSite(t, 100)
	s.DFO.SetFault(dfotest.RateLimit(100))
	s.start()
	s.announce(span(1, 100)...)
	s.until("all are stored", func(status store.Status) bool {
		Equal(t, "failing", status.Failing, 0)
		return status.People == 100
	})
	Equal(t, "readiness", s.readiness(), "ready\n")
}

func TestACopyThatIsToldToWaitGivesItsWorkBack(t *testing.T) {
	s := newSite(t, 30)
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		w.Header().Set("Retry-After", "3600")
		return dfotest.Answer(503, "")(w, r)
	})
	s.start()
	s.announce(span(1, 30)...)
	Eventually(t, "readiness says why", func() bool { return strings.Contains(s.readiness(), "asks us to wait until") })
	s.DFO.SetFault(nil)
	s.startCopy()
	s.until("another copy has done the work", func(status store.Status) bool { return status.People == 30 })
	Contains(t, s.readiness(), "not ready")
}

func TestIDsThatDFORefusesAreNoOutage(t *testing.T) {
	s := newSite(t, 1)
	s.start()
	s.imported(1)
	refusal := dfotest.Answer(400, "", span(2, 301)...)
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		return refusal(w, r) || dfotest.Latency(50*time.Millisecond)(w, r)
	})
	s.announce(span(2, 301)...)
	s.until("all have been tried", func(status store.Status) bool {
		Equal(t, "readiness", s.readiness(), "ready\n")
		return status.Failing == 300
	})
}

func TestASyncWithoutListingsLooksEveryoneUp(t *testing.T) {
	s := newSite(t, 3)
	s.Sync()
	s.DFO.Remove(1)
	s.DFO.Put(dfosim.Hire(4))
	s.DFO.SetFault(dfotest.Answer(504, "", 0))
	s.SetClock(noon.Add(time.Hour))
	summary := Must(s.Importer.Sync(t.Context(), importer.SyncRequest{}))(t)
	Equal(t, "outcomes", summary.String(), "1 changed, 2 unchanged")
	Contains(t, s.Status().ListingError, "504", "time-out")
	Equal(t, "it counts as a sync", s.Status().LastSync.After(noon.Add(time.Hour)), true)
	Equal(t, "someone who is gone is not looked up again", s.Sync(), "2 unchanged")

	s.DFO.SetFault(nil)
	Equal(t, "with listings", s.Sync(), "1 created, 2 unchanged")
	Equal(t, "the error", s.Status().ListingError, "")
}

func TestAnEventThatChangedNothingGetsOneMoreLook(t *testing.T) {
	s := newSite(t, 3)
	s.Sync()
	s.start()
	s.DFO.Change(3, rename("Ny"))
	s.imported(1, 3, 4)
	s.send(returned(event(2, `, "nbf": 1`)))
	s.settle()
	Equal(t, "published", s.outbox(), []message.Message(nil))
	secondLooks := func() []id { return Query[id](t, s.Database, `SELECT subject FROM second_looks ORDER BY 1`) }
	Equal(t, "second looks, for neither the changed one nor the wake-up", secondLooks(), []id{1, 4})

	s.DFO.Put(dfosim.Hire(4))
	s.SetClock(noon.Add(90 * time.Second))
	s.until("the hire is stored", func(status store.Status) bool { return status.People == 4 && status.Pending == 0 })
	Equal(t, "further looks", secondLooks(), nil)
}
