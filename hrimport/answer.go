package hrimport

import (
	"fmt"
	"time"

	"dfoimport/intermediate"
)

// Answer is an operator's word on whether an employee is a certain person in Cerebrum.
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

// HoldsFor reports whether the answer stands, and the record is still about the same human being. An answer must not let yet another
// one through, if the employee number is used again.
func (a Answer) HoldsFor(record *intermediate.Record) bool {
	return !a.Withdrawn && !a.About.ContradictsSharedNumber(record.Identity())
}

// String says what the employee is.
func (a Answer) String() string {
	switch {
	case a.Withdrawn:
		return fmt.Sprint("withdrawn, about person ", a.Person)
	case a.Same:
		return fmt.Sprint("is person ", a.Person)
	}
	return fmt.Sprint("is not person ", a.Person)
}
