package legacy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

var today = calendar.MustParse("2027-01-04")

const who = `<Person><Ansattnummer>0017</Ansattnummer><Fodselsnummer></Fodselsnummer><Fornavn> Jørund </Fornavn><Mellomnavn>Øve</Mellomnavn>
	<Etternavn>Skisseås</Etternavn><Fodselsdato>1985-3-4</Fodselsdato><Kjonn>Mann</Kjonn></Person>`

func dump(person string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<any><sap2bas_pers>" + person + "</sap2bas_pers></any>"
}

func read(t *testing.T, person string) *legacy.Person {
	t.Helper()
	return Must(legacy.ReadDump(strings.NewReader(dump(person)), today))(t).People[0]
}

func job(tag, fields string) string {
	return fmt.Sprintf("<%s><SKO>1013</SKO><Orgenhet>150500</Orgenhet>%s</%[1]s>", tag, fields)
}

func main(fields string) string { return job("Hovedstilling", fields) }

func titled(tag, percentage, title string) string {
	return job(tag, "<Stillingsprosent>"+percentage+"</Stillingsprosent><Tittel><Sprak>NB</Sprak><Navn>"+title+"</Navn></Tittel>")
}

func role(name, more string) string {
	return "<Roller><Navn>" + name + "</Navn><Stedkode>140300</Stedkode>" + more + "</Roller>"
}

func BenchmarkTextInManyPieces(b *testing.B) {
	text := dump(who + "<Merknad>" + strings.Repeat("tekst<!---->", 200_000) + "</Merknad>")
	for b.Loop() {
		Must(legacy.ReadDump(strings.NewReader(text), today))(b)
	}
}

func TestTextInPiecesIsJoined(t *testing.T) {
	inPieces := strings.Replace(who, "Skisseås", "Skis<!-- a note -->se<Annet>x</Annet><![CDATA[ås]]>", 1)
	Equal(t, "person", read(t, inPieces), read(t, who))
}

func TestBothEncodingsGiveTheSamePerson(t *testing.T) {
	contact := func(kind, value string) string {
		return "<Kommunikasjon><Type>" + kind + "</Type><Verdi>" + value + "</Verdi></Kommunikasjon>"
	}
	person := who + contact("Arbeidstelefon 2", "22000002") + contact("Arbeidstelefon 1", "22 00 00-01") + contact("Mobilnummer, jobb", "") +
		contact("Privat mobil synlig på web", "40000001") + `<Adresse><Gateadresse>Skjultgata 7</Gateadresse></Adresse>
		<Ids><PersonligID><Type>Passnummer</Type><Land>SE</Land><Verdi>1</Verdi></PersonligID>
		<PersonligID><Type>Passnummer</Type><Land>SWE</Land><Verdi>2</Verdi></PersonligID></Ids>`
	want := &legacy.Person{
		Number: "0017",
		Record: intermediate.Record{
			Date: today, FirstName: "Jørund Øve", LastName: "Skisseås", BirthDate: calendar.MustParse("1985-03-04"), Gender: "M",
			IDs: intermediate.IDs{Passport: "SWE-2"}, Contacts: intermediate.Contacts{Phone: "+4722000001"}, Reserved: true,
		},
		Dropped: []legacy.Dropped{{"PHONE", "22000002"}, {"PRIVMOBVISIBLE", "40000001"}, legacy.DroppedAddress},
	}
	Equal(t, "UTF-8", read(t, person), want)
	latin := Must(charmap.ISO8859_1.NewEncoder().String(strings.Replace(dump(person), "UTF-8", "ISO-8859-1", 1)))(t)
	Equal(t, "ISO-8859-1", Must(legacy.ReadDump(strings.NewReader(latin), today))(t).People[0], want)
}

