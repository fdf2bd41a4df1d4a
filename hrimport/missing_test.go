package hrimport_test

import (
	"maps"
	"testing"

	"dfoimport/dfo/dfosim"
	. "dfoimport/internal/testenv"
)

var guardedKeys = []string{
	"fornavn", "etternavn", "fdato", "kjonn", "startdato", "sluttdato", "stillingId", "medarbeidergruppe",
	"medarbeiderundergruppe", "lederflagg", "reservasjonPublisering",
}

func TestAMissingKeyLeavesTheStoredValue(t *testing.T) {
	edits := map[string]func(*employee){
		"the position's stillingskode":  positionRaw(raw{"stillingskode": ""}),
		"the position's organisasjonId": positionRaw(raw{"organisasjonId": ""}),
	}
	all := raw{}
	edits["the position's stillingstittel"] = positionRaw(raw{"stillingstittel": ""})
	edits["dellonnsprosent"] = withRaw(raw{"dellonnsprosent": ""})
	for _, key := range guardedKeys {
		edits[key] = withRaw(raw{key: ""})
		all[key] = ""
	}
	edits["all of them"] = withRaw(maps.Clone(all))

	people := map[string]func(*employee){
		"a leader":           fullyDescribed,
		"an emeritus":        retiring,
		"a planned end":      ending(20),
		"a leaver":           ending(-9),
		"a coming hire":      func(e *employee) { e.Start = today.Add(40) },
		"a coming move":      func(e *employee) { e.Main = append(e.Main, adviser(5, unitB, today.Add(3), 0)) },
		"an adviser by code": func(e *employee) { e.Main[0].Code = adviser(0, 0, 0, 0).Code },
	}
	for key, edit := range edits {
		for who, stored := range people {
			t.Run(key+" for "+who, func(t *testing.T) {
				p := newPerson(t, "university")
				p.after(stored)
				p.after(edit)
				Equal(t, "changes", p.changes(), "")
			})
		}
	}
}

func TestAPlannedEndArrivesWithoutItsKey(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(2))
	p.after(withRaw(raw{"sluttdato": ""}))
	Equal(t, "on the last day", active(p.on(today.Add(2))), professor+" ends+2 main")
	Equal(t, "on the day after", active(p.on(today.Add(3))), "")
}

func TestANewPersonWithoutTheDatesHasAGap(t *testing.T) {
	for _, key := range []string{"startdato", "sluttdato"} {
		record := newPerson(t, "university").after(withRaw(raw{key: ""}))
		Equal(t, "active without "+key, record.Active, false)
		Equal(t, "problems without "+key, problems(record), "undated-position 30000001")
	}
}

func TestAComingHireWhomOnlyTheLaterAnswerKnowsStaysWithoutTheKey(t *testing.T) {
	p, later := newPerson(t, "university"), dfosim.Hire(id)
	later.Start, later.Main[0].Start = today.Add(2), today.Add(2)
	p.Remove(id)
	p.answerLater(later)
	p.on(today)
	later.Raw = raw{"stillingId": ""}
	p.answerLater(later)
	Equal(t, "active", active(p.on(today)), professor)
}

func TestALeaversSideJobIsNotOpenWithoutTheKey(t *testing.T) {
	record := newPerson(t, "university").after(func(e *employee) {
		e.Raw, e.Secondary = raw{"stillingId": "99999999", "sluttdato": ""}, []job{adviser(5, unitB, 0, 0)}
	})
	Equal(t, "active", record.Active, false)
}

func TestAnOldEndSaysNothingOfANewContract(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(-20))
	record := p.after(func(e *employee) { e.Start, e.End, e.Raw = today, 0, raw{"sluttdato": ""} })
	Equal(t, "problems", problems(record), "undated-position 30000001")
}

func TestALeaverLosesSideJobsThatHRLeftOpen(t *testing.T) {
	p := newPerson(t, "university")
	p.after(func(e *employee) { e.Secondary = []job{adviser(5, unitB, 0, 0), adviser(6, unitA, today.Add(20), 0)} })
	record := p.after(func(e *employee) { e.Raw, e.End = raw{"stillingId": "99999999"}, today })
	Equal(t, "on the last day", active(record), "ANSATT/tekadm@120000 ends+0")
	Equal(t, "next change", record.NextChange, today.Add(1))
	Equal(t, "on the day after", p.on(today.Add(1)).IsCurrent(), false)
}
