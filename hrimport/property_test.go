package hrimport_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line can still choose another.
	os.Exit(m.Run())
}

// career draws an employee whose dates lie around a day.
func career(t *rapid.T, around calendar.Date) employee {
	day := func(label string) calendar.Date { return around.Add(rapid.IntRange(-20, 40).Draw(t, label)) }
	end := func(start calendar.Date) calendar.Date {
		if rapid.Bool().Draw(t, "open") {
			return 0
		}
		return max(start, day("end"))
	}
	e := dfosim.Hire(id)
	e.Start = day("start")
	e.End, e.Main[0].Start = end(e.Start), e.Start
	e.Reserved, e.Leader = rapid.Bool().Draw(t, "reserved"), rapid.Bool().Draw(t, "leader")
	e.Main[0].Unit = rapid.SampledFrom([]int{unitA, unitB}).Draw(t, "unit")
	for position := range intermediate.ID(rapid.IntRange(0, 2).Draw(t, "secondary")) {
		start := max(e.Start, day("secondary start"))
		e.Secondary = append(e.Secondary, adviser(5+position, rapid.SampledFrom([]int{unitA, unitB}).Draw(t, "unit"), start, calendar.Earliest(end(start), e.End)))
	}
	return e
}

// places gives the units where the dates alone say that the employee has access.
func places(e employee, grace intermediate.Grace, day calendar.Date) (units []intermediate.ID) {
	main := e.Main[0]
	main.End = e.End
	for _, job := range append(slices.Clone(e.Secondary), main) {
		if day >= job.Start.Add(-grace.Start) && (job.End.IsZero() || day <= job.End.Add(grace.End)) && e.IsVisibleOn(day) {
			units = append(units, intermediate.ID(job.Unit))
		}
	}
	slices.Sort(units)
	return slices.Compact(units)
}

func TestFollowingNextChangeMissesNoStartOrEnd(t *testing.T) {
	people := []*person{newPerson(t, "university"), newPerson(t, "college")}
	rapid.Check(t, func(t *rapid.T) {
		clockChange := calendar.MustParse(rapid.SampledFrom([]string{"2027-03-28", "2027-10-31"}).Draw(t, "clock change"))
		p, e := people[rapid.IntRange(0, 1).Draw(t, "profile")], career(t, clockChange)
		p.t, p.Decision = t, hrimport.Decision{}
		p.Put(e)
		now := clockChange.Add(-25).Midnight()
		for record := p.on(calendar.Of(now)); calendar.Of(now) < clockChange.Add(50); now = now.Add(time.Hour) {
			if !record.NextChange.IsZero() && !record.NextChange.Midnight().After(now) {
				record = p.on(calendar.Of(now))
			}
			var stored []intermediate.ID
			for _, a := range record.ActiveAffiliations() {
				stored = append(stored, a.OrgUnit)
			}
			if slices.Sort(stored); !slices.Equal(stored, places(e, p.Profile.Grace, calendar.Of(now))) {
				t.Fatalf("at %s the stored record is active at %v", now, stored)
			}
		}
	})
}

func TestHistoryLeavesNoTraceWithoutGapsOrEndGrace(t *testing.T) {
	p := newPerson(t, "university")
	rapid.Check(t, func(t *rapid.T) {
		p.t, p.Decision = t, hrimport.Decision{}
		for range rapid.IntRange(1, 4).Draw(t, "changes") {
			if p.Put(career(t, today)); rapid.Bool().Draw(t, "gone") {
				p.Remove(id)
			}
			p.on(today)
		}
		p.Put(career(t, today))
		withHistory := p.on(today)
		p.Decision = hrimport.Decision{}
		Equal(t, "record", withHistory, p.on(today))
	})
}

func TestAHoldOfAccessLosesNoDayThatEitherSideGives(t *testing.T) {
	p := newPerson(t, "college")
	rapid.Check(t, func(t *rapid.T) {
		p.t, p.Decision, p.held = t, hrimport.Decision{}, nil
		p.Put(career(t, today))
		stored := p.on(today)
		before := p.Decision
		p.Put(career(t, today))
		passed := p.on(today)

		p.Decision = before
		p.held = slices.DeleteFunc(hrimport.Kinds(), func(kind hrimport.Kind) bool { return kind == hrimport.Gain })
		held := p.on(today)
		for day := today; day <= today.Add(60); day++ {
			if (stored.On(day).Active || passed.On(day).Active) && !held.On(day).Active {
				t.Fatalf("access is lost on %s", day)
			}
		}
	})
}

func TestSort(t *testing.T) {
	now := today.Midnight().Add(time.Hour)
	sort := func(fields string, delayed bool) hrimport.Triage {
		return hrimport.TriageMessage(message.Message{Body: []byte(`{"id": 1, "uri": "dfo:ansatte"` + fields + `}`), Delayed: delayed}, intermediate.Grace{Start: 6}, now)
	}
	valid := func(days int) string { return fmt.Sprintf(`, "gyldigEtter": "%s"`, today.Add(days)) }
	Equal(t, "a plain message is urgent", sort("", false).Urgent, true)
	Equal(t, "a returning one is not", sort(`, "nbf": 5`, true).Urgent, false)
	Equal(t, "a future nbf", sort(fmt.Sprint(`, "nbf": `, now.Unix()+1), false).State, hrimport.Waiting)
	Equal(t, "nbf now", sort(fmt.Sprint(`, "nbf": `, now.Unix()), false).State, hrimport.Accepted)
	Equal(t, "a bad nbf", sort(`, "nbf": "soon"`, false).State, hrimport.Parked)
	Equal(t, "another uri", sort(`, "uri": "dfo:other"`, false).State, hrimport.Ignored)
	Equal(t, "a future gyldigEtter is imported now", sort(valid(30), false).State, hrimport.Accepted)
	Equal(t, "and planned twice", sort(valid(30), false).WakeUps, []time.Time{today.Add(24).Midnight(), today.Add(30).Midnight()})
	Equal(t, "only the future is planned", sort(valid(6), false).WakeUps, []time.Time{today.Add(6).Midnight()})
	Equal(t, "today is not", sort(valid(0), false).WakeUps, nil)
}

func TestRetryDelay(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: 5 * time.Second, 1: 10 * time.Second, 9: 2560 * time.Second, 10: time.Hour, 5000: time.Hour} {
		Equal(t, fmt.Sprint(failures), hrimport.RetryDelay(failures), want)
	}
}

func TestAGapChangesNobodysAccessThatDay(t *testing.T) {
	people := []*person{newPerson(t, "university"), newPerson(t, "college")}
	rapid.Check(t, func(t *rapid.T) {
		p, e := people[rapid.IntRange(0, 1).Draw(t, "profile")], career(t, today)
		p.t, p.Decision = t, hrimport.Decision{}
		if len(e.Secondary) == 2 && rapid.Bool().Draw(t, "two periods in one position") {
			e.Secondary[1].Position, e.Secondary[1].Unit = e.Secondary[0].Position, e.Secondary[0].Unit
		}
		p.Put(e)
		day := today.Add(rapid.IntRange(0, 10).Draw(t, "day"))
		whole := fmt.Sprint(p.on(day).ActiveAffiliations())
		record := p.after(func(e *employee) {
			for _, jobs := range [][]job{e.Main, e.Secondary} {
				for i := range jobs {
					jobs[i].Unit = noUnit
				}
			}
		})
		Equal(t, "active affiliations", fmt.Sprint(record.ActiveAffiliations()), whole)
	})
}
