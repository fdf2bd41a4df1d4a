// Package importertest gives a test an importer, on a database of its own and on a simulated DFØ and Orgreg.
package importertest

import (
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregsim"
	"dfoimport/orgreg/orgregtest"
)

// Site is an installation without a broker. It has the example profile named university, and a brake of 50.
type Site struct {
	Importer *importer.Importer
	Store    *store.Store
	Database string
	DFO      *dfotest.DFO
	Orgreg   *orgregtest.Orgreg

	tb                testing.TB
	dfoURL, orgregURL string
	// hostAhead is how far the host's clock has been moved, in nanoseconds.
	hostAhead atomic.Int64
}

// New returns a site with employees numbered from 1, whom only DFØ knows so far.
func New(tb testing.TB, employees int) *Site {
	tb.Helper()
	s := &Site{tb: tb, Database: testenv.Database(tb), DFO: dfotest.New(), Orgreg: orgregtest.New()}
	for _, id := range Span(1, intermediate.ID(employees)) {
		s.DFO.Put(dfosim.Hire(id))
	}
	dfoServer := httptest.NewServer(s.DFO)
	tb.Cleanup(dfoServer.Close)
	s.dfoURL = dfoServer.URL
	orgregServer := httptest.NewServer(s.Orgreg)
	tb.Cleanup(orgregServer.Close)
	s.orgregURL = orgregServer.URL
	s.Restart(testenv.Must(dfotest.Profile("university"))(tb))
	return s
}

// Restart replaces the importer and the store by those of a new process.
func (s *Site) Restart(profile *dfo.Profile) {
	s.tb.Helper()
	s.Importer = s.Copy(profile)
	s.Store = s.Importer.Store
}

// Copy returns another process's importer on the same database.
func (s *Site) Copy(profile *dfo.Profile) *importer.Importer {
	s.tb.Helper()
	db := testenv.Must(store.Open(s.Database))(s.tb)
	s.tb.Cleanup(db.Close)
	db.UseHostClock(func() time.Time { return time.Now().Add(time.Duration(s.hostAhead.Load())) })
	testenv.Check(s.tb, db.Prepare(s.tb.Context(), store.Preparation{Institution: profile.Institution, MayUpgrade: true}))
	return importer.New(importer.Config{
		Store:      db,
		DFO:        dfo.NewClient(dfotest.Config(s.dfoURL), profile),
		Orgreg:     orgreg.NewClient(orgreg.Config{URL: s.orgregURL, APIKey: orgregsim.Key}),
		Profile:    profile,
		BrakeLimit: 50,
	})
}

// SetClock moves both the database's clock and the host's, which run on from there.
func (s *Site) SetClock(to time.Time) {
	s.hostAhead.Store(int64(time.Until(to)))
	testenv.SetClock(s.tb, s.Database, to)
}

// Sync runs one, and returns its outcomes.
func (s *Site) Sync() string {
	s.tb.Helper()
	return testenv.Must(s.Importer.Sync(s.tb.Context(), importer.SyncRequest{}))(s.tb).String()
}

// Fetch imports employees as the command does, and returns the outcomes. Any goroutine may call it.
func (s *Site) Fetch(ids ...intermediate.ID) string {
	s.tb.Helper()
	summary, err := s.Importer.Import(s.tb.Context(), importer.ImportRequest{IDs: ids})
	if err != nil {
		s.tb.Errorf("import: %v", err)
	}
	return summary.String()
}

// Record returns an empty record for someone who has none.
func (s *Site) Record(id intermediate.ID) *intermediate.Record {
	s.tb.Helper()
	people := testenv.Must(s.Store.People(s.tb.Context(), []intermediate.ID{id}))(s.tb)
	if len(people) == 0 {
		return &intermediate.Record{}
	}
	testenv.Check(s.tb, people[0].Err)
	return people[0].Record
}

// Status returns the store's.
func (s *Site) Status() store.Status {
	s.tb.Helper()
	return testenv.Must(s.Store.Status(s.tb.Context()))(s.tb)
}

// Span returns the numbers from first through last.
func Span(first, last intermediate.ID) []intermediate.ID {
	var ids []intermediate.ID
	for id := first; id <= last; id++ {
		ids = append(ids, id)
	}
	return ids
}
