package hrimport_test

import (
	"strings"
	"testing"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

func TestAnAffiliationHasItsJob(t *testing.T) {
	for given, want := range map[string]string{`"100.00"`: "100.00", `37.5`: "37.50", `" 20,5"`: "20.50", `"0"`: "0.00", `"NaN"`: "", `-1`: "", `null`: ""} {
		record := newPerson(t, "university").after(withRaw(raw{"dellonnsprosent": given}))
		Equal(t, given, record.Affiliations[0].Job, intermediate.Job{JobCode: "1013", JobTitle: "Professor", Percentage: want})
	}
}

func TestAffiliationsOfANewPerson(t *testing.T) {
	secondary := func(jobs ...job) func(*employee) { return func(e *employee) { e.Secondary = jobs } }
	categories := func(list string) func(*employee) {
		return positionRaw(raw{"stillingskode": `""`, "stillingskat": list})
	}
	for name, c := range map[string]struct {
		edit             func(*employee)
		active, problems string
		nextChange       int
	}{
		"the code decides before the category": {func(e *employee) { e.Main[0].Category = dfosim.Administrative }, professor + " main", "", 0},
		"the group decides before the code":    {withRaw(raw{"medarbeidergruppe": `"09"`, "medarbeiderundergruppe": "93"}), "TILKNYTTET/emeritus@110000 main", "", 0},
		"the group needs no code or category":  {func(e *employee) { e.Main[0] = job{Position: 5, Unit: unitA, Group: 9, Subgroup: 95} }, "TILKNYTTET/gjesteforsker@110000 main", "", 0},
		"a letter as group falls through":      {withRaw(raw{"medarbeidergruppe": `"B"`}), professor + " main", "", 0},
		"a group of none stops the search":     {func(e *employee) { e.Main[0].Group, e.Main[0].Subgroup = 8, 50 }, "", "", 0},
		"a code of none stops the search":      {func(e *employee) { e.Main[0].Code = 20009999 }, "", "", 0},
		"the group is not for secondary ones": {func(e *employee) {
			e.Main[0].Group, e.Main[0].Subgroup, e.Secondary = 8, 50, []job{adviser(5, unitB, 0, 0)}
		}, "ANSATT/tekadm@120000", "", 0},
		"a code without affiliation falls through": {func(e *employee) { e.Main[0].Code, e.Main[0].Category = dfosim.Researcher, dfosim.Administrative }, "ANSATT/tekadm@110000 main", "", 0},
		"a code that is no number falls through":   {positionRaw(raw{"stillingskode": `"ukjent"`}), professor + " main", "", 0},
		"a category as a bare object":              {categories(`{"stillingskatId": "50000001"}`), "ANSATT/tekadm@110000 main", "", 0},
		"a current category goes first": {categories(`[null, {"stillingskatId": 7}, {"stillingskatId": 50000001, "stillingskatSluttdato": "2026-01-01"},
			{"stillingskatId": 50000002}]`), professor + " main", "", 0},
		"an old category is better than none":    {categories(`[{"stillingskatId": 50000001, "stillingskatSluttdato": "2026-01-01"}]`), "ANSATT/tekadm@110000 main", "", 0},
		"neither code nor category":              {func(e *employee) { e.Main[0].Code, e.Main[0].Category = 20007777, 0 }, "", "unmapped-position 20007777", 0},
		"the unit is the position's":             {withRaw(raw{"organisasjonId": "10000002"}), professor + " main", "", 0},
		"the old name of the unit is not read":   {positionRaw(raw{"organisasjonId": "", "orgenhet": "10000001"}), "", "position-without-unit 30000001", 0},
		"an unknown unit costs that one only":    {secondary(adviser(5, noUnit, 0, 0)), professor + " main", "unknown-unit 10000077", 0},
		"a gap in a period that is over is none": {secondary(adviser(5, noUnit, 0, today.Add(-1))), professor + " main", "", 0},
		"99999999 is no position":                {withRaw(raw{"stillingId": "99999999"}), "", "", 0},
		"no main position, one secondary": {func(e *employee) {
			e.Raw, e.Secondary = raw{"stillingId": `""`}, []job{adviser(5, unitB, 0, 0)}
		}, "ANSATT/tekadm@120000", "", 0},
		"lists may be null":                  {withRaw(raw{"tilleggsstilling": "null", "annenId": "null"}), professor + " main", "", 0},
		"a holder needs no start":            {positionRaw(raw{"innehaver": `{"innehaverAnsattnr": "1"}`}), professor + " main", "", 0},
		"empty dates are open":               {withRaw(raw{"startdato": "null", "sluttdato": `""`}), professor + " main", "", 0},
		"any day in 9999 is no end":          {withRaw(raw{"sluttdato": `"9999-12-30"`}), professor + " main", "", 0},
		"an unreadable end is not open":      {withRaw(raw{"sluttdato": `"31.12.2020"`}), "", "undated-position 30000001", 0},
		"an unreadable start is not open":    {withRaw(raw{"startdato": `"9999-12-31"`}), "", "undated-position 30000001", 0},
		"the day before the start grace":     {func(e *employee) { e.Start = today.Add(7) }, "", "", 1},
		"in the start grace, the end is set": {func(e *employee) { e.Start, e.End = today.Add(6), today.Add(90) }, professor + " ends+90 main", "", 91},
		"the last day":                       {func(e *employee) { e.End = today }, professor + " ends+0 main", "", 1},
		"the day after":                      {func(e *employee) { e.End = today.Add(-1) }, "", "", 0},
		"a secondary one has its own dates":  {secondary(adviser(5, unitB, today.Add(-9), today.Add(9))), professor + " main, ANSATT/tekadm@120000 ends+9", "", 10},
		"one position in two periods":        {secondary(adviser(5, unitB, 0, today.Add(-99)), adviser(5, unitB, today, 0)), professor + " main, ANSATT/tekadm@120000", "", 0},
		"the main one wins at one unit":      {secondary(adviser(5, unitA, 0, 0)), professor + " main", "", 0},
		"else the lowest position":           {secondary(adviser(6, unitB, 0, today.Add(2)), adviser(5, unitB, 0, today.Add(1))), professor + " main, ANSATT/tekadm@120000 ends+1", "", 2},
		"a main one that is over does not win": {func(e *employee) {
			e.End, e.Secondary = today.Add(-1), []job{adviser(5, unitA, 0, 0)}
		}, "ANSATT/tekadm@110000", "", 0},
		"a hire with a gap is looked at on its start": {func(e *employee) {
			e.Start, e.Main[0].Code, e.Main[0].Category = today.Add(40), 0, 0
		}, "", "unmapped-position position-30000001", 40},
		"eksternbruker is ignored unless required": {withRaw(raw{"eksternbruker": "false"}), professor + " main", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			record := newPerson(t, "university").after(c.edit)
			Equal(t, "active affiliations", active(record), c.active)
			Equal(t, "active", record.Active, c.active != "")
			Equal(t, "problems", problems(record), c.problems)
			Equal(t, "days to the next change", max(0, int(record.NextChange-today)), c.nextChange)
		})
	}
}

