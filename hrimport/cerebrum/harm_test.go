package cerebrum_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

// wrongAnswers gives a wrong value for each key. Each is also tried as null, and as missing.
var (
	wrongAnswers = map[string]string{
		"fornavn": `"XXXX"`, "etternavn": `"Anonym"`, "fdato": `"1900-01-01"`, "kjonn": `"M"`, "fnr": `"01515000100"`,
		"annenId": `{"idType": "02", "idLand": "SE", "idNr": "X0"}`, "tittel": `"?"`, "telefonnummer": `"22000000"`,
		"mobilnummer": `"90000000"`, "lederflagg": "true", "reservasjonPublisering": "false",
		"startdato": `"2099-01-01"`, "sluttdato": `"2001-01-01"`, "stillingId": "99999999", "medarbeidergruppe": "1",
		"medarbeiderundergruppe": "1", "tilleggsstilling": "[]",
	}
	wrongPositions = map[string]string{"stillingskode": "20009999", "organisasjonId": "7", "stillingskat": "[]"}
)

// TestOneWrongFieldHarmsNoMoreThanTheLimit goes through each key of DFØ's answers. It fetches singly, as messages
// do, since a sync would hold a kind for everyone.
func TestOneWrongFieldHarmsNoMoreThanTheLimit(t *testing.T) {
	const limit = 2
	keys := slices.Concat(slices.Sorted(maps.Keys(wrongAnswers)), slices.Sorted(maps.Keys(wrongPositions)))
	for some := range slices.Chunk(keys, 5) {
		t.Run(some[0], func(t *testing.T) {
			f := newFixture(t)
			staff := variedStaff()
			var ids []intermediate.ID
			for _, e := range staff {
				ids = append(ids, e.ID)
			}
			for _, key := range some {
				for _, value := range []string{wrongAnswers[key] + wrongPositions[key], "null", ""} {
					Exec(t, f.Database, `TRUNCATE holds`)
					f.Importer.BrakeLimit = len(staff)
					f.DFO.Put(staff...)
					f.Fetch(ids...)
					f.retry()
					before := f.factsByPerson()

					Exec(t, f.Database, `TRUNCATE passed_losses`)
					f.Importer.BrakeLimit = limit
					for _, id := range ids {
						f.DFO.Change(id, withWrong(key, value))
					}
					f.Fetch(ids...)
					f.retry()
					for kind, harmed := range harmsBetween(before, f.factsByPerson()) {
						if harmed > limit {
							t.Errorf("with %s: %s, %d people are harmed in %s", key, value, harmed, kind)
						}
					}
				}
			}
		})
	}
}

// variedStaff has four of each sort, so that any sort could exceed the limit.
func variedStaff() []employee {
	today := calendar.Of(time.Now())
	sorts := []func(*employee){
		func(e *employee) { e.Leader, e.Reserved, e.Title, e.Mobile = true, true, "Inst.leder", "91000001" },
		func(e *employee) { e.NationalID, e.Passport = "", fmt.Sprint("X", e.ID) },
		func(e *employee) { e.Main[0].Group, e.Main[0].Subgroup, e.End = 9, 93, today.Add(300) },
		func(e *employee) { e.Main[0].Group, e.Main[0].Subgroup = 8, 50 },
		func(e *employee) { e.End = today.Add(-9) },
		func(e *employee) {
			e.Main[0].Group, e.Main[0].Subgroup = 9, 95
			e.Secondary = []dfosim.Job{secondary(e.ID, 10000002)}
		},
	}
	var staff []employee
	for i := range 4 * len(sorts) {
		e := dfosim.Hire(intermediate.ID(i + 1))
		sorts[i%len(sorts)](&e)
		staff = append(staff, e)
	}
	return staff
}

func withWrong(key, value string) func(*employee) {
	return func(e *employee) {
		wrong := map[string]string{key: value}
		if _, isPositions := wrongPositions[key]; isPositions {
			e.Main[0].Raw = wrong
		} else {
			e.Raw = wrong
		}
	}
}

// factsByPerson leaves out affiliations that have ended.
func (f *fixture) factsByPerson() map[string][]string {
	facts := map[string][]string{}
	for _, line := range f.Lines(`SELECT person || ' ' || fact FROM facts WHERE fact NOT LIKE 'aff % ended'`) {
		person, fact, _ := strings.Cut(line, " ")
		facts[person] = append(facts[person], fact)
	}
	return facts
}

// harmsBetween counts the people with each kind of harm, from Cerebrum's rows alone.
func harmsBetween(before, after map[string][]string) map[hrimport.Kind]int {
	harmed := map[hrimport.Kind]int{}
	for person, now := range after {
		had := func(prefix string) bool { return hasFact(before[person], prefix) }
		has := func(prefix string) bool { return hasFact(now, prefix) }
		lostSome := func(prefixes ...string) bool {
			return slices.ContainsFunc(before[person], func(fact string) bool {
				isOfKind := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(fact, prefix) })
				return isOfKind && !slices.Contains(now, fact)
			})
		}
		const affiliated, employed, leading = "aff DFO_SAP", "aff DFO_SAP ANSATT", "group adm-leder"
		stays := had(affiliated) && has(affiliated)
		for kind, isHarmed := range map[hrimport.Kind]bool{
			hrimport.Access:      (had(affiliated) && !has(affiliated)) || (had(employed) && !has(employed)),
			hrimport.Gain:        (!had(affiliated) && has(affiliated)) || (!had(employed) && has(employed)),
			hrimport.Reservation: stays && lostSome(reservations),
			hrimport.Identity:    stays && lostSome("name", "born", "id"),
			hrimport.Leadership:  stays && had(leading) != has(leading),
			hrimport.Details:     stays && (lostSome("phone", "title PERSONALTITLE") || (had("title WORK") && !has("title WORK"))),
		} {
			if isHarmed {
				harmed[kind]++
			}
		}
	}
	return harmed
}

func hasFact(facts []string, prefix string) bool {
	return slices.ContainsFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, prefix) })
}
