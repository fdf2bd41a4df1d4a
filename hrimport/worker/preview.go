package worker

import (
	"context"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Concerned returns the employees whom the daemon would fetch for these subjects.
func (w *Worker) Concerned(ctx context.Context, subjects []dfo.Subject) ([]intermediate.ID, error) {
	now, err := w.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	var employees, positions []intermediate.ID
	for _, subject := range subjects {
		switch subject.Kind {
		case dfo.Employees:
			employees = append(employees, subject.ID)
		case dfo.Positions:
			holders, err := w.DFO.Holders(ctx, subject.ID, calendar.Of(now))
			if err != nil {
				return nil, err
			}
			employees, positions = append(employees, holders...), append(positions, subject.ID)
		default:
		}
	}
	stored, err := w.Store.OnPositions(ctx, positions)
	return append(employees, stored...), err
}
