package ops_test

import (
	"fmt"
	"strings"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/ops"
	. "dfoimport/internal/testenv"
)

func (f *fixture) audit(actor ops.Actor, filter ops.AuditFilter) (lines []string) {
	f.t.Helper()
	for _, e := range Must(f.service.Audit(f.t.Context(), actor, filter))(f.t).Rows {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.User, e.As, e.Action, e.Detail, e.Employees, e.Why)), " "))
	}
	return lines
}

func TestEveryChangeIsAuditedAndNoDryRunIs(t *testing.T) {
	f := newFixture(t)
	f.trouble()
	ctx, s := t.Context(), f.service
	Exec(t, f.Database, `INSERT INTO cases VALUES (2, 'mail', 'cerebrum-mail-address', 'ingvild', '')`)
	for _, dryRun := range []bool{true, false} {
		intent := ops.Intent{Why: "asked by " + dfosim.Hire(1).NationalID, DryRun: dryRun}
		run := ops.RunRequest{Intent: intent}
		named := func(name string) ops.CaseRequest {
			return ops.CaseRequest{Intent: intent, Filter: ops.CaseFilter{Names: []string{name}}}
		}
		Must(s.TakeCases(ctx, operator, named("unknown-unit:10000077")))(t)
		Must(s.CloseCases(ctx, operator, named("cerebrum-mail-address:ingvild")))(t)
		Must(s.Release(ctx, operator, ops.ReleaseRequest{RunRequest: run, Filter: ops.HoldFilter{Who: who(1)}}))(t)
		Must(s.Dismiss(ctx, operator, ops.DismissRequest{Intent: intent, Filter: ops.JournalFilter{IDs: []id{1}}}))(t)
		Must(s.Replay(ctx, operator, ops.ReplayRequest{Intent: intent, Filter: ops.JournalFilter{IDs: []id{2}}}))(t)
		f.DFO.Put(dfosim.Hire(5), dfosim.Hire(6))
		Must(s.Import(ctx, operator, ops.ImportRequest{RunRequest: run, IDs: []id{2, 5}}))(t)
		Must(s.Sync(ctx, operator, ops.SyncRequest{RunRequest: run}))(t)
	}

	message := Query[int](t, f.Database, `SELECT id FROM journal WHERE subject = 1`)[0]
	const why = " asked by ***********"
	Equal(t, "the log", f.audit(operator, ops.AuditFilter{}), []string{
		"root kari sync [6]" + why,
		"root kari import [5]" + why,
		"root kari replay from the journal [2]" + why,
		fmt.Sprint("root kari journal dismiss message ", message, " [1]", why),
		"root kari release access [1]" + why,
		"root kari cases close cerebrum-mail-address [2]" + why,
		"root kari cases take unknown-unit:10000077 [2 4]" + why,
	})
	Equal(t, "by action and employee", len(f.audit(operator, ops.AuditFilter{Action: "cases", Who: who(4)})), 1)
	Equal(t, "by another user", f.audit(operator, ops.AuditFilter{User: "ola"}), nil)
	Equal(t, "for one faculty", f.audit(dean, ops.AuditFilter{}), []string{"root kari cases take [4]" + why})
}

func TestNothingChangesUnlessItIsAudited(t *testing.T) {
	f := newFixture(t)
	f.trouble()
	Exec(t, f.Database, `ALTER TABLE audit ADD CHECK (false)`)
	_, err := f.service.Dismiss(t.Context(), operator, ops.DismissRequest{})
	Fails(t, err, "write the audit log")
	summary := Must(f.service.Release(t.Context(), operator, ops.ReleaseRequest{Filter: ops.HoldFilter{Who: who(1)}}))(t)
	Equal(t, "the release", summary.String(), "1 failed")
	Equal(t, "parked and held", []int{f.Status().Parked, f.Status().Held}, []int{4, 2})
}
