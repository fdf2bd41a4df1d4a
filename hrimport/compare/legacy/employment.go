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
			if !ok {
				continue
			}
			job.Active = job.InForce(p.Date)
			employed = employed || job.Active
			if job.Active && job.isLargerThan(titled) {
				titled = job
			}
			if job.Status != "" {
				p.AddAffiliation(job.Affiliation, Origin{JobCode: job.code})
			}
		case "Roller":
			role, ok := readRole(entry)
			if !ok {
				continue
			}
			role.Active = role.InForce(p.Date)
			employed = employed || entry.text("Navn") == "POLS-ANSAT"
			if role.Status != "" {
				p.AddAffiliation(role, Origin{})
			}
		}
	}
	p.letSecondJobsWin()
	if titled.element != nil {
		p.skipIf(!p.readTitles("WORKTITLE", titled.element), "the largest employment has no title")
	}
	return employed
}

// isLargerThan lets a main job win a tie.
func (job employment) isLargerThan(other employment) bool {
	if job.percentage == other.percentage {
		return job.percentage >= 0 && job.Main && !other.Main
	}
	return job.percentage > other.percentage
}

// letSecondJobsWin gives a main job the status of a second job at the same unit. Cerebrum has one status at a
// unit, and that is the one which the import stored.
func (p *Person) letSecondJobsWin() {
	for i, main := range p.Affiliations {
		second := slices.IndexFunc(p.Affiliations, func(a intermediate.Affiliation) bool {
			return a.Active && !a.Main && a.Type == main.Type && a.Stedkode == main.Stedkode && a.Status != CasualPay
		})
		if main.Main && main.Active && second >= 0 {
			p.Affiliations[i].Status = p.Affiliations[second].Status
			p.Origins[i] = p.Origins[second]
		}
	}
}

// readRole gives a role that the import did not know no status.
func readRole(e element) (role intermediate.Affiliation, ok bool) {
	role, ok = readPeriod(e, "Stedkode")
	role.Role = intermediate.Role{Type: intermediate.Associated, Status: guestStatuses[e.text("Navn")]}
	if e.text("Navn") == "BILAGSLØNN" {
		role.Role = intermediate.Role{Type: intermediate.Employed, Status: CasualPay}
	}
	return role, ok && e.count("IKKE-ANGIT") == 0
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
	isStedkode := len(unit) == 6 && strings.Trim(unit, "0123456789") == ""
	return a.During(start, end.AsEnd(), Window), startOK && endOK && isStedkode
}

// The old importer dropped an employment in one of these positions.
var droppedPositions = []string{"99999999", "30010895"}

func readEmployment(e element) (job employment, ok bool) {
	job = employment{element: e, percentage: -1}
	job.Affiliation, ok = readPeriod(e, "Orgenhet")
	job.Type = intermediate.Employed
	job.Main = e[0].name == "Hovedstilling"
	for field := range e.all("") {
		isUsable := job.read(field)
		ok = ok && isUsable
	}
	job.Status = statusOf(e.text("AdmForsk"), job.code)
	return job, ok
}

// read takes in one field, and reports whether the old importer would keep an employment that has it.
func (job *employment) read(field element) bool {
	text := field[0].text
	var err error
	switch name := field[0].name; {
	case name == "Tittel":
		return field.count("Navn") > 0
	case text == "":
	case name == "Status":
		return text == "Aktiv"
	case name == "Stillingsnummer":
		return !slices.Contains(droppedPositions, text)
	case name == "Stillingsprosent":
		job.percentage, err = strconv.ParseFloat(text, 64)
	case name == "MEGType", name == "MUGType":
		_, err = strconv.Atoi(text)
	case name == "SKO":
		code, _ := strconv.Atoi(text[:min(4, len(text))]) // It is 0 if it cannot be read.
		job.code = cmp.Or(job.code, code)
		return code != 0
	case name == "Stilling" && job.code == 0:
		job.code, _ = strconv.Atoi(strings.Fields(text)[0])
	}
	return err == nil
}

func statusOf(category string, code int) string {
	switch {
	case category == "Vit", category != "T/A" && slices.Contains(academicCodes, code):
		return "vitenskapelig"
	case category == "T/A", code != 0:
		return "tekadm"
	}
	return ""
}
