package importer_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregsim"
)

// stallCommits makes each transaction that stores a record wait just before it commits, until resume is called.
func (s *site) stallCommits() (resume func()) {
	Exec(s.t, s.Database, `
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON versions INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall()`)
	holder := Must(Connect(s.t, s.Database).Conn(s.t.Context()))(s.t)
	Must(holder.ExecContext(s.t.Context(), `SELECT pg_advisory_lock(7)`))(s.t)
	return func() {
		Must(holder.ExecContext(s.t.Context(), `SELECT pg_advisory_unlock(7)`))(s.t)
		Check(s.t, holder.Close())
	}
}

func (s *site) waitingForLocks() int {
	return Query[int](s.t, s.Database, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)[0]
}

func TestTwoCommitsCannotBothTakeTheLastOfTheLimit(t *testing.T) {
	s := newSite(t, 51)
	s.Sync()
	s.DFO.Remove(span(1, 51)...)
	s.Fetch(span(1, 49)...)

	resume := s.stallCommits()
	var both sync.WaitGroup
	for i, employee := range []id{50, 51} {
		// Orgreg is down, since storing its list would wait for the first commit too.
		s.Orgreg.Down.Store(true)
		both.Go(func() { s.Fetch(employee) })
		Eventually(t, "the commit waits", func() bool { return s.waitingForLocks() == i+1 })
	}
	resume()
	both.Wait()
	Equal(t, "held", s.Status().Held, 1)
}

func TestAPersonIsCountedOnce(t *testing.T) {
	s := newSite(t, 50)
	s.Sync()
	for _, days := range []int{3, 2} {
		for _, employee := range span(1, 50) {
			s.DFO.Change(employee, ending(today.Add(days)))
		}
		Equal(t, "outcomes", s.Fetch(span(1, 50)...), "50 changed")
	}
}

func TestAChangeInOrgregWaitsForTheCommitsUnderWay(t *testing.T) {
	s := newSite(t, 0)
	s.Sync()
	s.DFO.Put(dfosim.Hire(1))
	resume := s.stallCommits()
	var both sync.WaitGroup
	both.Go(func() { s.Fetch(1) })
	Eventually(t, "the commit waits", func() bool { return s.waitingForLocks() == 1 })

	units := orgregsim.Units()
	units[0].Stedkode = "190000"
	s.Orgreg.Set(units)
	var refreshed atomic.Bool
	both.Go(func() {
		s.Fetch()
		refreshed.Store(true)
	})
	Eventually(t, "the new list waits, or is stored", func() bool { return s.waitingForLocks() == 2 || refreshed.Load() })
	resume()
	both.Wait()
	Equal(t, "the person who was stored with the old stedkode is to be fetched again", s.Status().Pending, 1)
}

func TestALeaseIsRenewedWhileItsFetchLasts(t *testing.T) {
	s := newSite(t, 1)
	gate := s.gate()
	s.start()
	s.announce(1)
	<-gate.arrived
	lease := func() (ticket int64, until time.Time) {
		const job = ` FROM work WHERE kind = 'dfo:ansatte'`
		return Query[int64](t, s.Database, `SELECT lease`+job)[0], Query[time.Time](t, s.Database, `SELECT lease_until`+job)[0]
	}
	firstTicket, firstEnd := lease()
	Eventually(t, "the lease is extended", func() bool { _, end := lease(); return end.After(firstEnd) })
	ticket, _ := lease()
	Equal(t, "by the fetch that has it", ticket, firstTicket)
	gate.open()
}
