package hrimport_test

import (
	"net/http"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func TestAComingMove(t *testing.T) {
	p := newPerson(t, "university")
	record := p.after(func(e *employee) {
		next := adviser(5, unitB, today.Add(3), 0)
		next.Group, next.Subgroup = 9, 94
		e.Leader, e.Main = true, append(e.Main, next)
	})
	Equal(t, "before", active(record), professor+" main, TILKNYTTET/ekst_partner@120000")
	Equal(t, "its start", record.Affiliations[1].Start, today.Add(3))
	Equal(t, "next change", record.NextChange, today.Add(3))
	Equal(t, "title", record.Titles.Work.NB, "Professor")
	Equal(t, "leader of", record.LeaderOf, []intermediate.Stedkode{"110000"})

	record = p.on(today.Add(3))
	Equal(t, "after", active(record), "TILKNYTTET/ekst_partner@120000 main")
	Equal(t, "title", record.Titles.Work.NB, "Seniorrådgiver")
	Equal(t, "leader of", record.LeaderOf, []intermediate.Stedkode{"120000"})
}

// answerLater makes the simulator show another employee for days after today. With no id it is IKKE ANSATT.
func (p *person) answerLater(later employee) {
	future := dfotest.New(later)
	p.SetFault(func(w http.ResponseWriter, r dfotest.Request) bool {
		if r.Day > p.Today {
			future.Respond(w, r.Question)
		}
		return r.Day > p.Today
	})
}

func TestTheLaterAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		later            func(*employee)
		active, problems string
		nextChange       int
	}{
		"IKKE ANSATT removes nothing": {func(e *employee) { e.ID = 0 }, professor + " main", "", 0},
		"99999999 adds nothing": {func(e *employee) {
			e.Raw, e.Secondary = raw{"stillingId": "99999999"}, []job{adviser(5, unitB, today.Add(1), 0)}
		}, professor + " main", "", 0},
		"a secondary one has its own dates":         {func(e *employee) { e.Secondary = []job{adviser(5, unitB, today.Add(2), today.Add(9))} }, professor + " main, ANSATT/tekadm@120000 ends+9", "", 10},
		"with no holder start it is the later date": {func(e *employee) { e.Main = []job{adviser(5, unitB, 0, 0)} }, professor + " main, ANSATT/tekadm@120000", "", 6},
		"a gap gives a problem and a wake-up":       {func(e *employee) { e.Main = []job{adviser(5, noUnit, today.Add(2), 0)} }, professor + " main", "unknown-unit 10000077", 2},
	} {
		t.Run(name, func(t *testing.T) {
			p, later := newPerson(t, "university"), dfosim.Hire(id)
			later.LastName = "Later"
			c.later(&later)
			p.answerLater(later)
			record := p.on(today)
			Equal(t, "active", active(record), c.active)
			Equal(t, "problems", problems(record), c.problems)
			Equal(t, "cases", len(p.Cases), len(record.Problems))
			Equal(t, "days to the next change", max(0, int(record.NextChange-today)), c.nextChange)
			Equal(t, "name", record.LastName, "Prøvestad")
		})
	}
}

func TestANewContractInTheSamePositionLeavesNoHole(t *testing.T) {
	p, later := newPerson(t, "university"), dfosim.Hire(id)
	later.Start = today.Add(4)
	p.answerLater(later)
	record := p.after(func(e *employee) { e.End = today.Add(-1) })
	Equal(t, "active", active(record), professor)
	Equal(t, "next change", record.NextChange, today.Add(4))
}

func TestSomeoneWhomOnlyTheLaterAnswerKnows(t *testing.T) {
	p, later := newPerson(t, "university"), dfosim.Hire(id)
	later.Start, later.Main[0].Start = today.Add(2), today.Add(2)
	p.Remove(id)
	p.answerLater(later)
	record := p.on(today)
	Equal(t, "active", active(record), professor)
	Equal(t, "name", record.LastName, "Prøvestad")
	Equal(t, "title", record.Titles.Work, intermediate.Title{})
}

