package dfo

import (
	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// Position holds the fields that we use of a stilling.
type Position struct {
	ID         lenient.Value          `json:"id"`
	Code       lenient.Value          `json:"stillingskode,omitzero"`
	Title      lenient.Value          `json:"stillingstittel,omitzero"`
	OrgUnit    lenient.Value          `json:"organisasjonId,omitzero"`
	Categories lenient.List[Category] `json:"stillingskat,omitempty"`
	Holders    lenient.List[Holder]   `json:"innehaver,omitempty"`
}

// Category is a position's category during a period.
type Category struct {
	ID    lenient.Value `json:"stillingskatId,omitzero"`
	Name  lenient.Value `json:"stillingskatBetegn,omitzero"`
	Start lenient.Value `json:"stillingskatStartdato,omitzero"`
	End   lenient.Value `json:"stillingskatSluttdato,omitzero"`
}

// Holder is one employee's period in a position.
type Holder struct {
	Employee lenient.Value `json:"innehaverAnsattnr,omitzero"`
	Start    lenient.Value `json:"innehaverStartdato,omitzero"`
}

// Unreadable returns a category that no profile knows.
func (Category) Unreadable() Category { return Category{} }

// Unreadable returns a holder who is nobody.
func (Holder) Unreadable() Holder { return Holder{} }

// seenBy returns the position without its other holders.
func (p Position) seenBy(employee intermediate.ID) Position {
	all := p.Holders
	p.Holders = nil
	for _, holder := range all {
		if idOf(holder.Employee) == employee {
			p.Holders = append(p.Holders, holder)
		}
	}
	return p
}
