package hrimport_test

import (
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	. "dfoimport/internal/testenv"
)

// fullyDescribed has something to lose of every kind.
func fullyDescribed(e *employee) {
	e.Passport = "X1"
	e.Title = "Inst.leder"
	e.PrivateMobile = "91000001"
	e.Leader = true
	e.Reserved = true
}

func TestWhatTheBrakeCounts(t *testing.T) {
	for name, c := range map[string]struct {
		stored, edit func(*employee)
		want         string
	}{
		"an end in the past":      {asIs, ending(-9), "access: loses all affiliations from 2027-01-04"},
		"an end eight days ahead": {asIs, ending(8), "access: loses all affiliations from 2027-01-16"},
		"an end years ahead":      {ending(2000), ending(1000), "access: loses all affiliations from 2029-10-04"},
		"a start that is put off": {
			func(e *employee) { e.Start = today.Add(30) },
			func(e *employee) { e.Start = today.Add(90) },
			"access: loses all affiliations from 2027-01-20",
		},
		"a block":    {asIs, withRaw(raw{"eksternbruker": "false"}), "access: loses all affiliations from 2027-01-04"},
		"retirement": {asIs, retiring, "access: loses ANSATT from 2027-01-04"},
		"a reservation": {
			fullyDescribed, func(e *employee) { e.Reserved = false },
			"reservation: loses the reservation against publication",
		},
		"another name": {
			asIs, func(e *employee) { e.FirstName, e.LastName = "XXXX", "Anonym" },
			"identity: first_name, last_name: Ingvild, Prøvestad → XXXX, Anonym",
		},
		"no birth date": {asIs, withRaw(raw{"fdato": "null"}), "identity: birth_date: 1950-01-02 → (none)"},
		"no gender":     {asIs, withRaw(raw{"kjonn": "null"}), "identity: gender: F → X"},
		"no national id": {
			asIs, withRaw(raw{"fnr": "null"}), "identity: ids.NO_BIRTHNO: *********** → (none)",
		},
		"another passport": {
			fullyDescribed, func(e *employee) { e.Passport = "X2" }, "identity: ids.PASSNR: ***** → *****",
		},
		"a new leader":     {asIs, withRaw(raw{"lederflagg": "true"}), "leadership: leader_of: (none) → 110000"},
		"a leader no more": {fullyDescribed, withRaw(raw{"lederflagg": "false"}), "leadership: leader_of: 110000 → (none)"},
		"no phone":         {asIs, withRaw(raw{"telefonnummer": "null"}), "details: contacts.PHONE: +4722000001 → (none)"},
		"another phone": {
			asIs, func(e *employee) { e.Phone = "22000002" }, "details: contacts.PHONE: +4722000001 → +4722000002",
		},
		"an end that disappears": {
			ending(20), withRaw(raw{"sluttdato": "null"}),
			"gain: affiliations: " + professor + " through 2027-01-24 → " + professor + " with no end",
		},
		"an end that has passed disappears": {
			ending(-9), withRaw(raw{"sluttdato": "null"}),
			"gain: affiliations: " + professor + " through 2026-12-26 → " + professor + " with no end",
		},
		"an emeritus becomes ANSATT": {
			retiring, withRaw(raw{"medarbeidergruppe": "null"}),
			"gain: affiliations: TILKNYTTET/emeritus@110000 with no end → " + professor + " with no end",
		},
		"a start that disappears": {
			func(e *employee) { e.Start = today.Add(40) }, withRaw(raw{"startdato": "null"}),
			"gain: affiliations: " + professor + " from 2027-02-13 with no end → " + professor + " with no end",
		},
		"the last day of a leaver with a side job disappears": {
			func(e *employee) {
				e.Secondary = []job{adviser(5, unitB, 0, today.Add(300))}
				e.Raw, e.End = raw{"stillingId": "99999999"}, today.Add(-9)
			},
			withRaw(raw{"stillingId": "99999999", "sluttdato": "null"}),
			"gain: affiliations: ANSATT/tekadm@120000 through 2026-12-26 → ANSATT/tekadm@120000 through 2027-10-31",
		},
		"a side job that gave nothing gives ANSATT": {
			func(e *employee) {
				retiring(e)
				e.Secondary = []job{{Position: 5, Code: 20009999, Unit: unitB}}
			},
			func(e *employee) { e.Secondary[0].Code = dfosim.Professor },
			"gain: affiliations: no affiliation → ANSATT/vitenskapelig@120000 with no end",
		},
		"the name of someone who may come back": {
			ending(-9), func(e *employee) { e.LastName = "Anonym" }, "identity: last_name: Prøvestad → Anonym",
		},
		"a leaver counts only as access": {
			fullyDescribed,
			func(e *employee) {
				*e = dfosim.Hire(id)
				e.Raw = raw{"stillingId": "99999999", "telefonnummer": "null", "fnr": "null"}
				e.End = today.Add(-9)
			},
			"access: loses all affiliations from 2027-01-04",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t, "college")
			p.after(c.stored)
			p.after(c.edit)
			Equal(t, "harms", p.harms(), c.want)
		})
	}
}

