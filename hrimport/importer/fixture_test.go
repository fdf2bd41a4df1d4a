package importer_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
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
	span  = importertest.Span
)

// site lets tests hand messages to the importer, as the consumer would.
type site struct {
	*importertest.Site
	t        *testing.T
	board    *health.Board
	schedule importer.Schedule
}

// newSite starts its clock at noon.
func newSite(t *testing.T, employees int) *site {
	t.Helper()
	t.Parallel()
	s := &site{Site: importertest.New(t, employees), t: t}
	s.schedule.Retention = store.Retention{JournalDays: 90, VersionDays: 400, PeopleDays: 400}
	s.SetClock(noon)
	return s
}

func (s *site) start() (stop func()) {
	s.board = &health.Board{}
	return Background(s.t, s.Importer.Daemon(s.board, s.schedule))
}

func (s *site) startCopy() {
	Background(s.t, s.Copy(s.Importer.Profile).Daemon(&health.Board{}, s.schedule))
}

func (s *site) readiness() string {
	answer := httptest.NewRecorder()
	s.board.ServeHTTP(answer, nil)
	return answer.Body.String()
}

func event(employee id, more string) message.Message {
	body := fmt.Appendf(nil, `{"id": "%08d", "uri": "dfo:ansatte"%s}`, employee, more)
	return message.Message{RoutingKey: "dfo", Body: body}
}

func body(text string) message.Message { return message.Message{Body: []byte(text)} }

func (s *site) send(messages ...message.Message) {
	s.t.Helper()
	Check(s.t, s.Importer.Accept(s.t.Context(), messages))
}

func (s *site) announce(ids ...id) {
	s.t.Helper()
	var messages []message.Message
	for _, id := range ids {
		messages = append(messages, event(id, ""))
	}
	s.send(messages...)
}

func (s *site) until(what string, condition func(store.Status) bool) {
	s.t.Helper()
	Eventually(s.t, what, func() bool { return condition(s.Status()) })
}

func (s *site) settle() {
	s.t.Helper()
	s.until("nothing is pending", func(status store.Status) bool {
		return status.Pending == 0 && status.OrgregRefreshed != nil
	})
}

// imported announces employees, and waits for them.
func (s *site) imported(ids ...id) {
	s.t.Helper()
	s.announce(ids...)
	s.settle()
}

func (s *site) journal() (states []string) {
	s.t.Helper()
	for _, entry := range Must(s.Store.Journal(s.t.Context(), store.JournalFilter{}))(s.t) {
		states = append([]string{string(entry.State)}, states...)
	}
	return states
}

func (s *site) wakeUps() (days []string) {
	s.t.Helper()
	for _, wakeUp := range Must(s.Store.WakeUps(s.t.Context(), store.WakeUpFilter{}))(s.t) {
		days = append(days, calendar.Clock(wakeUp.DueAt))
	}
	return days
}

func (s *site) outbox() (bodies []message.Message) {
	s.t.Helper()
	Must(s.Importer.SendOutbox(s.t.Context(), 1000, func(messages []message.Message) error {
		bodies = messages
		return nil
	}))(s.t)
	return bodies
}

func (s *site) cases() []string {
	s.t.Helper()
	return Query[string](s.t, s.Database, `SELECT cause || ':' || subject || ' ×' || count(*) FROM cases GROUP BY cause, subject ORDER BY 1`)
}

// work returns the only unfinished fetch.
func (s *site) work() store.PendingFetch {
	s.t.Helper()
	return Must(s.Store.Pending(s.t.Context(), store.WorkFilter{}))(s.t)[0]
}

// counted returns how many count against the brake.
func (s *site) counted() int {
	s.t.Helper()
	return len(Must(s.Store.Passed(s.t.Context(), 24*time.Hour))(s.t))
}

// gate holds each request for employee 1 as of today, after DFØ has made its answer.
type gate struct {
	arrived chan struct{}
	open    func()
}

func (s *site) gate() *gate {
	opened := make(chan struct{})
	g := &gate{make(chan struct{}, 100), sync.OnceFunc(func() { close(opened) })}
	s.t.Cleanup(g.open)
	s.DFO.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.ID != 1 || r.Day != today {
			return false
		}
		answer := httptest.NewRecorder()
		s.DFO.Respond(answer, r.Question)
		g.arrived <- struct{}{}
		<-opened
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
		return true
	})
	return g
}