// Each case starts from a stored record with every field set, and lists what changes.
func TestFields(t *testing.T) {
	const fnr = "04558710042"
	for _, c := range []struct {
		raw  raw
		want string
	}{
		{raw{"fornavn": `" A\u030asne "`}, "first_name: Ingvild → Åsne"},
		{raw{"fornavn": `""`}, "first_name: Ingvild → (none)"},
		{raw{"fornavn": `{"a": 1}`}, "problems: (none) → unreadable-field fornavn"},
		{raw{"etternavn": `"A\u0000B"`}, "problems: (none) → unreadable-field etternavn"},
		{raw{"etternavn": "\"Pr\xf8ve\""}, "problems: (none) → unreadable-field etternavn"},
		{raw{"etternavn": `"` + strings.Repeat("x", 256) + `"`}, "problems: (none) → unreadable-field etternavn"},
		{raw{"kjonn": `""`}, "gender: F → X"},
		{raw{"kjonn": `"U"`}, "gender: F → X"},
		{raw{"fdato": `"1980-02-31"`}, "problems: (none) → unreadable-field fdato"},
		{raw{"fdato": "null"}, "birth_date: 1950-01-02 → (none)"},
		{raw{"fnr": "4558710042"}, ""},
		{raw{"fnr": "", "annenId": ""}, ""},
		{raw{"fnr": "null"}, "ids.NO_BIRTHNO: " + fnr + " → (none)"},
		{raw{"annenId": "null"}, "ids.PASSNR: SE-X1 → (none)"},
		{raw{"fnr": `"800517-1234"`}, "problems: (none) → unreadable-field fnr"},
		{raw{"fnr": `""`}, "ids.NO_BIRTHNO: " + fnr + " → (none)"},
		{raw{"fnr": `"04558700000"`}, "ids.NO_BIRTHNO: " + fnr + " → (none)"},
		{raw{"fnr": `"04558700100"`}, "ids.NO_BIRTHNO: " + fnr + " → (none)"},
		{raw{"fnr": `"04558700200"`}, "ids.NO_BIRTHNO: " + fnr + " → (none)"},
		{raw{"fnr": `"045587100"`}, "problems: (none) → unreadable-field fnr"},
		{raw{"annenId": `{"idType": 2, "idNr": 123, "idLand": "Sverige"}`}, "ids.PASSNR: SE-X1 → Sv-123"},
		{raw{"annenId": `[{"idType": "02", "idLand": "SE"}, {"idType": "02", "idNr": "X2"}, {"idType": "03", "idNr": "X3", "idLand": "SE"}]`}, "ids.PASSNR: SE-X1 → (none)"},
		{raw{"annenId": `[{"idType": "02", "idNr": "OLD", "idLand": "SE", "idSluttdato": "2020-01-01"}, {"idType": "02", "idNr": "NEW", "idLand": "Østerrike"}]`}, "ids.PASSNR: SE-X1 → Øs-NEW"},
		{raw{"annenId": `"pass"`}, "problems: (none) → unreadable-field annenId"},
		{raw{"telefonnummer": "null"}, "contacts.PHONE: +4722000001 → (none)"},
		{raw{"telefonnummer": `"` + fnr + `"`}, "problems: (none) → unreadable-field telefonnummer"},
		{raw{"mobilnummer": "91000001", "mobilPrivat": `"+46 70 1234567"`}, "contacts.MOBILE: (none) → +4791000001; contacts.PRIVATEMOBILE: (none) → +46701234567"},
		{raw{"tittel": `"Fak.dir."`}, "titles.PERSONALTITLE.nb: Instituttleder → Fakultetsdirektør; titles.PERSONALTITLE.en: Head of Department → Faculty Director"},
		{raw{"tittel": `"x ` + fnr + `"`}, "titles.PERSONALTITLE.nb: Instituttleder → (none); titles.PERSONALTITLE.en: Head of Department → (none); problems: (none) → unknown-personal-title x ***********"},
		{raw{"lederflagg": "false"}, "leader_of: 110000 → (none)"},
		{raw{"lederflagg": `"?"`}, "problems: (none) → unreadable-field lederflagg"},
		{raw{"reservasjonPublisering": "null"}, ""},
		{raw{"reservasjonPublisering": "false"}, "reserved: true → false"},
		{raw{"eksternIdent": ""}, "extra.feide_id: u1@example.org → (none)"},
		{raw{"eksternIdent": "[]"}, "problems: (none) → unreadable-field eksternIdent"},
	} {
		p := newPerson(t, "university")
		p.after(func(e *employee) {
			e.NationalID, e.Passport, e.Title, e.Leader, e.Reserved = fnr, "X1", "Inst.leder", true, true
		})
		p.after(withRaw(c.raw))
		Equal(t, "changes", p.changes(), c.want)
	}
}

