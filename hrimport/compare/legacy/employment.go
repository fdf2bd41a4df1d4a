package legacy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"dfoimport/intermediate"
)

var academicCodes = []int{
	966, 1009, 1010, 1011, 1013, 1015, 1016, 1017, 1018, 1019, 1020, 1108, 1109, 1110, 1111,
	1183, 1198, 1199, 1200, 1260, 1352, 1353, 1378, 1404, 1474, 1475, 8013,
}

// guestStatuses lacks the roles with Æ and Ø that the import meant to know, but never matched.
var guestStatuses = map[string]string{
	"EMERITUS": "emeritus", "GJ-FORSKER": "gjesteforsker", "EF-FORSKER": "ekst_forsker", "SENIORFORS": "ekst_forsker",
	"EF-STIP": "ekst_stip", "ASSOSIERT": "assosiert_person", "PCVAKT": "pcvakt",
	"EKST-PART": "ekst_partner", "EKST-KONS": "ekst_partner", "EKST. PART": "ekst_partner", "EKST. KONS": "ekst_partner",
	"ST-POL FRI": "studpol", "ST-POL UTV": "studpol", "ST-POL-UTV": "studpol", "ST-ORG FRI": "studorg", "ST-ORG UTV": "studorg",
	"REGANSV": "frida_reg", "REG-ANSV": "frida_reg", "UNIRAND": "unirand", "SIVILARB": "sivilarbeider",
}

// CasualPay is the status of someone who is paid by the bill.
const CasualPay = "bilag"

type employment struct {
	intermediate.Affiliation
	code       int
	percentage float64
	element    element
}

// readEmployments adds the affiliations and the work title. It reports whether the person counts as
// employed, which decides the reservation of someone who has not chosen.
func (p *Person) readEmployments(e element) (employed bool) {
	titled := employment{percentage: -1}
	for entry := range e.all("") {
		switch entry[0].name {
		case "Hovedstilling", "Bistilling":
			job, ok := readEmployment(entry)
			if ok && job.InForce(p.Date) {
				employed = true
				if job.percentage > titled.percentage || (job.percentage >= 0 && job.percentage == titled.percentage && job.Main && !titled.Main) {
					titled = job
				}
			}
			if ok && job.Status != "" {
				p.addAffiliation(job.Affiliation, job.code)
			}
		case "Roller":
			role, ok := readPeriod(entry, "Stedkode")
			if ok = ok && entry.count("IKKE-ANGIT") == 0; !ok {
				continue
			}
			employed = employed || entry.text("Navn") == "POLS-ANSAT"
			role.Role = intermediate.Role{Type: intermediate.Associated, Status: guestStatuses[entry.text("Navn")]}
			if entry.text("Navn") == "BILAGSLØNN" {
				role.Role = intermediate.Role{Type: intermediate.Employed, Status: CasualPay}
			}
			if role.Status != "" {
				p.addAffiliation(role, 0)
			}
		}
	}
	if titled.element != nil {
		p.skipIf(!p.readTitles("WORKTITLE", titled.element), "the largest employment has no title")
	}
	return employed
}

func (p *Person) addAffiliation(a intermediate.Affiliation, code int) {
	a.Active = a.InForce(p.Date)
	p.Active = p.Active || a.Active
	p.Affiliations, p.JobCodes = append(p.Affiliations, a), append(p.JobCodes, code)
}

func readPeriod(e element, unitField string) (a intermediate.Affiliation, ok bool) {
	start, startOK := readDate(e.text("Startdato"))
	end, endOK := readDate(e.text("Sluttdato"))
	unit := e.text(unitField)
	// The import cuts the text as two digits, two digits and the rest, so a lost leading zero gives another unit.
	if len(unit) == 5 {
		unit = unit[:4] + "0" + unit[4:]
	}
	a.Stedkode = intermediate.Stedkode(unit)
	return a.During(start, end.AsEnd(), Window), startOK && endOK && len(unit) == 6 && strings.Trim(unit, "0123456789") == ""
}

func readEmployment(e element) (job employment, ok bool) {
	job = employment{element: e, percentage: -1}
	job.Affiliation, ok = readPeriod(e, "Orgenhet")
	job.Type, job.Main = intermediate.Employed, e[0].name == "Hovedstilling"
	for field := range e.all("") {
		text := field[0].text
		var err error
		switch name := field[0].name; {
		case name == "Tittel":
			ok = ok && field.count("Navn") > 0
		case text == "":
		case name == "Status":
			ok = ok && text == "Aktiv"
		case name == "Stillingsnummer":
			ok = ok && text != "99999999" && text != "30010895"
		case name == "Stillingsprosent":
			job.percentage, err = strconv.ParseFloat(text, 64)
		case name == "MEGType", name == "MUGType":
			_, err = strconv.Atoi(text)
		case name == "SKO":
			var code int
			code, err = strconv.Atoi(text[:min(4, len(text))])
			ok, job.code = ok && code != 0, cmp.Or(job.code, code)
		case name == "Stilling" && job.code == 0:
			job.code, _ = strconv.Atoi(strings.Fields(text)[0])
		}
		ok = ok && err == nil
	}
	switch category := e.text("AdmForsk"); {
	case category == "Vit", category != "T/A" && slices.Contains(academicCodes, job.code):
		job.Status = "vitenskapelig"
	case category == "T/A", job.code != 0:
		job.Status = "tekadm"
	}
	return job, ok
}