func TestAPositionThatIsNoLongerNamed(t *testing.T) {
	p := newPerson(t, "college")
	p.after(func(e *employee) {
		e.Secondary = []job{adviser(5, unitB, today.Add(2), 0)}
		e.Secondary[0].Code = 0
	})
	Equal(t, "before", active(p.Record), professor+" main, ANSATT/tekadm@120000")

	record := p.after(func(e *employee) { e.Raw, e.Secondary = raw{"stillingId": "99999999"}, nil })
	Equal(t, "the started one ends yesterday, the other is dropped", active(record), professor+" ends-1")
	Equal(t, "next change", record.NextChange, today.Add(3))
	Equal(t, "a later fetch does not extend it", active(p.on(today.Add(2))), professor+" ends-1")
	Equal(t, "after the grace", p.on(today.Add(3)).Affiliations, nil)

	p = newPerson(t, "college")
	p.on(today)
	record = p.after(func(e *employee) { e.Raw, e.End = raw{"stillingId": "99999999"}, today.Add(-3) })
	Equal(t, "an earlier sluttdato counts", active(record), professor+" ends-3")
}

func TestBlockedByEksternbruker(t *testing.T) {
	p := newPerson(t, "college")
	record := p.after(withRaw(raw{"eksternbruker": "false"}))
	Equal(t, "blocked", record.Blocked, intermediate.NotExternalUser)
	Equal(t, "active", active(record), "")
	Equal(t, "unreadable keeps the block", p.after(withRaw(raw{"eksternbruker": `"?"`})).Blocked, intermediate.NotExternalUser)
	Equal(t, "unblocking gives no end grace", active(p.after(withRaw(raw{"stillingId": "99999999"}))), "")
}

func TestGone(t *testing.T) {
	p := newPerson(t, "college")
	before := p.after(func(e *employee) { e.Passport, e.Reserved, e.Leader, e.End = "X1", true, true, today.Add(9) })
	p.Remove(id)
	Equal(t, "record", p.on(today), &intermediate.Record{
		Format: 1, Institution: "college", ID: id, Date: today, Blocked: intermediate.Gone, FirstName: "Ingvild", LastName: "Prøvestad",
		BirthDate: before.BirthDate, Gender: "X", IDs: before.IDs, Reserved: true,
	})
	p.Put(dfosim.Hire(id))
	Equal(t, "rehired", active(p.on(today)), professor+" main")

	p = newPerson(t, "college")
	p.Remove(id)
	Equal(t, "an id never stored", p.on(today), nil)
}

var gaps = map[string]func(*employee){
	"unmapped-position 20007777":     func(e *employee) { e.Main[0].Code, e.Main[0].Category = 20007777, 0 },
	"vacant-position 30000001":       func(e *employee) { e.Main[0].Vacant = true },
	"undated-position 30000001":      withRaw(raw{"startdato": `"?"`}),
	"unknown-unit 10000077":          func(e *employee) { e.Main[0].Unit = noUnit },
	"position-without-unit 30000001": func(e *employee) { e.Main[0].Unit = 0 },
}

func TestAGapTakesNothingAway(t *testing.T) {
	for problem, gap := range gaps {
		t.Run(problem, func(t *testing.T) {
			p := newPerson(t, "university")
			before := p.after(func(e *employee) { e.Leader = true })
			record := p.after(func(e *employee) { gap(e); e.End = today.Add(20) })
			Equal(t, "active", active(record), professor+" ends+20 main kept")
			Equal(t, "problems", problems(record), problem)
			Equal(t, "case", p.Cases[0].Name(), string(record.Problems[0].Code)+":"+record.Problems[0].Detail)
			Equal(t, "leader of", record.LeaderOf, before.LeaderOf)
			Equal(t, "title", record.Titles.Work, before.Titles.Work)
			Equal(t, "it still ends", active(p.on(today.Add(21))), "")
		})
	}
}

func TestAGapGivesNothingBack(t *testing.T) {
	for problem, gap := range gaps {
		for daysAgo, want := range map[int]string{1: professor + " main kept", 2: ""} {
			p := newPerson(t, "university")
			p.after(func(e *employee) { e.End = today.Add(-daysAgo) })
			Equal(t, problem, active(p.after(func(e *employee) { gap(e); e.End = 0 })), want)
		}
	}
}

