package importer_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/store"
	. "dfoimport/internal/testenv"
)

// crowd is enough people for a burst.
const crowd = 600

// askedFor counts DFØ's requests of each sort.
type askedFor struct{ listings, singles atomic.Int64 }

// countRequests passes each request on to the fault, which may be nil.
func (s *site) countRequests(fault dfotest.Fault) *askedFor {
	asked := &askedFor{}
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 0 {
			asked.listings.Add(1)
		} else {
			asked.singles.Add(1)
		}
		return fault != nil && fault(w, r)
	})
	return asked
}

// listingsFirst answers no single fetch before the listings are asked for, so that the burst always has work.
func listingsFirst(onListing dfotest.Fault) dfotest.Fault {
	isAsked := make(chan struct{})
	noteAsked := sync.OnceFunc(func() { close(isAsked) })
	return func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.ID == 0 {
			noteAsked()
			return onListing != nil && onListing(w, r)
		}
		select {
		case <-isAsked:
			return false
		case <-r.HTTP.Context().Done():
			return true
		}
	}
}

// heldListings makes each listing at once, but sends it only after open is called.
func (s *site) heldListings() (made *atomic.Int64, open func()) {
	opened := make(chan struct{})
	open = sync.OnceFunc(func() { close(opened) })
	s.t.Cleanup(open)
	made = &atomic.Int64{}
	s.DFO.SetFault(listingsFirst(func(w http.ResponseWriter, r dfotest.Request) bool {
		answer := httptest.NewRecorder()
		s.DFO.Respond(answer, r.Question)
		made.Add(1)
		<-opened
		w.Header().Set("Content-Type", "application/json")
		_, _ = answer.Body.WriteTo(w)
		return true
	}))
	return made, open
}

func TestOneCopyWorksOffABurstFromTheListings(t *testing.T) {
	s := newSite(t, crowd)
	asked := s.countRequests(listingsFirst(nil))
	s.announce(span(1, crowd)...)
	s.start()
	s.startCopy()
	s.settle()
	Equal(t, "active", s.Status().Active, crowd)
	Equal(t, "listings", asked.listings.Load(), 4)
	Equal(t, "far fewer requests than people", asked.singles.Load() < crowd/2, true)
	causes := Query[int](t, s.Database, `SELECT count(DISTINCT cause) FROM versions`)
	Equal(t, "each version names its own message", causes, []int{crowd})
}

func TestOnlyOneOfTwoCopiesGetsTheReservation(t *testing.T) {
	s := newSite(t, 0)
	for _, want := range []bool{true, false} {
		_, isOurs, err := s.Store.Reserve(t.Context(), time.Minute)
		Check(t, err)
		Equal(t, "reserved", isOurs, want)
	}
}

func TestUnder500AreNeverABurst(t *testing.T) {
	s := newSite(t, 499)
	s.Fetch()
	asked := s.countRequests(nil)
	s.announce(span(1, 499)...)
	Check(t, s.Importer.PassBurst(t.Context(), 0))
	Equal(t, "listings", asked.listings.Load(), 0)
}

func TestAMessageDuringABurstIsNeitherDelayedNorSettledByIt(t *testing.T) {
	s := newSite(t, crowd)
	made, open := s.heldListings()
	s.announce(span(1, crowd)...)
	s.start()
	Eventually(t, "the listings are made", func() bool { return made.Load() == 4 })

	s.DFO.Change(300, ending(today.Add(9)))
	s.announce(300)
	Eventually(t, "the message is stored", func() bool { return len(s.Record(300).Affiliations) > 0 })
	Equal(t, "before the burst", s.Record(200).Active, false)
	open()
	s.settle()
	Equal(t, "the older listing does not replace it", s.Record(300).Affiliations[0].End, today.Add(9))
}

func TestAListingSettlesNoLaterMessage(t *testing.T) {
	s := newSite(t, crowd)
	s.Fetch()
	made, open := s.heldListings()
	s.announce(span(1, crowd)...)
	var burst sync.WaitGroup
	burst.Go(func() { Equal(t, "burst", s.Importer.PassBurst(t.Context(), 0), nil) })
	Eventually(t, "the listings are made", func() bool { return made.Load() == 4 })
	s.announce(300)
	open()
	burst.Wait()
	Equal(t, "pending", s.Status().Pending, 1)
	Equal(t, "who waits", s.work().ID, 300)
}