func TestActiveAffiliations(t *testing.T) {
	const academic, technical = "ANSATT/vitenskapelig@150500", "ANSATT/tekadm@150500"
	for xml, want := range map[string]string{
		main("<Startdato>2027-01-18</Startdato>"): academic, main("<Startdato>2027-01-19</Startdato>"): "",
		main("<Sluttdato>2027-01-01</Sluttdato>"): academic, main("<Sluttdato>2026-12-31</Sluttdato>"): "",
		main("<Status></Status><Sluttdato>9999-12-31</Sluttdato>"): academic, main("<Status>Permisjon</Status>"): "",
		main("<Stillingsnummer>99999999</Stillingsnummer>"): "", main("<Stillingsnummer>30010895</Stillingsnummer>"): "",
		main("<AdmForsk>T/A</AdmForsk>"): technical, main("<Stillingsprosent>50,0</Stillingsprosent>"): "",
		main("<Startdato>4.1.2027</Startdato>"): "", main("<Tittel><Sprak>NB</Sprak></Tittel>"): "",
		"<Bistilling><SKO>1065</SKO><Orgenhet>150500</Orgenhet></Bistilling>":                            technical,
		"<Bistilling><SKO>0000</SKO><Orgenhet>150500</Orgenhet><AdmForsk>Vit</AdmForsk></Bistilling>":    "",
		"<Bistilling><Stilling>1013 X</Stilling><SKO>1065</SKO><Orgenhet>150500</Orgenhet></Bistilling>": academic,
		"<Bistilling><Orgenhet>150500</Orgenhet></Bistilling>":                                           "",
		"<Bistilling><SKO>1065</SKO><Orgenhet>50100</Orgenhet></Bistilling>":                             "ANSATT/tekadm@501000",
		"<Bistilling><SKO>1065</SKO><Orgenhet>5010</Orgenhet></Bistilling>":                              "",
		role("BILAGSLØNN", ""): "ANSATT/bilag@140300", role("EKST. KONS", ""): "TILKNYTTET/ekst_partner@140300",
		role("GRP-LÆRER", ""): "", role("EMERITUS", "<IKKE-ANGIT/>"): "",
	} {
		Equal(t, xml, strings.Trim(fmt.Sprint(read(t, who+xml).ActiveAffiliations()), "[]"), want)
	}
}

func TestASecondJobAtTheSameUnitGivesTheStatus(t *testing.T) {
	const technical = "<AdmForsk>T/A</AdmForsk>"
	for xml, want := range map[string]string{
		main("") + job("Bistilling", technical):                                     "tekadm",
		job("Bistilling", technical) + main(""):                                     "tekadm",
		main("") + job("Bistilling", technical+"<Sluttdato>2020-01-01</Sluttdato>"): "vitenskapelig",
		main("") + job("Bistilling", technical+"<Orgenhet>150600</Orgenhet>"):       "vitenskapelig",
		main("") + role("BILAGSLØNN", "<Stedkode>150500</Stedkode>"):                "vitenskapelig",
	} {
		affiliations := read(t, who+xml).Affiliations
		isMain := func(a intermediate.Affiliation) bool { return a.Main }
		Equal(t, xml, affiliations[slices.IndexFunc(affiliations, isMain)].Status, want)
	}
}

func TestTheWorkTitleIsTheLargestJobs(t *testing.T) {
	for xml, want := range map[string]string{
		titled("Hovedstilling", "20", "A") + titled("Bistilling", "80", "B"): "B",
		titled("Bistilling", "50", "B") + titled("Hovedstilling", "50", "A"): "A",
		titled("Bistilling", "50", "B") + titled("Bistilling", "50", "C"):    "B",
		titled("Hovedstilling", "", "A"):                                     "",
	} {
		Equal(t, xml, read(t, who+xml).Titles.Work.NB, want)
	}
}

func TestReservation(t *testing.T) {
	choice := func(text string) string { return "<Adresse><Reservert>" + text + "</Reservert></Adresse>" }
	for xml, want := range map[string]bool{
		main("") + choice("RESE") + choice("SAMT"): true, choice("SAMT"): false, main(""): false, role("EMERITUS", ""): true,
		role("POLS-ANSAT", "<Sluttdato>2001-01-01</Sluttdato>"): false,
	} {
		Equal(t, xml, read(t, who+xml).Reserved, want)
	}
}

