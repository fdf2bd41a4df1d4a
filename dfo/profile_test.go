package dfo_test

import (
	"strings"
	"testing"

	"dfoimport/dfo"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

const smallProfile = "institution: test\nposition_codes: codes.csv\norgreg_keys: {dfo_id: a/b, stedkode: c/d}\n"

func loadWithTable(t *testing.T, table string) (*dfo.Profile, error) {
	t.Helper()
	dir := t.TempDir()
	WriteFile(t, dir, "codes.csv", table)
	return dfo.LoadProfile(WriteFile(t, dir, "profile.yaml", smallProfile))
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	employee := dfosim.Hire(1)
	snapshot := Must(connect(t, dfotest.New(employee)).Fetch(t.Context(), 1, today))(t)
	for name, table := range map[string]string{
		"clean":           "code,affiliation,title_nb,title_en\n20001013,ANSATT/vitenskapelig,Rådgiver,\"Adviser, senior\"\n",
		"Excel in Norway": "\ufeffCode;Affiliation;Title_NB;Title_EN\r\n;;;\r\n20001013;ANSATT/vitenskapelig;Rådgiver;Adviser,\u00a0senior\r\n\r\n",
		"title and hint":  "sep=;\nCodes, \"new\" ones;;;\n\n;code;affiliation;Title nb;Title en;Note\n;20 001 013;ansatt/Vitenskapelig; Ra\u030adgiver ;Adviser, senior;x\n",
		"tabs, reordered": "title_en\ttitle_nb\taffiliation\tcode\rAdviser, senior\tRådgiver\tANSATT / vitenskapelig\t20001013,00\r",
		"repeated row":    "code,affiliation,title_nb,title_en\n" + strings.Repeat("\"20,001,013\",ANSATT/vitenskapelig,Rådgiver,\"Adviser, senior\",,\n", 2),
	} {
		mapping := Must(loadWithTable(t, table))(t).Map(snapshot, nil, &intermediate.Record{}, today)
		Equal(t, name, mapping.Record.Titles.Work, intermediate.Title{NB: "Rådgiver", EN: "Adviser, senior"})
		Equal(t, name, mapping.Periods[0].Role.String(), "ANSATT/vitenskapelig")
	}
}

func TestBadTablesNameTheLineAndTheCause(t *testing.T) {
	const header = "code,affiliation,title_nb,title_en\n"
	for table, want := range map[string][]string{
		header + "1,none,R\xe5dgiver,\n":       {"codes.csv:2", "not UTF-8"},
		"\xff\xfec\x00o\x00":                   {"codes.csv:1", "not UTF-8"},
		"kode,tilknytning\n":                   {"no header row with the columns code, affiliation"},
		header + "1,none,Head, senior,x\n":     {"codes.csv:2", "more cells than the header"},
		header + "1,none,\"open,\n2,none,,\n":  {"codes.csv:2", "quote"},
		header + strings.Repeat("\n", 17<<20):  {"at most 16 MiB"},
		header + "2.00E+07,none,,\n2,FAST,,\n": {"codes.csv:2: code", "codes.csv:3: affiliation"},
		header + "1,none,,\n01,ANSATT/a,,\n":   {"codes.csv:3", "also on line 2"},
	} {
		_, err := loadWithTable(t, table)
		Fails(t, err, want...)
	}
}

func TestAllMistakesInAProfileComeAtOnce(t *testing.T) {
	_, err := dfo.LoadProfile(WriteFile(t, t.TempDir(), "profile.yaml", `institution: test
start_grace_days: six
end_grace_days: 31
require_eksternbrukar: true
employee_groups:
  "9": none
  9/93: emeritus
position_codes: missing.csv
orgreg_keys:
  dfo_id: dfo_sap
extra:
  home: privatPostadresse
  number: FNR
  passport: annenId
`))
	Fails(t, err, "profile.yaml:2: start_grace_days: must be a whole number", ":3: end_grace_days", ":4: require_eksternbrukar: unknown key",
		":6: employee_groups.9", ":7: employee_groups.9/93", "missing.csv", ":10: orgreg_keys.dfo_id", ":9: orgreg_keys.stedkode",
		":12: extra.home", ":13: extra.number", ":14: extra.passport")
}

func FuzzPositionCodes(f *testing.F) {
	f.Add("\ufeffTitle\nCode;Affiliation;Title nb;Title en\r\n20001013;ANSATT/tekadm;\"A\nB\";C\n;;;\n")
	f.Fuzz(func(t *testing.T, table string) {
		if _, err := loadWithTable(t, table); err != nil {
			Contains(t, err.Error(), "codes.csv:")
		}
	})
}
