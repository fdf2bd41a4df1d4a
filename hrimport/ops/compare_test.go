package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

// dump gives everyone another last name in the legacy import.
func (f *fixture) dump() ops.CompareRequest {
	var employees []dfosim.Employee
	for id := id(1); id <= 4; id++ {
		employee := dfosim.Hire(id)
		employee.LastName = "Gammel"
		if id > 2 {
			employee.Main[0].Unit = 10000011
		}
		employees = append(employees, employee)
	}
	var xml strings.Builder
	Check(f.t, legacysim.WriteDump(&xml, employees))
	path := WriteFile(f.t, f.t.TempDir(), "sap2bas.xml", xml.String())
	return ops.CompareRequest{Legacy: ops.LegacySide{Location: path, Taken: time.Now().Add(time.Hour)}}
}

func (f *fixture) compare(request ops.CompareRequest) ops.Comparison {
	f.t.Helper()
	return Must(f.service.Compare(f.t.Context(), operator, request))(f.t)
}

func accepting(people ...string) ops.AcceptRequest {
	return ops.AcceptRequest{Intent: ops.Intent{Why: "Married"}, Differences: ops.Differences{People: people, Reason: "last-name-differs"}}
}

func TestAFacultyAcceptsAndWithdrawsOnlyItsOwnDifferences(t *testing.T) {
	f := newFixture(t)
	ctx, s := t.Context(), f.service
	Equal(t, "before any comparison", codeOf(s.AcceptDifferences(ctx, operator, accepting("1"))), hrimport.NotFound)
	Equal(t, "faults", f.compare(f.dump()).Whole.Summary.Fault, 4)

	Equal(t, "a viewer", codeOf(s.AcceptDifferences(ctx, viewer, accepting("3"))), hrimport.Forbidden)
	Equal(t, "another faculty's person", codeOf(s.AcceptDifferences(ctx, dean, accepting("1"))), hrimport.Invalid)
	elsewhere := accepting()
	elsewhere.Units = []string{"11"}
	Equal(t, "another faculty", codeOf(s.AcceptDifferences(ctx, dean, elsewhere)), hrimport.Forbidden)
	past := accepting("3")
	past.Expires = calendar.Of(time.Now()).Add(-1)
	Equal(t, "a day that has passed", codeOf(s.AcceptDifferences(ctx, dean, past)), hrimport.Invalid)

	Equal(t, "accepted by reason", len(Must(s.AcceptDifferences(ctx, dean, accepting()))(t)), 2)
	Must(s.AcceptDifferences(ctx, operator, accepting("1", "dfo:1")))(t)
	request := f.dump()
	request.ByFaculty = true
	var ready []string
	for _, report := range f.compare(request).Reports() {
		ready = append(ready, fmt.Sprint(report.Summary.Unit, " ", report.Summary.Ready))
	}
	Equal(t, "ready", ready, []string{" false", "11 false", "12 true"})

	Equal(t, "what the faculty sees", len(Must(s.Acceptances(ctx, dean, nil))(t)), 2)
	Equal(t, "withdrawing another's", codeOf(s.WithdrawAcceptances(ctx, dean, ops.Intent{}, accepting("1").Differences)), hrimport.NotFound)
	Must(s.WithdrawAcceptances(ctx, dean, ops.Intent{}, accepting("10000003").Differences))(t)
	Equal(t, "faults at the end", f.compare(f.dump()).Whole.Summary.Fault, 2)
}

func TestOnlyTheLatestRunsAreKeptWholeAndNotForLong(t *testing.T) {
	f := newFixture(t)
	whole := func() []string {
		return Query[string](t, f.Database, `SELECT unit FROM comparisons WHERE result IS NOT NULL ORDER BY id`)
	}
	run := func(day calendar.Date, units ...string) {
		request := f.dump()
		request.Day, request.Units = day, units
		f.compare(request)
	}
	run(0)
	run(0, "11")
	run(0, "12")
	Equal(t, "the faculties' beside the whole", whole(), []string{"", "11", "12"})
	run(0, "12", "11")
	Equal(t, "both at once", whole(), []string{"", "11,12"})
	run(calendar.Of(time.Now()).Add(1))
	Equal(t, "after a run for another day", whole(), []string{"", "11,12"})
	run(0)
	Equal(t, "after a run for everyone", whole(), []string{""})

	Must(f.service.AcceptDifferences(t.Context(), operator, accepting("1", "2")))(t)
	Exec(t, f.Database, `UPDATE comparisons SET ran_at = now() - interval '31 days';
		UPDATE acceptances SET expires = current_date - 32 WHERE employee = 1`)
	Must(f.Store.Prune(t.Context(), store.Retention{JournalDays: 400, VersionDays: 400, PeopleDays: 400}))(t)
	Equal(t, "after a month", whole(), nil)
	Equal(t, "acceptances", Query[int](t, f.Database, `SELECT employee FROM acceptances`), []int{2})
}
