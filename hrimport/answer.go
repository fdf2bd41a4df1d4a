package hrimport

import (
	"fmt"
	"time"

	"dfoimport/intermediate"
)

// Answer is an operator's word on whether an employee is a certain person in Cerebrum. With the Person 0, it says
// whether they are the one whom our own record described until then.
type Answer struct {
	Employee intermediate.ID `json:"id"`
	Person   int64           `json:"person_id"`
	Same     bool            `json:"same"`
	// Withdrawn answers are kept, since what was written on their word must be looked at again.
	Withdrawn bool `json:"withdrawn"`
	// About is who DFØ said that the employee was, at the time.
	About intermediate.Identity `json:"-"`
	By    string                `json:"by"`
	Why   string                `json:"why"`
	At    time.Time             `json:"at"`
}

// IsAboutRecord reports whether it is about our own record, and not about Cerebrum.
func (a Answer) IsAboutRecord() bool { return a.Person == 0 }

// HoldsFor reports whether the answer stands, and DFØ still describes the same human being. An answer must not
// let yet another one through, if the employee number is used again.
func (a Answer) HoldsFor(identity intermediate.Identity) bool {
	return !a.Withdrawn && !a.About.ContradictsSharedNumber(identity)
}

// String says what the employee is.
func (a Answer) String() string {
	whom := fmt.Sprint("person ", a.Person)
	if a.IsAboutRecord() {
		whom = "the one who had the number"
	}
	switch {
	case a.Withdrawn:
		return "withdrawn, about " + whom
	case a.Same:
		return "is " + whom
	}
	return "is not " + whom
}
