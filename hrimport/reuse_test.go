package hrimport_test

import (
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	. "dfoimport/internal/testenv"
)

// someoneElse gives the employee number to another human being, at another unit.
func someoneElse(e *employee) {
	other := dfosim.Hire(777)
	e.FirstName, e.LastName = "Dávvet", "Fabelvik"
	e.BirthDate, e.NationalID = other.BirthDate, other.NationalID
	e.Phone = "22000777"
	e.Main[0].Unit = unitB
}

func TestAReusedNumberChangesNothingButAReservationOrAnEnd(t *testing.T) {
	p := newPerson(t, "university")
	p.on(today)
	p.after(someoneElse)
	Equal(t, "changes", p.changes(), "problems: (none) → number-reused 1")
	Equal(t, "harms, which a release could let through", p.harms(), "")
	Equal(t, "case", p.Cases[0].Detail, "we have Ingvild Prøvestad, born 1950-01-02; DFØ now has Dávvet Fabelvik, born 1952-02-17")

	p.after(func(e *employee) { e.Reserved = true })
	Equal(t, "a reservation", p.changes(), "reserved: false → true")
	p.after(func(e *employee) { e.Reserved = false })
	Equal(t, "which is not lifted", p.changes(), "")

	record := p.after(ending(-1))
	Equal(t, "after an end", record.Active, false)
	Equal(t, "name", record.LastName, "Prøvestad")
	Equal(t, "cases", p.Cases, nil)
}

func TestAReusedNumberGivesALeaverNothingBack(t *testing.T) {
	p := newPerson(t, "university")
	p.after(ending(-9))
	record := p.after(func(e *employee) { someoneElse(e); e.Start, e.End = today, 0 })
	Equal(t, "active", record.Active, false)
	Equal(t, "case", p.Cases[0].Name(), "number-reused:1")
}

func TestAnAnswerSettlesAReusedNumber(t *testing.T) {
	for _, isSame := range []bool{true, false} {
		p := newPerson(t, "university")
		p.on(today)
		p.after(someoneElse)
		p.held = hrimport.Kinds()
		p.answers = []hrimport.Answer{{Employee: id, Same: isSame, About: p.Claimed(p.Source)}}
		record := p.on(today)
		Equal(t, "name", record.Name(), "Dávvet Fabelvik")
		Equal(t, "active", active(record), "ANSATT/vitenskapelig@120000 main")
		Equal(t, "cases", p.Cases, nil)

		p.after(func(e *employee) {
			e.FirstName, e.LastName, e.BirthDate, e.NationalID = "Mei", "Testli", today.Add(-9000), ""
		})
		Equal(t, "a third person is in doubt again", p.changes(), "problems: (none) → number-reused 1")
	}
}

func TestAMarriageOrACorrectedBirthDateIsNoReuse(t *testing.T) {
	for _, edit := range []func(*employee){
		func(e *employee) { e.FirstName, e.LastName = "Dávvet", "Fabelvik" },
		func(e *employee) { e.BirthDate, e.NationalID = today.Add(-9000), "" },
	} {
		p := newPerson(t, "university")
		p.on(today)
		p.after(edit)
		Equal(t, "reused", p.IsNumberReused, false)
		Contains(t, p.harms(), "identity: ")
	}
}
