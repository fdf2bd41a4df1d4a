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

// GivesMore reports whether a record gives access, or ANSATT, that the stored one does not give on the same day.
func GivesMore(stored, record *intermediate.Record) bool {
	for _, kind := range []string{anyType, intermediate.Employed} {
		if hasAffiliation(inEffect(record), kind, record.Date) && !hasAffiliation(inEffect(stored), kind, record.Date) {
			return true
		}
	}
	return false
}

func mainUnit(record *intermediate.Record) intermediate.Stedkode {
	for _, a := range record.Affiliations {
		if a.Main {
			return a.Stedkode
		}
	}
	return ""
}
