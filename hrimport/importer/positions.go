package importer

import (
	"context"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// settlePositions replaces the jobs for positions by work for the employees whom they concern.
func (im *Importer) settlePositions(ctx context.Context, positions []fetched) error {
	if len(positions) == 0 {
		return nil
	}
	requests, err := im.requestsForPositions(ctx, positions)
	if err != nil {
		return err
	}
	jobs := make([]store.Done, len(positions))
	for i, position := range positions {
		// We store nothing of a position to compare with, so we cannot tell whether DFØ's answer was behind.
		jobs[i] = store.Done{Subject: position.job.Subject, Ticket: position.job.Ticket, FoundNothing: true}
	}
	return im.Store.Update(ctx, func(tx store.Tx) error { return tx.FinishJobs(ctx, jobs, requests) })
}

// requestsForPositions asks for each position's holders, and for those whom we have stored on it. DFØ no longer
// names someone who has left the position.
func (im *Importer) requestsForPositions(ctx context.Context, positions []fetched) ([]store.Request, error) {
	ids := make([]intermediate.ID, len(positions))
	concerned := map[intermediate.ID][]intermediate.ID{}
	for i, position := range positions {
		ids[i] = position.job.ID
		concerned[position.job.ID] = append(concerned[position.job.ID], position.holders...)
	}
	holdings, err := im.Store.Holdings(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, holding := range holdings {
		concerned[holding.Position] = append(concerned[holding.Position], holding.Employee)
	}

	var requests []store.Request
	for _, position := range positions {
		job := position.job
		for _, request := range store.EmployeeRequests(concerned[job.ID], "position "+job.ID.String()+", "+job.Cause) {
			request.Urgent = job.Urgent
			requests = append(requests, request)
		}
	}
	return requests, nil
}

// Concerned returns the employees whom the daemon would fetch for these subjects.
func (im *Importer) Concerned(ctx context.Context, subjects []dfo.Subject) ([]intermediate.ID, error) {
	now, err := im.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	var employees []intermediate.ID
	var positions []fetched
	for _, subject := range subjects {
		switch subject.Kind {
		case dfo.Employees:
			employees = append(employees, subject.ID)
		case dfo.Positions:
			position := im.fetch(ctx, store.Job{Subject: subject, Ticket: store.Ticket{Drawn: now}})
			if position.err != nil {
				return nil, position.err
			}
			positions = append(positions, position)
		default:
		}
	}

	requests, err := im.requestsForPositions(ctx, positions)
	for _, request := range requests {
		employees = append(employees, request.Subject.ID)
	}
	return employees, err
}