func TestWhatTheBrakeDoesNotCount(t *testing.T) {
	for name, c := range map[string]struct{ stored, edit func(*employee) }{
		"a later end":                      {ending(20), ending(400)},
		"a rehire as a leader":             {ending(-20), func(e *employee) { e.Start, e.End, e.Leader = today, 0, true }},
		"tidying up during the end grace":  {ending(-1), func(e *employee) { e.Phone = "" }},
		"a later end that is entered late": {ending(-9), ending(400)},
		"a new permanent contract": {ending(-20), func(e *employee) {
			e.Start, e.End = today.Add(-1), 0
		}},
		"a move":            {fullyDescribed, func(e *employee) { e.Main[0].Unit = unitB }},
		"a promotion":       {asIs, func(e *employee) { e.Main[0].Code = 20001008 }},
		"a side job":        {asIs, func(e *employee) { e.Secondary = []job{adviser(5, unitB, today, 0)} }},
		"a first passport":  {asIs, func(e *employee) { e.Passport = "X1" }},
		"a first mobile":    {asIs, func(e *employee) { e.Mobile = "91000001" }},
		"a new reservation": {asIs, func(e *employee) { e.Reserved = true }},
		"a gap":             {fullyDescribed, func(e *employee) { e.Main[0].Unit = noUnit }},
		"a gap that is mended": {
			func(e *employee) { fullyDescribed(e); e.Main[0].Unit = noUnit },
			func(e *employee) { e.Main[0].Unit = unitA },
		},
		"the data of someone who has left": {
			func(e *employee) { fullyDescribed(e); e.End = today.Add(-9) },
			func(e *employee) { e.Reserved, e.Leader, e.Phone = false, false, "" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t, "college")
			p.after(c.stored)
			Equal(t, "harms of the first import", p.harms(), "")
			p.after(c.edit)
			Equal(t, "harms", p.harms(), "")
		})
	}
}

func TestAStoredDateThatArrivesCountsAsNothing(t *testing.T) {
	for name, planned := range map[string]func(*employee){
		"an end":  ending(2),
		"a start": func(e *employee) { e.Start = today.Add(20) },
		"a move":  func(e *employee) { e.Main = append(e.Main, adviser(5, unitB, today.Add(3), 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newPerson(t, "college")
			p.after(func(e *employee) { fullyDescribed(e); planned(e) })
			for day := today; day < today.Add(40); day++ {
				p.on(day)
				Equal(t, "harms on "+day.String(), p.harms(), "")
			}
		})
	}
}

func TestAnEndThatDisappearsBehindAGapIsCounted(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(-9))
	p.after(withRaw(raw{"sluttdato": `"00.00.0000"`}))
	p.after(withRaw(raw{"sluttdato": "null"}))
	Contains(t, p.harms(), "gain: ")
}

func TestLosingEverythingIsWorseThanLosingEmployment(t *testing.T) {
	p := newPerson(t, "university")
	p.on(today)
	p.held = hrimport.Kinds()
	p.after(retiring)
	retirement := p.Harms[0]
	p.Remove(id)
	p.on(today)
	Equal(t, "a yes to the retirement covers it", p.Harms[0].IsNoWorseThan(retirement), false)
}

func TestEachKindHasItsOwnCountOfPeople(t *testing.T) {
	brake := hrimport.NewBrake(1)
	Equal(t, "the first", brake.Admit(hrimport.Passage{Person: 1, Kind: hrimport.Access}), true)
	Equal(t, "the first again", brake.Admit(hrimport.Passage{Person: 1, Kind: hrimport.Access}), true)
	Equal(t, "the second", brake.Admit(hrimport.Passage{Person: 2, Kind: hrimport.Access}), false)
	Equal(t, "the second in another way", brake.Admit(hrimport.Passage{Person: 2, Kind: hrimport.Details}), true)
}
