package legacy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

var contactTypes = map[string]string{
	"Arbeidstelefon 1": intermediate.Phone, "Arbeidstelefon 2": intermediate.Phone, "Arbeidstelefon 3": intermediate.Phone,
	"Faks arbeid": "FAX", "Telefaks midlertidig arbeidssted": "FAX",
	"Mobilnummer, jobb": intermediate.Mobile, "Mobilnummer, privat": intermediate.PrivateMobile, "Privat mobil synlig på web": "PRIVMOBVISIBLE",
}

// readPerson does what the legacy import did with one sap2bas_pers, but returns those that it skipped too.
func readPerson(e element, day calendar.Date) *Person {
	p := &Person{Number: e.text("Ansattnummer")}
	p.Date = day
	p.readIdentity(e)
	p.readContacts(e)
	middleName := ""
	for person := range e.children("Person") {
		middleName = cmp.Or(person.text("Mellomnavn"), middleName)
	}
	p.FirstName = strings.TrimSpace(e.text("Fornavn") + " " + middleName)
	p.LastName = e.text("Etternavn")
	p.skipIf(e.count("Fornavn") != 1 || e.count("Etternavn") != 1, "the first or last name is missing or repeated")
	p.skipIf(e.text("Fornavn") == "", "the first name is empty")
	p.skipIf(strings.ContainsAny(p.Name(), "*@"), "the name is marked as void with * or @")
	for person := range e.all("Person") {
		p.readTitles("PERSONALTITLE", person)
	}

	for work := range e.all("SGM") {
		_, isStartReadable := readDate(work.text("Startdato"))
		_, isEndReadable := readDate(work.text("Sluttdato"))
		p.skipIf(work.count("Tekst") == 0, "an SGM element lacks Tekst")
		p.skipIf(!isStartReadable || !isEndReadable, "an SGM element has a malformed date")
	}

	employed := p.readEmployments(e)
	var refuses, consents bool
	for address := range e.children("Adresse") {
		refuses = refuses || address.text("Reservert") == "RESE"
		consents = consents || address.text("Reservert") == "SAMT"
	}
	p.Reserved = refuses || (!consents && !employed)
	for address := range e.all("Adresse") {
		if cmp.Or(address.text("Gateadresse"), address.text("Postnummer"), address.text("Poststed")) != "" {
			p.Dropped = append(p.Dropped, DroppedAddress)
			break
		}
	}
	return p
}

func (p *Person) skipIf(condition bool, reason string) {
	if condition && p.Skipped == "" {
		p.Skipped = reason
	}
}

func (p *Person) readIdentity(e element) {
	if text := e.text("Fodselsnummer"); text != "" {
		// An invalid id is kept, since DFØ does not check its own, and the two can still be paired.
		id, ok := intermediate.NationalIDDigits(text)
		if ok {
			p.IDs.NationalID = id
		}
		p.skipIf(!ok || !isValidNationalID(id), "the national id is invalid")
	}
	for id := range e.all("PersonligID") {
		if id.text("Type") != "Passnummer" {
			continue
		}
		incomplete := id.text("Land") == "" || id.text("Verdi") == ""
		p.skipIf(incomplete, "a passport lacks its country or number")
		if !incomplete {
			p.IDs.Passport = id.text("Land") + "-" + id.text("Verdi")
		}
	}
	var readable bool
	p.BirthDate, readable = readDate(e.text("Fodselsdato"))
	p.skipIf(!readable, "the birth date is malformed")
	switch e.text("Kjonn") {
	case "Mann":
		p.Gender = intermediate.Male
	case "Kvinne":
		p.Gender = intermediate.Female
	default:
		p.skipIf(true, "the gender is empty or unknown")
	}
}

func (p *Person) readContacts(e element) {
	contacts := slices.Collect(e.children("Kommunikasjon"))
	slices.SortStableFunc(contacts, func(a, b element) int { return cmp.Compare(a.text("Type"), b.text("Type")) })
	for _, contact := range contacts {
		p.skipIf(contact.count("Type") == 0 || contact.count("Verdi") == 0, "a Kommunikasjon element lacks Type or Verdi")
		if kind, value := contactTypes[contact.text("Type")], contact.text("Verdi"); kind != "" && value != "" {
			p.AddContact(kind, value)
		}
	}
}

// readTitles reports whether there was any.
func (p *Person) readTitles(kind string, holder element) (found bool) {
	titles := holder.all("Tittel")
	if kind == "PERSONALTITLE" {
		titles = holder.children("Tittel") // Those further down may be an employment's.
	}
	for title := range titles {
		p.skipIf(title.count("Navn") == 0, "a title lacks Navn")
		if language, text := strings.ToLower(title.text("Sprak")), title.text("Navn"); language != "" && text != "" {
			p.AddTitle(kind, language, text)
			found = true
		}
	}
	return found
}

func readDate(text string) (date calendar.Date, ok bool) {
	if text == "" {
		return 0, true
	}
	t, err := time.Parse("2006-1-2", text)
	if err != nil {
		return 0, false
	}
	return calendar.New(t.Date()), true
}

// isValidNationalID checks the digits and the date, where a D-number has 40 added to the day, and some
// numbers 50 to the month.
func isValidNationalID(id string) bool {
	day, _ := strconv.Atoi(id[:2])
	month, _ := strconv.Atoi(id[2:4])
	year, _ := strconv.Atoi(id[4:6])
	date := time.Date(2000+year, time.Month(month%50), day%40, 0, 0, 0, 0, time.UTC)
	complete, _ := intermediate.WithCheckDigits(id[:9])
	return complete == id && day < 80 && date.Day() == day%40 && int(date.Month()) == month%50
}
