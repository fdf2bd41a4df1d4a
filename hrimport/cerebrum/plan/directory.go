package plan

import (
	"slices"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Employee is a record, with what else the store knows that bears on its write.
type Employee struct {
	Record *intermediate.Record
	// Source is the stored form of DFØ's answer. It is decoded only for the few who may be losing an id.
	Source []byte
	// Trail is the last Decision's, or nil.
	Trail   []byte
	Answers []hrimport.Answer
	Holds   []hrimport.Harm
	// FetchedOn is when DFØ was last asked. IsRefetched means that a Decision's Refetch has been done.
	FetchedOn   calendar.Date
	IsRefetched bool
	// IsNews means that the record has changed since it was last written.
	IsNews bool
	// MaintainedDays is how long ago we first wrote the person, or -1.
	MaintainedDays int
	// Undo gives the person back to the import that had them before.
	Undo bool
}

// answerAbout returns what an operator has said of whether the employee is this person.
func (e Employee) answerAbout(person int64) (answer hrimport.Answer, found bool) {
	for _, answer := range e.Answers {
		if answer.Person == person && answer.HoldsFor(e.Record.Identity()) {
			return answer, true
		}
	}
	return hrimport.Answer{}, false
}

func (e Employee) isAnsweredToBe(person int64) bool {
	answer, found := e.answerAbout(person)
	return found && answer.Same
}

// ExternalID is an id of some type, under any source.
type ExternalID struct{ Kind, Value string }

// ExternalIDs returns the ids that a record has, by type. An extra id that is empty is there as "".
func (s Settings) ExternalIDs(record *intermediate.Record) map[string]string {
	ids := map[string]string{EmployeeNumber: record.ID.String()}
	if record.IDs.NationalID != "" {
		ids[NationalID] = record.IDs.NationalID
	}
	if record.IDs.Passport != "" {
		ids[Passport] = record.IDs.Passport
	}
	for field, kind := range s.ExtraIDs {
		ids[kind] = record.Extra[field]
	}
	return ids
}

// Directory is the part of Cerebrum that a batch of employees can concern.
type Directory struct {
	// Holders gives the persons who have each of the employees' ids.
	Holders map[ExternalID][]int64
	// Namesakes gives the persons who resemble an employee who may be new.
	Namesakes map[intermediate.ID][]int64
	// People has all of those, and the persons that answers name.
	People map[int64]*Person
	// Employees has our side of the employee numbers that those people have.
	Employees map[string]Employee
}

// MayBeNew reports whether the employee could be created, and so needs a search for Namesakes.
func (d *Directory) MayBeNew(e Employee) bool {
	if e.Undo || !e.Record.Active || e.Record.LacksForCreation() != "" {
		return false
	}
	return len(d.pointedTo(e)) == 0
}

// Holder returns the person who has the employee number, or nil.
func (d *Directory) Holder(id intermediate.ID) *Person {
	numbered := d.Holders[ExternalID{EmployeeNumber, id.String()}]
	for _, person := range numbered {
		if len(numbered) == 1 || d.People[person].Number() == id.String() {
			return d.People[person]
		}
	}
	return nil
}

// pointedTo returns everyone who has one of the employee's ids, but for those who are answered to be others.
func (d *Directory) pointedTo(e Employee) []int64 {
	persons := slices.Concat(
		d.Holders[ExternalID{EmployeeNumber, e.Record.ID.String()}],
		d.Holders[ExternalID{NationalID, e.Record.IDs.NationalID}],
		d.Holders[ExternalID{Passport, e.Record.IDs.Passport}],
	)
	slices.Sort(persons)
	return slices.DeleteFunc(slices.Compact(persons), func(person int64) bool {
		answer, found := e.answerAbout(person)
		return found && !answer.Same
	})
}

// candidates returns the namesakes who could be the employee.
func (d *Directory) candidates(e Employee) []int64 {
	var candidates []int64
	for _, person := range d.Namesakes[e.Record.ID] {
		_, answered := e.answerAbout(person)
		if !answered && !d.hasOtherActiveNumber(d.People[person], e.Record.ID) {
			candidates = append(candidates, person)
		}
	}
	return candidates
}

// noLongerRuledOut returns the persons whom the employee was answered not to be, until that was withdrawn.
func (d *Directory) noLongerRuledOut(e Employee, holder *Person) []int64 {
	var persons []int64
	for _, answer := range e.Answers {
		if answer.Withdrawn && !answer.Same && answer.Person != holder.ID && d.People[answer.Person] != nil {
			persons = append(persons, answer.Person)
		}
	}
	return persons
}

// answeredPerson returns the one whom an operator has said that the employee is, or nil.
func (d *Directory) answeredPerson(e Employee) *Person {
	for _, answer := range e.Answers {
		if person := d.People[answer.Person]; person != nil && e.isAnsweredToBe(person.ID) {
			return person
		}
	}
	return nil
}

func (d *Directory) hasOtherActiveNumber(person *Person, id intermediate.ID) bool {
	number := person.Number()
	if number == "" || number == id.String() {
		return false
	}
	if other, known := d.Employees[number]; known {
		return other.Record.Active
	}
	// Of a number that we have never fetched, only Cerebrum can tell.
	return len(person.Live(OurSource)) > 0
}