func TestALeaverKeepsIDsThatAreEmptied(t *testing.T) {
	p := newPerson(t, "university")
	before := p.after(func(e *employee) { e.Passport = "X1" }).IDs
	Equal(t, "ids", p.after(withRaw(raw{"fnr": `""`, "annenId": "[]", "stillingId": "99999999"})).IDs, before)
}

func TestASwedishIDThatWasStoredAsNorwegianGoes(t *testing.T) {
	p := newPerson(t, "university")
	p.after(withRaw(raw{"fnr": `"08005171234"`}))
	Equal(t, "id", p.after(withRaw(raw{"fnr": `"800517-1234"`})).IDs.NationalID, "")
}

func TestFieldsOfANewPerson(t *testing.T) {
	record := newPerson(t, "university").after(withRaw(raw{"reservasjonPublisering": `"kanskje"`, "fdato": `"?"`, "id": `"00000001"`}))
	Equal(t, "an unreadable reservation", record.Reserved, true)
	Equal(t, "an unreadable birth date", record.BirthDate, 0)
	Contains(t, string(Must(record.Encode())(t)), `"DFO_PID":"1"`)
	Equal(t, "an absent reservation", newPerson(t, "university").after(withRaw(raw{"reservasjonPublisering": ""})).Reserved, false)
}

func TestTitleAndLeadershipFollowAMainPositionThatGivesNoAffiliation(t *testing.T) {
	record := newPerson(t, "university").after(func(e *employee) { e.Leader, e.Main[0].Group, e.Main[0].Subgroup = true, 8, 50 })
	Equal(t, "active", record.Active, false)
	Equal(t, "title", record.Titles.Work, intermediate.Title{NB: "Professor", EN: "Professor"})
	Equal(t, "leader of", record.LeaderOf, []intermediate.Stedkode{"110000"})
}

func FuzzDecide(f *testing.F) {
	f.Add(dfosim.Hire(id).JSON(today), `{"id": 30000001, "stillingskode": 20001013, "organisasjonId": "10000001", "stillingskat": [null]}`)
	f.Add(`{"id": 1, "stillingId": "x", "tilleggsstilling": [7, {"stillingId": 2, "sluttdato": "2027-01-04"}], "annenId": {"idType": 2, "idNr": 1, "idLand": "S"}}`, `{"id": 2}`)
	profile := Must(dfotest.Profile("college"))(f)
	f.Fuzz(func(t *testing.T, employee, position string) {
		employees, _ := dfo.ReadEmployees(strings.NewReader(`{"ansatt": `+employee+`}`), profile)
		positions, _ := dfo.ReadPositions(strings.NewReader(`{"stilling": ` + position + `}`))
		census := dfo.SavedCensus(employees, positions, today)
		rules := hrimport.Rules{Profile: profile, Units: units, Today: today}
		for _, id := range census.IDs() {
			snapshot, _ := census.Snapshot(id)
			decision := Must(rules.Decide(hrimport.Input{ID: id, Fetched: snapshot}))(t)
			source := Must(decision.Source.Encode())(t)
			remap := hrimport.Input{ID: id, Stored: storable(t, decision.Record), StoredSource: source, Remap: true}
			Equal(t, "changes from a remap", Must(rules.Decide(remap))(t).Changes, nil)
		}
	})
}
