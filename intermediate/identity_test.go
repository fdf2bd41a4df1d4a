package intermediate_test

import (
	"testing"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func identity(name, born string, ids ...string) intermediate.Identity {
	who := intermediate.Identity{IDs: ids}
	who.BirthDate, _ = calendar.Parse(born)
	if name != "" {
		who.Names = []string{name}
	}
	return who
}

func TestIsThisTheSamePerson(t *testing.T) {
	const day, otherDay = "1980-05-17", "1991-02-03"
	known := identity("Åse Marie Prøvestad", day, "id")
	type verdicts struct{ DoubtByID, DoubtByNumber, Resembles bool }
	for name, c := range map[string]struct {
		other intermediate.Identity
		want  verdicts
	}{
		"the same":                    {identity("Åse Marie Prøvestad", day), verdicts{Resembles: true}},
		"spelled without our letters": {identity("AASE MARIE PROEVESTAD", day), verdicts{Resembles: true}},
		"no middle name":              {identity("Åse Prøvestad", day), verdicts{Resembles: true}},
		"in another order":            {identity("Prøvestad, Åse-Marie", day), verdicts{Resembles: true}},
		"two typing errors":           {identity("Åsa Marie Prøvestadt", day), verdicts{Resembles: true}},
		"a new surname":               {identity("Åse Marie Fabelvik", day), verdicts{}},
		"a wholly new name":           {identity("Njål Fabelvik", day), verdicts{DoubtByID: true}},
		"only an initial in common":   {identity("Njål Å Fabelvik", day), verdicts{DoubtByID: true}},
		"a corrected birth date":      {identity("Åse Marie Prøvestad", otherDay), verdicts{DoubtByID: true}},
		"both, but the same id":       {identity("Åse Fabelvik", otherDay, "id"), verdicts{DoubtByID: true}},
		"both, and another id":        {identity("Åse Fabelvik", otherDay, "other"), verdicts{true, true, false}},
		"nearly the name, no more":    {identity("Åsa Marie Prøvestadt", otherDay, "other"), verdicts{true, true, false}},
		"a stranger with the same id": {identity("Njål Fabelvik", otherDay, "id"), verdicts{true, true, false}},
		"no name":                     {identity("", otherDay), verdicts{DoubtByID: true}},
		"no birth date":               {identity("Åse Marie Prøvestad", ""), verdicts{}},
	} {
		for _, pair := range [][2]intermediate.Identity{{known, c.other}, {c.other, known}} {
			a, b := pair[0], pair[1]
			Equal(t, name, verdicts{a.ContradictsSharedID(b), a.ContradictsSharedNumber(b), a.Resembles(b)}, c.want)
		}
	}
}

func TestFoldName(t *testing.T) {
	for folded, spellings := range map[string][]string{
		"pal": {"Pål", "PAAL", "Pal"}, "oystein": {"Øystein", "Oeystein"}, "lukasz": {"Łukasz"}, "sater": {"Sæter", "Saeter"},
		"anne lise obrien": {"Anne-Lise O'Brien"},
	} {
		for _, spelling := range spellings {
			Equal(t, spelling, intermediate.FoldName(spelling), folded)
		}
	}
}

func TestTenDigitsNeedTheirCheckDigits(t *testing.T) {
	valid, _ := intermediate.WithCheckDigits("045587100")
	id, ok := intermediate.ParseNationalID(valid[1:])
	Equal(t, "a lost zero is accepted", ok, true)
	Equal(t, "and put back", id, valid)
	_, ok = intermediate.ParseNationalID("800517-1234")
	Equal(t, "a Swedish id", ok, false)
	Equal(t, "is still hidden", intermediate.Scrub("id 800517-1234"), "id ***********")
}
