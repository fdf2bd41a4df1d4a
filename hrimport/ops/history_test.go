package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

// later moves the clock to some days after the fixture was made, and syncs.
func (f *fixture) later(days int) {
	f.SetClock(time.Now().AddDate(0, 0, days))
	f.Sync()
}

func day(n int) calendar.Date { return calendar.Of(time.Now()).Add(n) }

// newHistory has employee 1 renamed on day 10 and gone on day 20, and 5 hired on day 20.
func newHistory(t *testing.T) *fixture {
	f := newFixture(t)
	f.change(func(e *dfosim.Employee) { e.LastName = "Ny" }, 1)
	f.later(10)
	f.DFO.Remove(1)
	f.DFO.Put(dfosim.Hire(5))
	f.later(20)
	return f
}

func TestAPastDayIsAnsweredFromItsVersion(t *testing.T) {
	f := newHistory(t)
	explain := func(n int) *ops.Explanation {
		return Must(f.service.Explain(t.Context(), viewer, ops.ExplainRequest{ID: 1, Day: day(n)}))(t)
	}
	Contains(t, explain(-1).Verdict, "There is no version from", "first stored")
	for n, want := range map[int]string{9: "Prøvestad true", 10: "Ny true", 19: "Ny true", 20: "Ny false"} {
		Equal(t, fmt.Sprint("day ", n), fmt.Sprint(explain(n).Record.LastName, " ", explain(n).Active), want)
	}
}

func TestAnExportOfAPastDayHasItsVersions(t *testing.T) {
	f := newHistory(t)
	export := func(request ops.ExportRequest) (string, error) {
		var lines []string
		notices, err := f.service.Export(t.Context(), operator, request, func(r *intermediate.Record) error {
			lines = append(lines, fmt.Sprintf("%s %s %t", r.ID, r.LastName, r.Active))
			return nil
		})
		for _, notice := range notices {
			lines = append(lines, notice.Text)
		}
		return strings.Join(lines, "\n"), err
	}
	everyone := Must(export(ops.ExportRequest{Day: day(9)}))(t)
	Contains(t, everyone, "1 Prøvestad true", "Left out 1 person with no version")
	Lacks(t, everyone, "5 Prøvestad")
	Equal(t, "one", Must(export(ops.ExportRequest{Day: day(10), IDs: []id{1}}))(t), "1 Ny true")
	Equal(t, "before the first", codeOf(export(ops.ExportRequest{Day: day(-1)})), hrimport.NotFound)
}

func TestHistoryHasEachChangeWithItsCause(t *testing.T) {
	f := newHistory(t)
	all := Must(f.service.History(t.Context(), viewer, ops.HistoryRequest{ID: 1}))(t)
	Equal(t, "versions", len(all.Versions), 3)
	Contains(t, fmt.Sprint(all.Versions[1].Changes), "Prøvestad → Ny")
	Equal(t, "the oldest is the first", all.Versions[2].IsFirst, true)

	then := Must(f.service.History(t.Context(), viewer, ops.HistoryRequest{ID: 1, Before: day(5).Midnight()}))(t)
	Equal(t, "then", fmt.Sprint(then.Record.LastName, then.Record.Date, len(then.Versions)), fmt.Sprint("Prøvestad", day(4), 1))
	Lacks(t, then.Record.IDs.NationalID, dfosim.Hire(1).NationalID)
}

func TestAVersionIsKeptForAsLongAsItWasInForceWithinTheRetention(t *testing.T) {
	f := newHistory(t)
	f.SetClock(time.Now().AddDate(0, 0, 45))
	Must(f.Store.Prune(t.Context(), store.Retention{JournalDays: 400, VersionDays: 30, PeopleDays: 400}))(t)
	history := func(n int) (*ops.History, error) {
		return f.service.History(t.Context(), viewer, ops.HistoryRequest{ID: 1, Before: day(n).Midnight()})
	}
	Equal(t, "29 days ago", Must(history(16))(t).Record.Active, true)
	_, err := history(5)
	Fails(t, err, "the oldest that is kept")
}

func TestUpcomingHasStartsAndEndsWithTheGraces(t *testing.T) {
	f := newFixture(t)
	coming := dfosim.Hire(5)
	coming.Start = day(20)
	f.DFO.Put(coming)
	f.change(func(e *dfosim.Employee) { e.End = day(10) }, 1, 3)
	f.change(func(e *dfosim.Employee) { e.End = day(40) }, 2)
	f.Sync()
	upcoming := func(actor ops.Actor, days int, units ...string) (rows []string) {
		for _, u := range Must(f.service.Upcoming(t.Context(), actor, ops.UpcomingRequest{Days: days, Units: units}))(t) {
			rows = append(rows, fmt.Sprintf("%d: %s %s", u.Day-day(0), u.ID, u.What))
		}
		return rows
	}
	Equal(t, "in 30 days", upcoming(viewer, 30), []string{"11: 1 loses access", "11: 3 loses access", "14: 5 starts"})
	Equal(t, "in 11, for 41 days", upcoming(viewer, 41, "11"), []string{"11: 1 loses access", "14: 5 starts", "41: 2 loses access"})
	Equal(t, "in both", len(upcoming(viewer, 11, "11", "12")), 2)
	Equal(t, "for the dean", upcoming(dean, 60), []string{"11: 3 loses access"})
}
