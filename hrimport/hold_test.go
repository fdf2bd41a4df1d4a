package hrimport_test

import (
	"testing"

	. "dfoimport/internal/testenv"
)

func retiring(e *employee) { e.Main[0].Group, e.Main[0].Subgroup = 9, 93 }

func TestAHoldPutsBackALostEmployment(t *testing.T) {
	p := newPerson(t, "university")
	p.on(today)
	p.hold = true
	Equal(t, "active, with one main affiliation", active(p.after(retiring)), "TILKNYTTET/emeritus@110000 main, "+professor+" held")
}

func TestAHoldOnABlockedPersonActivatesNothingNew(t *testing.T) {
	p := newPerson(t, "college")
	p.on(today)
	p.hold = true
	record := p.after(func(e *employee) {
		e.Raw, e.Secondary = raw{"eksternbruker": "false"}, []job{adviser(5, unitB, 0, 0)}
	})
	Equal(t, "active", active(record), professor+" main held")
}
