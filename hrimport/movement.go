package hrimport

import "dfoimport/intermediate"

// Movement is how a change has moved a person in, out or within the institution.
type Movement int

// The movements.
const (
	NoMovement Movement = iota
	Hire
	Leaver
	Move
)

// MovementOf takes a stored record that is nil for a new person.
func MovementOf(stored, record *intermediate.Record) Movement {
	wasCurrent := stored != nil && stored.IsCurrent()
	switch {
	case !wasCurrent && record.IsCurrent():
		return Hire
	case wasCurrent && !record.IsCurrent():
		return Leaver
	case wasCurrent && mainUnit(stored) != "" && mainUnit(record) != "" && mainUnit(stored) != mainUnit(record):
		return Move
	}
	return NoMovement
}

func mainUnit(record *intermediate.Record) intermediate.Stedkode {
	for _, a := range record.Affiliations {
		if a.Main {
			return a.Stedkode
		}
	}
	return ""
}
