package compare

import (
	"cmp"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// pairing links people by their ids. A link stands only if it is the only one that both ends have.
type pairing struct {
	legacy, ours []*subject
	links        map[*subject][]*subject
	// numbersAreOurs means that the legacy side has DFØ's employee numbers.
	numbersAreOurs bool
}

// pair returns everyone once. Those who cannot be paired for certain have that as their only difference.
func pair(in Input) []*subject {
	p := pairing{links: make(map[*subject][]*subject, len(in.Ours)+len(in.Legacy.People))}
	p.numbersAreOurs = in.Legacy.Kind.IsDFO()
	for _, person := range in.Legacy.People {
		p.legacy = append(p.legacy, &subject{legacy: person})
	}
	for i := range in.Ours {
		p.ours = append(p.ours, &subject{ours: &in.Ours[i]})
	}

	var people []*subject
	sameNumber := func(person *subject) string { return canonicalNumber(person.number()) }
	if p.numbersAreOurs {
		p.link(fieldPerson, sameNumber)
		people = p.settle()
	}
	p.link(fieldNationalID, func(person *subject) string {
		if id := person.record().IDs.NationalID; !intermediate.IsDummyNationalID(id) {
			return id
		}
		return ""
	})
	p.link(fieldPassport, func(person *subject) string { return person.record().IDs.Passport })
	p.link(fieldPerson, func(person *subject) string {
		if person.legacy != nil {
			return in.IDMap[sameNumber(person)].String()
		}
		return sameNumber(person)
	})
	people = append(people, p.settle()...)
	if in.SameNumbers {
		p.link(fieldPerson, sameNumber)
		people = append(people, p.settle()...)
	}
	// The two imports cut a passport's country differently. Numbers are not unique across countries, hence the birth date.
	p.link(fieldPerson, func(person *subject) string {
		if record := person.record(); passportNumber(record) != "" && !record.BirthDate.IsZero() {
			return passportNumber(record) + " " + record.BirthDate.String()
		}
		return ""
	})
	people = append(people, p.settle()...)
	p.suggest()
	return slices.Concat(people, p.legacy, p.ours)
}

func canonicalNumber(number string) string { return strings.TrimLeft(number, "0") }

func passportNumber(record *intermediate.Record) string {
	_, number, _ := strings.Cut(record.IDs.Passport, "-")
	return number
}

// claim orders those who share an id. A rehire's old number, and a record that the legacy import skips, yield.
func (s *subject) claim() int {
	if (s.legacy != nil && s.legacy.Skipped != "") || (s.ours != nil && !s.ours.IsCurrent()) {
		return 0
	}
	return 1
}

func byKey(people []*subject, key func(*subject) string) map[string][]*subject {
	holders := make(map[string][]*subject, len(people))
	for _, person := range people {
		id := key(person)
		switch others := holders[id]; {
		case id == "":
		case len(others) == 0 || person.claim() > others[0].claim():
			holders[id] = []*subject{person}
		case person.claim() == others[0].claim():
			holders[id] = append(others, person)
		}
	}
	return holders
}

func (p *pairing) link(field string, key func(*subject) string) {
	theirs, ours := byKey(p.legacy, key), byKey(p.ours, key)
	for _, side := range []map[string][]*subject{theirs, ours} {
		for id, holders := range side {
			// Several who all have left or are skipped matter only if the other side has the id too.
			if len(holders) > 1 && (holders[0].claim() > 0 || (len(theirs[id]) > 0 && len(ours[id]) > 0)) {
				markRepeated(field, id, theirs[id], ours[id])
			}
		}
	}
	for id, holders := range theirs {
		if len(holders) == 1 && len(ours[id]) == 1 && !slices.Contains(p.links[holders[0]], ours[id][0]) {
			a, b := holders[0], ours[id][0]
			p.links[a] = append(p.links[a], b)
			p.links[b] = append(p.links[b], a)
		}
	}
}

// mostRivals bounds the work for a filler id that thousands share.
const mostRivals = 50

func markRepeated(field, id string, theirs, ours []*subject) {
	difference := Difference{Field: field, Reason: *repeatedID}
	difference.Sentence += " Legacy numbers: " + numbers(theirs) + ". DFØ numbers: " + numbers(ours) + "."
	if len(theirs) > 0 && field != fieldPerson {
		difference.Legacy = id
	}
	if len(ours) > 0 && field != fieldPerson {
		difference.DFO = id
	}
	holders := slices.Concat(theirs, ours)
	for _, person := range holders {
		if len(person.Differences) == 0 {
			person.rivals = holders[:min(mostRivals, len(holders))]
			person.Differences = []Difference{difference}
		}
	}
}

func numbers(people []*subject) string {
	const shown = 5
	var list []string
	for _, person := range people[:min(shown, len(people))] {
		list = append(list, person.number())
	}
	if len(people) > shown {
		list = append(list, "and more")
	}
	return cmp.Or(join(list...), "none")
}

// settle takes out everyone who has a link or a fault, with certain pairs joined.
func (p *pairing) settle() (settled []*subject) {
	everyone := slices.Concat(p.legacy, p.ours)
	isDoubtful := func(person *subject) bool { return len(p.links[person]) > 1 || len(person.Differences) > 0 }
	var conflicted []*subject
	for _, person := range everyone {
		if len(person.Differences) == 0 && (isDoubtful(person) || slices.ContainsFunc(p.links[person], isDoubtful)) {
			conflicted = append(conflicted, person)
		}
	}
	for _, person := range conflicted {
		difference := Difference{Field: fieldPerson, Reason: *conflictingIDs, Legacy: person.number(), DFO: numbers(p.links[person])}
		if person.legacy == nil {
			difference.Legacy, difference.DFO = difference.DFO, difference.Legacy
		}
		person.rivals = append([]*subject{person}, p.links[person]...)
		person.Differences = []Difference{difference}
	}

	p.legacy, p.ours = nil, nil
	for _, person := range everyone {
		switch links := p.links[person]; {
		case len(person.Differences) > 0:
			settled = append(settled, person)
		case len(links) == 1 && person.legacy != nil:
			settled = append(settled, p.join(person, links[0]))
		case len(links) == 1:
		case person.legacy != nil:
			p.legacy = append(p.legacy, person)
		default:
			p.ours = append(p.ours, person)
		}
	}
	clear(p.links)
	return settled
}

// join makes one person of a pair, and notes if the writer would ask before it took them for one.
func (p *pairing) join(theirs, ours *subject) *subject {
	joined := &subject{legacy: theirs.legacy, ours: ours.ours}
	inDoubt := intermediate.Identity.ContradictsSharedID
	if p.numbersAreOurs && canonicalNumber(theirs.number()) == ours.number() {
		inDoubt = intermediate.Identity.ContradictsSharedNumber
	}
	if inDoubt(theirs.legacy.Identity(), ours.ours.Identity()) {
		joined.Suggestion = "These may be two people. Nothing is written to Cerebrum until someone has answered that."
	}
	return joined
}

// suggest notes who may be the same among those left, and pairs nobody.
func (p *pairing) suggest() {
	const mostOnOneDay = 50 // More is a placeholder date.
	born := map[calendar.Date][]*subject{}
	for _, person := range p.ours {
		born[person.ours.BirthDate] = append(born[person.ours.BirthDate], person)
	}
	for _, theirs := range p.legacy {
		candidates := born[theirs.legacy.BirthDate]
		if theirs.legacy.BirthDate.IsZero() || len(candidates) > mostOnOneDay {
			continue
		}
		for _, ours := range candidates {
			if theirs.legacy.Identity().Resembles(ours.ours.Identity()) {
				const advice = ", who has that birth date and name. If so, add the pair to the id map."
				theirs.Suggestion = "May be DFØ number " + ours.number() + advice
				ours.Suggestion = "May be legacy number " + theirs.number() + advice
			}
		}
	}
}
