package dfo

import (
	"slices"

	"github.com/go-json-experiment/json"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// Snapshot is what DFØ said about one employee, trimmed to the fields that we use. Its JSON form is
// stored, so that it can be shown and mapped again.
type Snapshot struct {
	// Today is nil if DFØ answered IKKE ANSATT.
	Today *Answer `json:"today"`
	// Later is nil unless the answer for the end of the start grace adds something.
	Later *Answer `json:"later,omitzero"`
	// Day and LaterDay are the days asked for. They are set only with Later, so that the snapshot of
	// an employee who does not change does not either.
	Day      calendar.Date `json:"day,omitzero"`
	LaterDay calendar.Date `json:"later_day,omitzero"`
}

// Answer is an employee as of one day, with the positions that it names. One that is missing is vacant.
type Answer struct {
	Employee  *Employee  `json:"ansatt"`
	Positions []Position `json:"stilling"`
}

// Encode returns the stored form. Equal snapshots give equal bytes.
func (s *Snapshot) Encode() ([]byte, error) {
	return json.Marshal(s, json.Deterministic(true), lenient.Options)
}

// DecodeSnapshot reads the stored form.
func DecodeSnapshot(stored []byte) (*Snapshot, error) {
	var s Snapshot
	return &s, json.Unmarshal(stored, &s, lenient.Options)
}

// IsGone reports whether DFØ knows the employee on neither day.
func (s *Snapshot) IsGone() bool { return s.Today == nil && s.Later == nil }

// References returns the positions and the units whose changes concern this employee.
func (s *Snapshot) References() (positions, units []intermediate.ID) {
	for _, answer := range s.answers() {
		for _, assignment := range answer.Employee.assignments() {
			if id := idOf(assignment.Position); id != 0 && id != noPosition {
				positions = append(positions, id)
			}
		}
		for _, position := range answer.Positions {
			units = append(units, idOf(position.OrgUnit))
		}
	}
	return positions, units
}

// LacksExtra reports whether the profile has an extra field that was not asked for when this was fetched.
func (s *Snapshot) LacksExtra(profile *Profile) bool {
	return !s.IsGone() && slices.ContainsFunc(profile.ExtraFields(), func(field string) bool {
		_, fetched := s.person().Extra[field]
		return !fetched
	})
}

// WithdrawsNationalID reports whether DFØ says that id is not the employee's. An answer that lacks the
// field, or has it in a form that cannot be read, does not.
func (s *Snapshot) WithdrawsNationalID(id string) bool {
	return !s.IsGone() && withdrawsNationalID(s.person().NationalID, id)
}

// WithdrawsPassport reports whether DFØ says that the employee has no passport.
func (s *Snapshot) WithdrawsPassport() bool {
	if s.IsGone() || s.person().OtherIDs == nil {
		return false
	}
	passport, ok := choosePassport(s.person().OtherIDs)
	return ok && passport == ""
}

// WithdrawsReservation reports whether DFØ says that the employee may be published.
func (s *Snapshot) WithdrawsReservation() bool {
	if s.IsGone() || s.person().Reserved.IsEmpty() {
		return false
	}
	reserved, ok := s.person().Reserved.Bool()
	return ok && !reserved
}

func (s *Snapshot) answers() []*Answer {
	return slices.DeleteFunc([]*Answer{s.Today, s.Later}, func(a *Answer) bool { return a == nil })
}

// person returns the answer that gives names and the like.
func (s *Snapshot) person() *Employee { return s.answers()[0].Employee }

// todaysEmployee is nil after IKKE ANSATT.
func (s *Snapshot) todaysEmployee() *Employee {
	if s.Today == nil {
		return nil
	}
	return s.Today.Employee
}

func (a *Answer) position(id intermediate.ID) *Position {
	for i := range a.Positions {
		if idOf(a.Positions[i].ID) == id {
			return &a.Positions[i]
		}
	}
	return nil
}

// positionSource returns a position as of a day, or nil if it is vacant.
type positionSource func(id intermediate.ID, day calendar.Date) (*Position, error)

// answerFor looks up the positions of the assignments. Without an employee there is no answer.
func answerFor(employee *Employee, assignments []Assignment, day calendar.Date, positions positionSource) (*Answer, error) {
	answer := &Answer{Employee: employee}
	asked := []intermediate.ID{0, noPosition}
	for _, assignment := range assignments {
		id := idOf(assignment.Position)
		if slices.Contains(asked, id) {
			continue
		}
		asked = append(asked, id)
		position, err := positions(id, day)
		if err != nil {
			return nil, err
		}
		if position != nil {
			answer.Positions = append(answer.Positions, position.seenBy(idOf(employee.ID)))
		}
	}
	return answer, nil
}

// newSnapshot starts a snapshot from today's employee, which is nil for IKKE ANSATT.
func newSnapshot(employee *Employee, day calendar.Date, positions positionSource) (*Snapshot, error) {
	if employee == nil {
		return &Snapshot{}, nil
	}
	today, err := answerFor(employee, employee.assignments(), day, positions)
	return &Snapshot{Today: today}, err
}

// addLater adds the later employee if it shows something that today's does not.
func (s *Snapshot) addLater(later *Employee, day, laterDay calendar.Date, positions positionSource) (err error) {
	today := s.todaysEmployee()
	main, coming := comingAssignments(today, later)
	if main != nil {
		coming = append(coming, *main)
	}
	// Someone whom only the later answer knows is not gone, although the key for their position is missing.
	isBlind := today == nil && later != nil && later.Position.IsAbsent()
	if len(coming) == 0 && !isBlind {
		return nil
	}
	if today != nil {
		later = &Employee{ID: later.ID, Employment: later.Employment}
	}
	s.Day = day
	s.LaterDay = laterDay
	s.Later, err = answerFor(later, coming, laterDay, positions)
	return err
}

// comingAssignments returns what only the later answer shows. Either employee may be nil.
func comingAssignments(today, later *Employee) (main *Assignment, secondary []Assignment) {
	if later == nil || idOf(later.Position) == noPosition {
		return nil, nil
	}
	known := []Assignment{{}}
	if today != nil {
		known = today.assignments()
	}
	if later.namesPosition() && !later.continues(known[0]) {
		main = &later.Assignment
	}
	for _, assignment := range later.Secondary {
		if assignment.namesPosition() && !slices.ContainsFunc(known, assignment.continues) {
			secondary = append(secondary, assignment)
		}
	}
	return main, secondary
}

// continues reports whether a is the earlier assignment seen again, not a new position or a new contract.
func (a Assignment) continues(earlier Assignment) bool {
	start, _ := a.Start.Date()
	earlierEnd, _ := earlier.End.Date()
	hasSameDates := a.Start == earlier.Start && a.End == earlier.End
	return a.Position.Code() == earlier.Position.Code() && (hasSameDates || start.Within(0, earlierEnd))
}