func TestWhomTheListingsLackIsFetchedSingly(t *testing.T) {
	s := newSite(t, crowd)
	s.Sync()
	partial := dfosim.New()
	for _, employee := range span(11, crowd) {
		partial.Put(dfosim.Hire(employee))
	}
	s.countRequests(listingsFirst(func(w http.ResponseWriter, r dfotest.Request) bool {
		partial.Respond(w, r.Question)
		return true
	}))
	s.DFO.Remove(1)
	s.DFO.Change(2, rename("Enkeltvis"))
	s.forgetListingTime()
	s.announce(span(1, crowd)...)
	s.start()
	s.settle()
	Equal(t, "active", s.Status().Active, crowd-1)
	Equal(t, "name", s.Record(2).LastName, "Enkeltvis")
}

// forgetListingTime makes the listings look cheap, however busy the machine was during a sync.
func (s *site) forgetListingTime() { Exec(s.t, s.Database, `UPDATE bursts SET listing_time = 0`) }

func TestFailedListingsAreLeftAloneForAWhile(t *testing.T) {
	s := newSite(t, crowd)
	s.Fetch()
	asked := s.countRequests(dfotest.Answer(http.StatusGatewayTimeout, "", 0))
	s.announce(span(1, crowd)...)
	Check(t, s.Importer.PassBurst(t.Context(), 0))
	Equal(t, "the listings were tried", asked.listings.Load() > 0, true)
	Equal(t, "may list", Must(s.Store.Waiting(t.Context(), 0))(t).MayList, false)
	Equal(t, "can be claimed", len(Must(s.Store.Claim(t.Context(), store.Messages, crowd))(t)), crowd)

	s.SetClock(noon.Add(20 * time.Minute))
	Equal(t, "may list later", Must(s.Store.Waiting(t.Context(), 0))(t).MayList, true)
}

func TestSingleFetchesGoOnBesideSlowListings(t *testing.T) {
	s := newSite(t, crowd)
	made, _ := s.heldListings()
	s.announce(span(1, crowd)...)
	s.start()
	Eventually(t, "the listings are made", func() bool { return made.Load() == 4 })
	s.SetClock(noon.Add(time.Minute))
	s.settle()
	Equal(t, "active", s.Status().Active, crowd)
}

func TestListingsThatCostMoreAreNotUsed(t *testing.T) {
	s := newSite(t, crowd)
	s.Fetch()
	asked := s.countRequests(nil)
	s.announce(span(1, crowd)...)
	Check(t, s.Store.NoteListingTime(t.Context(), time.Minute))
	Check(t, s.Importer.PassBurst(t.Context(), time.Millisecond))
	Equal(t, "beside fast fetches", asked.listings.Load(), 0)
	Check(t, s.Importer.PassBurst(t.Context(), 10*time.Second))
	Equal(t, "beside slow ones", asked.listings.Load(), 4)
}

func TestTheBrakeCountsABurstAsSingleMessages(t *testing.T) {
	s := newSite(t, crowd)
	s.Sync()
	s.changeAll(span(1, 200), ending(today.Add(-1)))
	s.countRequests(listingsFirst(nil))
	s.forgetListingTime()
	s.announce(span(1, crowd)...)
	s.start()
	s.settle()
	status := s.Status()
	Equal(t, "held and active", fmt.Sprint(status.Held, status.Active), fmt.Sprint(150, crowd-50))
}

func TestABurstGivesTheRecordsThatSingleFetchesGive(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		singly, bursting := importertest.New(t, 0), importertest.New(t, 0)
		ids := span(dfosim.FirstID, dfosim.FirstID+crowd-1)
		random := rand.New(rand.NewPCG(seed, 0))
		for round := range uint64(2) {
			// The second round keeps each number's person, and changes all else about a third of them.
			employees := dfosim.Invent(crowd, seed, today)
			for n, other := range dfosim.Invent(crowd, seed+10, today) {
				if round > 0 && random.IntN(3) == 0 {
					other.FirstName, other.LastName = employees[n].FirstName, employees[n].LastName
					other.Main[0].Vacant = random.IntN(10) == 0
					employees[n] = other
				}
			}
			for _, s := range []*importertest.Site{singly, bursting} {
				s.SetClock(noon)
				s.Importer.BrakeLimit = crowd
				s.DFO.Put(employees...)
			}

			singly.Fetch(ids...)
			s := &site{Site: bursting, t: t}
			asked := s.countRequests(listingsFirst(nil))
			s.forgetListingTime()
			s.announce(ids...)
			stop := s.start()
			s.settle()
			stop()

			Equal(t, "listings", asked.listings.Load(), 4)
			const everything = `SELECT record || source FROM people ORDER BY id`
			Equal(t, "records", Query[string](t, bursting.Database, everything), Query[string](t, singly.Database, everything))
		}
	}
}
