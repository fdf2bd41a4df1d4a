package ops_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

// leaver has a number and a name that nothing else in the database has.
const leaver id = 7654321

// newLeaver has the leaver in a message, a comparison and an acceptance, and in the audit log beside someone else.
func newLeaver(t *testing.T) *fixture {
	f := newFixture(t)
	e := dfosim.Hire(leaver)
	e.LastName = "Glemmesen"
	e.Main[0].Position = 9001
	f.DFO.Put(e)
	f.change(func(e *dfosim.Employee) { e.Phone = "22000002" }, 1)
	Must(f.service.Import(t.Context(), operator, ops.ImportRequest{IDs: []id{1, leaver}}))(t)
	body := fmt.Appendf(nil, `{"id": %d, "uri": "dfo:ansatte", "nbf": 4000000000}`, leaver)
	Check(t, f.Importer.Accept(t.Context(), []message.Message{{Body: body}}))

	e.LastName = "Annerledes"
	var dump strings.Builder
	Check(t, legacysim.WriteDump(&dump, []dfosim.Employee{e, dfosim.Hire(1)}))
	request := ops.CompareRequest{Legacy: ops.LegacySide{Location: WriteFile(t, t.TempDir(), "dump.xml", dump.String())}}
	Must(f.service.Compare(t.Context(), operator, request))(t)
	Must(f.service.AcceptDifferences(t.Context(), operator, accepting(leaver.String())))(t)
	Must(f.service.Compare(t.Context(), operator, request))(t)
	return f
}

// tablesWith returns those that have the leaver's number, name or national id anywhere.
func (f *fixture) tablesWith() (tables []string) {
	pattern := fmt.Sprintf("%d|Glemmesen|%s", leaver, dfosim.Hire(leaver).NationalID)
	for _, table := range Query[string](f.t, f.Database, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`) {
		if len(Query[int](f.t, f.Database, `SELECT 1 FROM `+table+` t WHERE t::text ~ $1`, pattern)) > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

func TestADossierHasEveryTableThatHasThePerson(t *testing.T) {
	f := newLeaver(t)
	tables := f.tablesWith()
	dossier := Must(f.service.Dossier(t.Context(), operator, ops.Intent{}, leaver))(t)
	for _, table := range tables {
		Equal(t, "rows from "+table, len(dossier.Tables[table]) > 0, true)
	}
	Contains(t, string(Must(json.Marshal(dossier))(t)), dfosim.Hire(leaver).NationalID, "Annerledes")
	Equal(t, "audited", Query[int](t, f.Database, `SELECT count(*) FROM audit WHERE action = 'export all'`), []int{1})
}

func TestForgetLeavesOnlyItsOwnEntry(t *testing.T) {
	f := newLeaver(t)
	forget := func(intent ops.Intent) error {
		_, err := f.service.Forget(t.Context(), operator, intent, leaver)
		return err
	}
	asked := ops.Intent{Why: "Asked"}
	Fails(t, forget(ops.Intent{}), "needs a reason")
	Fails(t, forget(asked), "DFØ still knows")
	f.DFO.Remove(leaver)
	Fails(t, forget(asked), "still gives employee")
	f.Importer.BrakeLimit = 0
	f.Fetch(leaver)
	Fails(t, forget(asked), "the brake holds")
	Must(f.service.Release(t.Context(), operator, ops.ReleaseRequest{Filter: ops.HoldFilter{Who: who(leaver)}}))(t)
	f.DFO.SetFault(dfotest.Answer(500, ""))
	Fails(t, forget(asked), "DFØ could not be asked")
	f.DFO.SetFault(nil)

	before := f.tablesWith()
	Check(t, forget(ops.Intent{Why: "Asked", DryRun: true}))
	Equal(t, "after a dry run", f.tablesWith(), before)
	Check(t, forget(asked))
	Equal(t, "tables", f.tablesWith(), []string{"audit"})
	dossier := Must(f.service.Dossier(t.Context(), operator, ops.Intent{DryRun: true}, leaver))(t)
	Equal(t, "entries and comparisons", []int{len(dossier.Tables["audit"]), len(dossier.Compared)}, []int{1, 0})

	Equal(t, "the entry that was shared", Query[string](t, f.Database, `SELECT employees::text FROM audit WHERE action = 'import'`), []string{"{1}"})
	other := Must(f.service.Dossier(t.Context(), operator, ops.Intent{DryRun: true}, 1))(t)
	Equal(t, "the other is still compared", len(other.Compared) > 0, true)
}
