package worker_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregsim"
	"dfoimport/orgreg/orgregtest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "15")
	os.Exit(Run(m))
}

type id = intermediate.ID

var (
	today = calendar.MustParse("2027-03-26")
	noon  = today.Midnight().Add(12 * time.Hour)
)

// site is an installation without a broker: tests hand messages to the store, as the consumer would.
type site struct {
	*worker.Worker
	t        *testing.T
	database string
	dfo      *dfotest.DFO
	orgreg   *orgregtest.Orgreg
	urls     struct{ dfo, orgreg string }
	board    *health.Board
	schedule worker.Schedule
}

// newSite has employees numbered from 1, whom only DFØ knows so far. Its clock starts at noon.
func newSite(t *testing.T, employees int) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, database: Database(t), dfo: dfotest.New(), orgreg: orgregtest.New()}
	s.schedule.Retention = store.Retention{JournalDays: 90, VersionDays: 400, PeopleDays: 400}
	for _, id := range span(1, id(employees)) {
		s.dfo.Put(dfosim.Hire(id))
	}
	dfoServer, orgregServer := httptest.NewServer(s.dfo), httptest.NewServer(s.orgreg)
	t.Cleanup(dfoServer.Close)
	t.Cleanup(orgregServer.Close)
	s.urls.dfo, s.urls.orgreg = dfoServer.URL, orgregServer.URL
	SetClock(t, s.database, noon)
	s.Worker = s.copyWith(Must(dfotest.Profile("university"))(t))
	return s
}

// copyWith returns another process's worker on the same database.
func (s *site) copyWith(profile *dfo.Profile) *worker.Worker {
	s.t.Helper()
	db := Must(store.Open(s.database, profile, 50))(s.t)
	s.t.Cleanup(db.Close)
	Check(s.t, db.Prepare(s.t.Context(), true))
	return &worker.Worker{
		Store: db, DFO: dfo.NewClient(dfotest.Config(s.urls.dfo), profile),
		Orgreg: orgreg.NewClient(orgreg.Config{URL: s.urls.orgreg, APIKey: orgregsim.Key}),
	}
}

func (s *site) start() (stop func()) {
	s.board = &health.Board{}
	return Background(s.t, s.Daemon(s.board, s.schedule))
}

func (s *site) startCopy() {
	Background(s.t, s.copyWith(s.Store.Profile()).Daemon(&health.Board{}, s.schedule))
}

func (s *site) readiness() string {
	answer := httptest.NewRecorder()
	s.board.ServeHTTP(answer, nil)
	return answer.Body.String()
}

func span(first, last id) (ids []id) {
	for i := first; i <= last; i++ {
		ids = append(ids, i)
	}
	return ids
}

func event(employee id, more string) message.Message {
	return message.Message{RoutingKey: "dfo", Body: fmt.Appendf(nil, `{"id": "%08d", "uri": "dfo:ansatte"%s}`, employee, more)}
}

func body(text string) message.Message { return message.Message{Body: []byte(text)} }

func (s *site) send(messages ...message.Message) {
	s.t.Helper()
	Check(s.t, s.Store.Accept(s.t.Context(), messages))
}

func (s *site) announce(ids ...id) {
	s.t.Helper()
	var messages []message.Message
	for _, id := range ids {
		messages = append(messages, event(id, ""))
	}
	s.send(messages...)
}

func (s *site) status() store.Status { return Must(s.Store.Status(s.t.Context()))(s.t) }

func (s *site) until(what string, condition func(store.Status) bool) {
	s.t.Helper()
	Eventually(s.t, what, func() bool { return condition(s.status()) })
}

func (s *site) settle() {
	s.t.Helper()
	s.until("nothing is pending", func(status store.Status) bool { return status.Pending == 0 && status.OrgregRefreshed != nil })
}

// imported announces employees, and waits for them.
func (s *site) imported(ids ...id) {
	s.t.Helper()
	s.announce(ids...)
	s.settle()
}

func (s *site) record(employee id) *intermediate.Record {
	s.t.Helper()
	if people := Must(s.Store.People(s.t.Context(), []id{employee}))(s.t); len(people) > 0 {
		return people[0].Record
	}
	return &intermediate.Record{}
}

func (s *site) journal() (states []string) {
	s.t.Helper()
	for _, entry := range Must(s.Store.Journal(s.t.Context(), store.JournalFilter{Limit: 100}))(s.t) {
		states = append([]string{string(entry.State)}, states...)
	}
	return states
}

func (s *site) wakeUps() (days []string) {
	s.t.Helper()
	for _, wakeUp := range Must(s.Store.WakeUps(s.t.Context(), nil, time.Time{}, 100))(s.t) {
		days = append(days, calendar.Clock(wakeUp.DueAt))
	}
	return days
}

func (s *site) outbox() (bodies []message.Message) {
	s.t.Helper()
	Must(s.Store.SendOutbox(s.t.Context(), 1000, func(messages []message.Message) error {
		bodies = messages
		return nil
	}))(s.t)
	return bodies
}

func (s *site) cases() (names []string) {
	s.t.Helper()
	for _, open := range Must(s.Store.Cases(s.t.Context(), 0))(s.t) {
		names = append(names, fmt.Sprintf("%s ×%d", open.Name, len(open.Affected)))
	}
	return names
}

func (s *site) setClock(to time.Time) { SetClock(s.t, s.database, to) }

var quietly = worker.Run{Cause: "test", Report: func(store.Result) {}}

func (s *site) sync() string {
	s.t.Helper()
	return Must(s.Sync(s.t.Context(), quietly, false))(s.t).String()
}

// gate holds each request for one employee as of today, after DFØ has made its answer.
type gate struct {
	arrived chan struct{}
	open    func()
}

func (s *site) gate(employee id) *gate {
	opened := make(chan struct{})
	g := &gate{make(chan struct{}, 100), sync.OnceFunc(func() { close(opened) })}
	s.t.Cleanup(g.open)
	s.dfo.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.ID != employee || r.Day != today {
			return false
		}
		answer := httptest.NewRecorder()
		s.dfo.Respond(answer, r.Question)
		g.arrived <- struct{}{}
		<-opened
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
		return true
	})
	return g
}

// fetch imports employees as the command does, and returns the outcomes.
func (s *site) fetch(ids ...id) string {
	summary, err := s.Import(s.t.Context(), quietly, ids, false)
	Equal(s.t, "error", fmt.Sprint(err), "<nil>")
	return summary.String()
}
