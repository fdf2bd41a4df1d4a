package ops_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type id = intermediate.ID

var (
	operator = ops.Actor{User: "root", As: "kari", Role: ops.Operator}
	viewer   = ops.Actor{User: "ola", Role: ops.Viewer}
	// dean is an operator for faculty 12.
	dean = ops.Actor{User: "dekan", Role: ops.Operator, Units: []string{"12"}}
)

// fixture has employees 1 and 2 in faculty 11, and 3 and 4 in faculty 12.
type fixture struct {
	*importertest.Site
	t       *testing.T
	service *ops.Service
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Site: importertest.New(t, 4), t: t}
	f.service = &ops.Service{Store: f.Store, Importer: f.Importer}
	f.change(func(e *dfosim.Employee) { e.Main[0].Unit = 10000011 }, 3, 4)
	f.Sync()
	return f
}

func (f *fixture) change(edit func(*dfosim.Employee), ids ...id) {
	for _, id := range ids {
		f.DFO.Change(id, edit)
	}
}

// trouble holds the removal of 1 and 3, gives 2 and 4 one case, and parks a message about each.
func (f *fixture) trouble() {
	f.Importer.BrakeLimit = 0
	f.DFO.Remove(1, 3)
	f.change(func(e *dfosim.Employee) { e.Main[0].Unit = 10000077 }, 2, 4)
	f.Sync()
	for _, id := range importertest.Span(1, 4) {
		body := fmt.Appendf(nil, `{"id": %d, "uri": "dfo:ansatte", "nbf": "soon"}`, id)
		Check(f.t, f.Importer.Accept(f.t.Context(), []message.Message{{Body: body}}))
	}
}

func who(ids ...id) ops.Who { return ops.Who{IDs: ids} }

// codeOf returns the code of an operation's refusal, or "" if it went through.
func codeOf[T any](_ T, err error) hrimport.Code {
	if refusal, ok := errors.AsType[*hrimport.Error](err); ok {
		return refusal.Code
	}
	if err != nil {
		return hrimport.Code(err.Error())
	}
	return ""
}
