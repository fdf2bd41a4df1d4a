package ops_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestWhoMayDoWhatAboutEmployeeOne(t *testing.T) {
	f := newFixture(t)
	f.trouble()
	ctx, s := t.Context(), f.service
	dry := ops.Intent{DryRun: true}
	run := ops.RunRequest{Intent: dry}
	const ok, no, unseen = hrimport.Code(""), hrimport.Forbidden, hrimport.NotFound
	for name, c := range map[string]struct {
		try          func(ops.Actor) hrimport.Code
		viewer, dean hrimport.Code
	}{
		"explain": {func(a ops.Actor) hrimport.Code { return codeOf(s.Explain(ctx, a, ops.ExplainRequest{ID: 1})) }, ok, unseen},
		"find":    {func(a ops.Actor) hrimport.Code { return codeOf(s.Find(ctx, a, ops.FindRequest{Text: "1"})) }, ok, unseen},
		"status":  {func(a ops.Actor) hrimport.Code { return codeOf(s.Status(ctx, a)) }, ok, no},
		"audit":   {func(a ops.Actor) hrimport.Code { return codeOf(s.Audit(ctx, a, ops.AuditFilter{})) }, no, ok},
		"remap":   {func(a ops.Actor) hrimport.Code { return codeOf(s.Remap(ctx, a, run)) }, no, no},
		"sync":    {func(a ops.Actor) hrimport.Code { return codeOf(s.Sync(ctx, a, ops.SyncRequest{RunRequest: run})) }, no, no},
		"reveal": {func(a ops.Actor) hrimport.Code {
			return codeOf(s.Explain(ctx, a, ops.ExplainRequest{ID: 1, ShowIDs: true}))
		}, no, unseen},
		"fetch": {func(a ops.Actor) hrimport.Code {
			return codeOf(s.Import(ctx, a, ops.ImportRequest{RunRequest: run, IDs: []id{1}}))
		}, ok, unseen},
		"release": {func(a ops.Actor) hrimport.Code {
			return codeOf(s.Release(ctx, a, ops.ReleaseRequest{RunRequest: run, Filter: ops.HoldFilter{Who: who(1)}}))
		}, no, unseen},
		"take": {func(a ops.Actor) hrimport.Code {
			return codeOf(s.TakeCases(ctx, a, ops.CaseRequest{Intent: dry, Filter: ops.CaseFilter{Who: who(2)}}))
		}, no, unseen},
		"export": {func(a ops.Actor) hrimport.Code {
			return codeOf(s.Export(ctx, a, ops.ExportRequest{}, func(*intermediate.Record) error { return nil }))
		}, no, no},
		"dossier": {func(a ops.Actor) hrimport.Code { return codeOf(s.Dossier(ctx, a, dry, 1)) }, no, no},
		"history": {func(a ops.Actor) hrimport.Code { return codeOf(s.History(ctx, a, ops.HistoryRequest{ID: 1})) }, ok, unseen},
	} {
		got := []hrimport.Code{c.try(ops.Actor{User: "stranger"}), c.try(viewer), c.try(dean), c.try(operator)}
		Equal(t, name+" by a stranger, a viewer, the dean of another faculty and an operator", got, []hrimport.Code{no, c.viewer, c.dean, ok})
	}
}

func TestListsHoldOnlyTheActorsPeople(t *testing.T) {
	f := newFixture(t)
	f.trouble()
	ctx, s := t.Context(), f.service
	var seen []id
	for _, hold := range Must(s.Holds(ctx, dean, ops.HoldFilter{}))(t) {
		seen = append(seen, hold.ID)
	}
	for _, person := range Must(s.Cases(ctx, dean, ops.CaseFilter{}))(t)[0].Affected {
		seen = append(seen, person.ID)
	}
	for _, match := range Must(s.Find(ctx, dean, ops.FindRequest{Text: "ingvild"}))(t).Rows {
		seen = append(seen, match.ID)
	}
	for _, m := range Must(s.Journal(ctx, dean, ops.JournalRequest{}))(t).Rows {
		seen = append(seen, m.ID)
	}
	Equal(t, "in holds, cases, a search and the journal", seen, []id{3, 4, 3, 4, 4, 3})

	Must(s.Release(ctx, dean, ops.ReleaseRequest{}))(t)
	Must(s.Dismiss(ctx, dean, ops.DismissRequest{}))(t)
	Equal(t, "held and parked in the other faculty", []int{f.Status().Held, f.Status().Parked}, []int{1, 2})
}

func TestANationalIDIsMaskedWhereverItTurnsUp(t *testing.T) {
	f := newFixture(t)
	fnr := dfosim.Hire(1).NationalID
	f.change(func(e *dfosim.Employee) {
		e.LastName, e.Title, e.PrivateMobile = "Dikt "+fnr, fnr, "99887766"
		e.Raw = map[string]string{"eksternIdent": `"` + fnr + `"`, "fdato": `"` + fnr + `"`}
	}, 1)
	f.Sync()
	body := fmt.Appendf(nil, `{"id": 1, "uri": "dfo:ansatte", "fnr": %q}`, fnr)
	m := message.Message{Exchange: fnr, RoutingKey: fnr, ContentType: "text/" + fnr, Body: body}
	Check(t, f.Importer.Accept(t.Context(), []message.Message{m}))

	explain := func(showIDs bool) string {
		explanation := Must(f.service.Explain(t.Context(), operator, ops.ExplainRequest{ID: 1, ShowIDs: showIDs}))(t)
		return string(Must(json.Marshal(explanation))(t))
	}
	Lacks(t, explain(false), fnr, "99887766")
	Contains(t, explain(true), "text/"+fnr, "99887766")
}

func TestAnExportGoesPastADamagedRecord(t *testing.T) {
	f := newFixture(t)
	Exec(t, f.Database, `UPDATE people SET record = '{' WHERE id = 2`)
	var exported []id
	_, err := f.service.Export(t.Context(), operator, ops.ExportRequest{}, func(record *intermediate.Record) error {
		exported = append(exported, record.ID)
		return nil
	})
	Fails(t, err, "stored employee 2")
	Equal(t, "exported", exported, []id{1, 3, 4})
	Contains(t, Must(f.service.Explain(t.Context(), viewer, ops.ExplainRequest{ID: 2}))(t).Verdict, "cannot be read")
}