func TestWhomTheLegacyImportSkips(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(who, old, replacement, 1) }
	id := func(digits string) string {
		complete, _ := intermediate.WithCheckDigits(digits)
		return with("<Fodselsnummer>", "<Fodselsnummer>"+complete)
	}
	for xml, want := range map[string]string{
		id("045385101"): "", id("445385101"): "", id("048385102"): "the national id is invalid", id("315285101"): "the national id is invalid",
		with("<Fodselsnummer>", "<Fodselsnummer>04538510100"): "the national id is invalid",
		with("Øve", "*"): "the name is marked as void with * or @", who + "<Fornavn>B</Fornavn>": "the first or last name is missing or repeated",
		with(" Jørund ", ""): "the first name is empty", with("</Person>", "<Tittel><Sprak>NB</Sprak></Tittel></Person>"): "a title lacks Navn",
		who + "<SGM><OrgNavn>A</OrgNavn></SGM>": "an SGM element lacks Tekst", who + "<SGM><Tekst/></SGM>": "",
		who + "<SGM><Tekst>A</Tekst><Sluttdato>31.12.2027</Sluttdato></SGM>": "an SGM element has a malformed date",
		with("1985-3-4", "19850304"):                                         "the birth date is malformed", with("Mann", "Ukjent"): "the gender is empty or unknown",
		who + "<Kommunikasjon><Type>X</Type></Kommunikasjon>":                      "a Kommunikasjon element lacks Type or Verdi",
		who + "<PersonligID><Type>Passnummer</Type><Verdi>1</Verdi></PersonligID>": "a passport lacks its country or number",
		who + main("<Stillingsprosent>100</Stillingsprosent>"):                     "the largest employment has no title",
	} {
		Equal(t, xml, read(t, xml).Skipped, want)
	}
}

func TestAWrongFileNamesThePlace(t *testing.T) {
	whole := dump(who)
	for xml, want := range map[string][]string{
		whole[:len(whole)-len("</any>")]:                  {"line 3", "after 1 people", "cut short"},
		whole[:200]:                                       {"line 3", "cut short"},
		strings.Replace(whole, "ø", "\xf8", 1):            {"line 2", "not UTF-8"},
		strings.Replace(whole, "</Kjonn>", "", 1):         {"line 3", "Kjonn"},
		strings.Replace(whole, "UTF-8", "EBCDIC", 1):      {"line 1"},
		"<data><sap_basPerson></sap_basPerson></data>":    {"no sap2bas_pers"},
		dump(who + "<sap2bas_pers></sap2bas_pers>" + who): {"does not end"},
	} {
		_, err := legacy.ReadDump(strings.NewReader(xml), today)
		Fails(t, err, want...)
	}
}

func TestDumpTime(t *testing.T) {
	night := today.Midnight().Add(2 * time.Hour)
	Equal(t, "as written", legacy.DumpTime("in/sap2bas_2027-1-4-1.xml", night), night)
	Equal(t, "a later copy", legacy.DumpTime("in/sap2bas_2027-1-2-1.xml", night), today.Add(-2).Midnight())
	Equal(t, "no date", legacy.DumpTime("sap2bas.xml", night), night)
}

func FuzzReadDump(f *testing.F) {
	f.Add(dump(who + titled("Hovedstilling", "100", "A") + role("EMERITUS", "") + "<Bistilling><Stilling>1 A</Stilling></Bistilling>"))
	f.Fuzz(func(t *testing.T, xml string) {
		snapshot, err := legacy.ReadDump(strings.NewReader(xml), today)
		if err != nil {
			return
		}
		for _, person := range snapshot.People {
			Equal(t, "active", person.Active, len(person.ActiveAffiliations()) > 0)
			Equal(t, "job codes", len(person.Origins), len(person.Affiliations))
		}
	})
}
