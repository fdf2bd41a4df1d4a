package hrimport_test

import (
	"testing"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

func retiring(e *employee) { e.Main[0].Group, e.Main[0].Subgroup = 9, 93 }

func TestAHoldKeepsBackItsKindAndNothingElse(t *testing.T) {
	const (
		access      = "affiliations"
		reservation = "reserved"
		identity    = "last_name"
		leadership  = "leader_of"
		details     = "contacts.PHONE"
	)
	harmsInEveryWay := func(e *employee) {
		e.End = today.Add(30)
		e.Reserved = false
		e.LastName = "Ny"
		e.Leader = false
		e.Phone = ""
		e.Mobile = "91000001"
	}
	for kind, keptBack := range map[hrimport.Kind]string{
		hrimport.Reservation: reservation,
		hrimport.Identity:    identity,
		hrimport.Leadership:  leadership,
		hrimport.Details:     details,
	} {
		t.Run(string(kind), func(t *testing.T) {
			p := newPerson(t, "university")
			p.after(func(e *employee) { e.Reserved, e.Leader = true, true })
			p.held = []hrimport.Kind{kind}
			p.after(harmsInEveryWay)
			Lacks(t, p.changes(), keptBack)
			for _, field := range []string{access, reservation, identity, leadership, details, "contacts.MOBILE"} {
				if field != keptBack {
					Contains(t, p.changes(), field)
				}
			}
		})
	}
}

func TestAHoldOfAccessLastsUntilTheStoredEnd(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(20))
	p.held = []hrimport.Kind{hrimport.Access}
	record := p.after(func(e *employee) { e.End, e.LastName, e.Reserved = today.Add(-1), "Ny", true })
	Equal(t, "active", active(record), professor+" ends+20 main held")
	Equal(t, "name", record.LastName, "Ny")
	Equal(t, "reserved", record.Reserved, true)
	Equal(t, "next change", record.NextChange, today.Add(21))

	p.Remove(id)
	Equal(t, "also when gone", active(p.on(today.Add(5))), professor+" ends+20 main held")
	Equal(t, "with nothing wiped", p.Changes, nil)
	Equal(t, "the stored end applies", p.on(today.Add(21)).Blocked, intermediate.Gone)
	Equal(t, "and is no harm", p.harms(), "")
}

func TestTheTitleAndLeadershipStayWithAHeldPosition(t *testing.T) {
	p := newPerson(t, "university")
	before := p.after(func(e *employee) { e.Leader = true })
	p.held = []hrimport.Kind{hrimport.Access}
	record := p.after(withRaw(raw{"stillingId": "null"}))
	Equal(t, "active", active(record), professor+" main held")
	Equal(t, "title", record.Titles.Work, before.Titles.Work)
	Equal(t, "leader of", record.LeaderOf, before.LeaderOf)
	Equal(t, "kinds", len(p.Harms), 1)
}

func TestAHoldPutsBackALostEmployment(t *testing.T) {
	p := newPerson(t, "university")
	p.on(today)
	p.held = []hrimport.Kind{hrimport.Access}
	record := p.after(retiring)
	Equal(t, "active, with one main affiliation", active(record), "TILKNYTTET/emeritus@110000 main, "+professor+" held")
}

func TestAHoldOnABlockedPersonActivatesNothingNew(t *testing.T) {
	p := newPerson(t, "college")
	p.on(today)
	p.held = []hrimport.Kind{hrimport.Access}
	record := p.after(func(e *employee) {
		e.Raw = raw{"eksternbruker": "false"}
		e.Secondary = []job{adviser(5, unitB, 0, 0)}
	})
	Equal(t, "active", active(record), professor+" main held")
}

func TestAHoldOfGain(t *testing.T) {
	for name, c := range map[string]struct {
		stored, edit func(*employee)
		active       string
	}{
		"keeps the end": {ending(20), withRaw(raw{"sluttdato": "null"}), professor + " ends+20 main"},
		"keeps an emeritus one": {
			func(e *employee) { retiring(e); e.End = today.Add(20) },
			withRaw(raw{"sluttdato": "null", "medarbeidergruppe": "null"}),
			"TILKNYTTET/emeritus@110000 ends+20 main",
		},
		"keeps out someone whom the profile gave nothing": {
			func(e *employee) { e.Main[0].Code = 20009999 },
			positionRaw(raw{"stillingskode": "null"}),
			"",
		},
		"keeps a block": {withRaw(raw{"eksternbruker": "false"}), withRaw(nil), ""},
		"lets a move through": {
			ending(20),
			func(e *employee) { e.End, e.Main[0].Unit = 0, unitB },
			"ANSATT/vitenskapelig@120000 ends+20 main",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t, "college")
			p.after(c.stored)
			p.held = []hrimport.Kind{hrimport.Gain}
			Equal(t, "active", active(p.after(c.edit)), c.active)
			Contains(t, p.harms(), "gain: ")
		})
	}
}

func TestAHeldEndStillArrives(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(2))
	p.held = []hrimport.Kind{hrimport.Gain}
	p.after(withRaw(raw{"sluttdato": "null"}))
	for _, day := range []int{3, 4, 30} {
		Equal(t, "active", active(p.on(today.Add(day))), "")
		Contains(t, p.harms(), "gain: ")
	}
}
