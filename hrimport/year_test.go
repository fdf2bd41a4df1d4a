package hrimport_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg"
	"dfoimport/orgreg/orgregsim"
)

const (
	universitySize = 10000
	defaultLimit   = 50
	waveSize       = 120
)

// university is fetched as the daemon would: each person when HR changes them, and on their next change.
type university struct {
	*person
	random *rand.Rand
	staff  []employee
	stored map[intermediate.ID]hrimport.Decision
	due    map[calendar.Date][]intermediate.ID
	brake  *hrimport.Brake
	// held counts the people, by day and kind.
	held map[string]int
}

func TestAnOrdinaryYearHoldsOnlyItsWaveOfLeavers(t *testing.T) {
	newYear := calendar.New(2027, time.January, 1)
	autumn := calendar.New(2027, time.August, 1)
	wave := calendar.New(2027, time.June, 15)
	u := newUniversity(t, newYear.Add(-1))

	for u.Today = newYear; u.Today < newYear.Add(365); u.Today++ {
		u.brake = hrimport.NewBrake(defaultLimit)
		switch u.Today {
		case newYear:
			u.startSemester(autumn.Add(-1))
		case autumn:
			u.startSemester(newYear.Add(364))
		case autumn.Add(10):
			u.change(300, u.hasEndedOn(autumn.Add(-1)), func(e *employee) { e.End = u.Today.Add(300) })
		}
		if u.Today == wave {
			u.change(waveSize, u.isPermanent, func(e *employee) { e.End, e.Secondary = u.Today.Add(15), nil })
		} else {
			u.ordinaryDay()
		}
		for _, id := range u.due[u.Today] {
			u.fetch(id)
		}
	}
	Equal(t, "held", u.held, map[string]int{wave.String() + " access": waveSize - defaultLimit})
}

func newUniversity(t *testing.T, day calendar.Date) *university {
	u := &university{
		person: newPerson(t, "university"),
		random: rand.New(rand.NewPCG(1, 0)),
		stored: map[intermediate.ID]hrimport.Decision{},
		due:    map[calendar.Date][]intermediate.ID{},
		held:   map[string]int{},
	}
	u.Today = day
	u.Units = orgreg.Index{}
	for _, unit := range orgregsim.Units() {
		u.Units[fmt.Sprint(unit.DFOID)] = unit.Stedkode
	}
	u.staff = dfosim.Invent(universitySize, 1, day)
	u.Put(u.staff...)
	census := Must(u.client.Census(context.Background(), day))(t)
	for _, id := range census.IDs() {
		snapshot, _ := census.Snapshot(id)
		u.store(id, snapshot)
	}
	return u
}

func (u *university) startSemester(lastDay calendar.Date) {
	for range 400 {
		u.hire(lastDay)
	}
	u.change(200, u.isPermanent, u.move)
	u.change(200, u.isPermanent, func(e *employee) {
		e.Secondary = append(e.Secondary, adviser(60000000+e.ID, unitB, u.Today, lastDay))
	})
}

func (u *university) ordinaryDay() {
	u.hire(0)
	u.change(2, u.isPermanent, u.move)
	u.change(2, u.isPermanent, func(e *employee) { e.End, e.Secondary = u.Today.Add(90), nil })
	u.change(1, u.isPermanent, retiring)
	u.change(1, u.isPermanent, func(e *employee) { e.LastName += " Gift" })
	u.change(1, u.isPermanent, func(e *employee) { e.Leader, e.Reserved = !e.Leader, !e.Reserved })
	u.change(3, u.isPermanent, func(e *employee) { e.Mobile = fmt.Sprintf("9%07d", u.random.IntN(1e7)) })
	u.change(1, func(e *employee) bool { return e.End > u.Today }, func(e *employee) { e.End = 0 })
	// HR tidies up after everyone who has left, whole semesters at a time.
	u.change(universitySize, u.hasEndedOn(u.Today.Add(-14)), func(e *employee) {
		e.Raw, e.Phone, e.Leader, e.Reserved = raw{"stillingId": "99999999"}, "", false, false
	})
}

func (u *university) isPermanent(e *employee) bool {
	return e.End.IsZero() && e.Start < u.Today && len(e.Main) == 1 && e.Main[0].Group == 1
}

func (u *university) hasEndedOn(day calendar.Date) func(*employee) bool {
	return func(e *employee) bool { return e.End == day }
}

func (u *university) move(e *employee) {
	e.Main = append(e.Main, adviser(70000000+e.ID, unitB, u.Today.Add(u.random.IntN(30)), 0))
	u.due[e.Main[1].Start] = append(u.due[e.Main[1].Start], e.ID) // DFØ announces it with gyldigEtter.
}

func (u *university) hire(lastDay calendar.Date) {
	e := dfosim.Hire(dfosim.FirstID + intermediate.ID(len(u.staff)))
	e.Start, e.End = u.Today, lastDay
	e.Leader, e.Reserved = u.random.IntN(5) == 0, u.random.IntN(5) == 0
	u.Put(e)
	u.staff = append(u.staff, e)
	u.fetch(e.ID)
}

// change edits up to a number of the employees who fit.
func (u *university) change(count int, fits func(*employee) bool, edit func(*employee)) {
	first := u.random.IntN(len(u.staff))
	for i := 0; i < len(u.staff) && count > 0; i++ {
		if e := &u.staff[(first+i)%len(u.staff)]; fits(e) {
			edit(e)
			u.Put(*e)
			u.fetch(e.ID)
			count--
		}
	}
}

func (u *university) fetch(id intermediate.ID) {
	u.store(id, Must(u.client.Fetch(context.Background(), id, u.Today))(u.t))
}

func (u *university) store(id intermediate.ID, snapshot *dfo.Snapshot) {
	before := u.stored[id]
	isHeld := func(harm hrimport.Harm) bool {
		if u.brake.Admit(hrimport.Passage{Person: id, Kind: harm.Kind}) {
			return false
		}
		u.held[fmt.Sprint(u.Today, " ", harm.Kind)]++
		return false // An operator releases it the same day.
	}
	after := Must(u.Decide(hrimport.Input{ID: id, Stored: before.Record, Fetched: snapshot, IsHeld: isHeld}))(u.t)
	u.stored[id] = after
	if after.Record != nil {
		u.due[after.Record.NextChange] = append(u.due[after.Record.NextChange], id)
	}
}
