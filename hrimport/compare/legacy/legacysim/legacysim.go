// Package legacysim writes the XML dump that the legacy SAP would have made of an invented university.
package legacysim

import (
	"bufio"
	"cmp"
	"fmt"
	"html"
	"io"

	"dfoimport/dfo/dfosim"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg/orgregsim"
)

var (
	guestRoles = map[int]string{93: "EMERITUS", 94: "EKST-PART", 95: "GJ-FORSKER"}
	workTitles = map[int]string{
		1011: "1011 Førsteamanuensis", 1013: "Professor", 1017: "Stipendiat", 1065: "Konsulent",
		1087: "Overing.", 1109: "Forsker", 1364: "Seniorrådgiver",
	}
)

// Number returns an employee's number in the legacy system.
func Number(id intermediate.ID) string { return fmt.Sprint(10_000_000 + int64(id)) }

// WriteDump writes the employees, in UTF-8.
func WriteDump(w io.Writer, employees []dfosim.Employee) error {
	stedkoder := map[int]string{}
	for _, unit := range orgregsim.Units() {
		stedkoder[unit.DFOID] = unit.Stedkode
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, `<?xml version="1.0" encoding="UTF-8"?>`+"\n<sap2bas_data>\n")
	for _, e := range employees {
		writePerson(out, e)
		period := func(start, end calendar.Date) string {
			return fmt.Sprintf("<Startdato>%s</Startdato><Sluttdato>%s</Sluttdato>", start, cmp.Or(end.String(), "9999-12-31"))
		}
		employment := func(tag string, percentage int, job dfosim.Job, period string) {
			fmt.Fprintf(out, "<%s><Status>Aktiv</Status><SKO>%d</SKO><Orgenhet>%s</Orgenhet><Stillingsprosent>%d.00</Stillingsprosent>%s"+
				"<Tittel><Sprak>NB</Sprak><Navn>%s</Navn></Tittel></%[1]s>", tag, job.Code%10000, stedkoder[job.Unit], percentage, period, workTitles[job.Code%10000])
		}
		for i, job := range e.Main {
			start, end := max(job.Start, e.Start), e.End
			if i+1 < len(e.Main) {
				end = e.Main[i+1].Start.Add(-1)
			}
			if job.Group == 9 {
				fmt.Fprintf(out, "<Roller><Navn>%s</Navn><Stedkode>%s</Stedkode>%s</Roller>", guestRoles[job.Subgroup], stedkoder[job.Unit], period(start, end))
			} else {
				employment("Hovedstilling", 100, job, period(start, end))
			}
		}
		for _, job := range e.Secondary {
			employment("Bistilling", 20, job, period(job.Start, job.End))
		}
		fmt.Fprint(out, "</sap2bas_pers>\n")
	}
	fmt.Fprint(out, "</sap2bas_data>\n")
	return out.Flush()
}

func writePerson(out io.Writer, e dfosim.Employee) {
	gender, consent := "Kvinne", "SAMT"
	if e.Gender == "M" {
		gender = "Mann"
	}
	if e.Reserved {
		consent = "RESE"
	}
	fmt.Fprintf(out, "<sap2bas_pers><Person><Ansattnummer>%s</Ansattnummer><Fodselsnummer>%s</Fodselsnummer><Fornavn>%s</Fornavn>"+
		"<Mellomnavn/><Etternavn>%s</Etternavn><Fodselsdato>%s</Fodselsdato><Kjonn>%s</Kjonn></Person>"+
		"<Adresse><Type>Bostedsadresse</Type><Gateadresse>Skjultgata 7</Gateadresse><Postnummer>0001</Postnummer>"+
		"<Poststed>Fabelvik</Poststed><Landkode>NO</Landkode><Reservert>%s</Reservert></Adresse>",
		Number(e.ID), e.NationalID, html.EscapeString(e.FirstName), html.EscapeString(e.LastName), e.BirthDate, gender, consent)
	if e.Passport != "" {
		fmt.Fprintf(out, "<PersonligID><Type>Passnummer</Type><Land>SE</Land><Verdi>%s</Verdi></PersonligID>", e.Passport)
	}
	for _, contact := range [][2]string{{"Arbeidstelefon 1", e.Phone}, {"Mobilnummer, jobb", e.Mobile}, {"Mobilnummer, privat", e.PrivateMobile}} {
		if contact[1] != "" {
			fmt.Fprintf(out, "<Kommunikasjon><Type>%s</Type><Verdi>%s</Verdi></Kommunikasjon>", contact[0], contact[1])
		}
	}
}
