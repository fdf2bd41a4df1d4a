package cerebrum

import (
	"context"
	"fmt"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/intermediate"
)

// Exposed is someone who would be published if the site's jobs read our reservation group, and not the legacy one.
type Exposed struct {
	Person   int64  `json:"person_id"`
	Employee string `json:"id"`
	Name     string `json:"name"`
	Why      string `json:"why"`
}

// Exposed returns them all.
func (w *Writer) Exposed(ctx context.Context) ([]Exposed, error) {
	var exposed []Exposed
	err := w.db.Read(ctx, func(tx *tables.Tx) error {
		ids, err := tx.OnlyInLegacyGroup(ctx)
		if err != nil {
			return err
		}
		return eachPerson(ctx, tx, ids, func(person *plan.Person) {
			exposed = append(exposed, Exposed{
				Person:   person.ID,
				Employee: person.Number(),
				Name:     intermediate.Scrub(person.NameFrom(plan.CachedSource)),
				Why:      whyExposed(person),
			})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return exposed, nil
}

func whyExposed(person *plan.Person) string {
	switch {
	case len(person.Live(plan.OurSource)) > 0:
		return "is not reserved in DFØ"
	case len(person.Live(plan.LegacySource)) > 0:
		return "is active in SAP only: coming, not enrolled or not in DFØ"
	}
	return "has left, or is yet to start"
}