func TestGapsInOtherPlaces(t *testing.T) {
	const both = professor + " ends+30 main, ANSATT/tekadm@120000 ends+9 kept"
	for name, c := range map[string]struct {
		edit   func(*employee)
		active string
		leader bool
	}{
		"a new main position keeps the last main one": {func(e *employee) { e.Main = []job{adviser(6, noUnit, 0, 0)} }, professor + " ends+30 main kept, ANSATT/tekadm@120000 ends+9", false},
		"so does an unreadable one":                   {withRaw(raw{"stillingId": `"?"`}), professor + " ends+30 main kept, ANSATT/tekadm@120000 ends+9", false},
		"an unreadable end keeps the stored end":      {withRaw(raw{"sluttdato": `"?"`}), professor + " ends+30 main kept, ANSATT/tekadm@120000 ends+9", true},
		"a vacant secondary one":                      {func(e *employee) { e.Secondary[0].Vacant = true }, both, true},
		"an unreadable list of secondary ones":        {withRaw(raw{"tilleggsstilling": `"?"`}), both, true},
		"an old period does not take it": {func(e *employee) {
			e.Secondary = []job{adviser(5, noUnit, 0, today.Add(-99)), adviser(5, noUnit, today.Add(-9), today.Add(9))}
		}, both, true},
		"nor one that it was split from": {func(e *employee) {
			e.Secondary = []job{adviser(5, noUnit, today.Add(-9), today.Add(-2)), adviser(5, noUnit, today.Add(-1), today.Add(9))}
		}, both, true},
		"an unreadable secondary id extends nothing": {withRaw(raw{"tilleggsstilling": `{"stillingId": "x", "startdato": "2020-01-01"}`}), both, true},
		"a secondary one that becomes the main one": {func(e *employee) { e.Main, e.Secondary = []job{adviser(5, noUnit, 0, 0)}, nil },
			professor + " ends+30 main kept, ANSATT/tekadm@120000 ends+30 kept", false},
		"a new secondary one keeps no other": {func(e *employee) { e.Secondary = []job{adviser(6, noUnit, 0, 0)} }, professor + " ends+30 main", true},
		"an explicit none is no gap":         {func(e *employee) { e.Main[0].Code = 20009999 }, "ANSATT/tekadm@120000 ends+9", true},
	} {
		p := newPerson(t, "university")
		p.after(func(e *employee) {
			e.Leader, e.End, e.Secondary = true, today.Add(30), []job{adviser(5, unitB, today.Add(-9), today.Add(9))}
		})
		record := p.after(c.edit)
		Equal(t, name, active(record), c.active)
		Equal(t, name+": leader", len(record.LeaderOf) > 0, c.leader)
	}
}

func TestAdvanceWithoutDFO(t *testing.T) {
	p := newPerson(t, "university")
	stored := p.after(func(e *employee) { e.End, e.Secondary = today, []job{adviser(5, unitB, today.Add(30), 0)} })
	p.Today = today.Add(2)
	decision := Must(p.Decide(hrimport.Input{ID: id, Stored: stored}))(t)
	Equal(t, "active", decision.Record.Active, false)
	Equal(t, "next change", decision.Record.NextChange, calendar.MustParse("2027-01-28"))
	Equal(t, "harms", decision.Harms, nil)
}

func TestAGapLastsFromOnePeriodIntoTheNext(t *testing.T) {
	p := newPerson(t, "university")
	periods := func(unit int) func(*employee) {
		return func(e *employee) {
			e.Raw, e.Secondary = raw{"stillingId": `""`}, []job{adviser(5, unit, 0, today.Add(20)), adviser(5, unit, today.Add(21), today.Add(200))}
		}
	}
	p.after(periods(unitB))
	p.after(periods(noUnit))
	for day := today; day < today.Add(25); day++ {
		Equal(t, day.String(), p.on(day).Active, true)
	}
}

func TestAShortComingContractOutlastsTheLookAhead(t *testing.T) {
	p, later := newPerson(t, "university"), dfosim.Hire(id)
	later.Start, later.End, later.Main = today.Add(3), today.Add(6), []job{adviser(5, unitB, today.Add(3), 0)}
	p.answerLater(later)
	p.after(withRaw(raw{"stillingId": "99999999"}))
	p.SetFault(nil)
	Equal(t, "the next day", active(p.on(today.Add(1))), "ANSATT/tekadm@120000 ends+6")
	Equal(t, "next change", p.Record.NextChange, today.Add(3))
	Equal(t, "if it does not begin", active(p.on(today.Add(3))), "")
}
