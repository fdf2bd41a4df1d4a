package ops

import (
	"context"
	"slices"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// FailingFilter selects fetches that have failed. A zero field selects all.
type FailingFilter struct {
	// IDs are employees or positions.
	IDs []intermediate.ID
	// Error is a part of the last error, in any case.
	Error string
}

// Failing returns the fetches from DFØ that have failed, and are being retried.
func (s *Service) Failing(ctx context.Context, actor Actor, filter FailingFilter) ([]PendingFetch, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	now, err := s.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	work := store.WorkFilter{FailingSince: now, Error: filter.Error}
	for _, id := range filter.IDs {
		work.Subjects = append(work.Subjects, dfo.Subject{Kind: dfo.Employees, ID: id}, dfo.Subject{Kind: dfo.Positions, ID: id})
	}
	failing, err := s.Store.Pending(ctx, work)
	return slices.DeleteFunc(failing, func(fetch PendingFetch) bool { return fetch.Kind == dfo.Units }), err
}

// DropRequest selects the failing fetches to give up.
type DropRequest struct {
	Intent
	Filter FailingFilter
}

// Dropped is how a drop ended.
type Dropped struct {
	Dropped []PendingFetch `json:"dropped"`
	// Kept are employees who have access. Giving up on them could leave a leaver in.
	Kept []PendingFetch `json:"kept"`
}

// DropFailing stops retrying fetches, and dismisses their messages. It drops none if an id that the filter
// names is not failing.
func (s *Service) DropFailing(ctx context.Context, actor Actor, request DropRequest) (Dropped, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return Dropped{}, err
	}
	failing, err := s.Failing(ctx, actor, request.Filter)
	if err != nil {
		return Dropped{}, err
	}
	var result Dropped
	c := change{Intent: request.Intent, action: "failing drop"}
	isFailing := map[intermediate.ID]bool{}
	for _, fetch := range failing {
		isFailing[fetch.ID] = true
		if fetch.IsCurrent {
			result.Kept = append(result.Kept, fetch)
		} else {
			result.Dropped = append(result.Dropped, fetch)
			c.employees = appendEmployee(c.employees, fetch.Subject)
		}
	}
	for _, id := range request.Filter.IDs {
		if !isFailing[id] {
			return Dropped{}, notFound("the fetch of %s is not failing, so nothing was dropped", id)
		}
	}
	if len(result.Dropped) == 0 {
		return result, nil
	}

	err = s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.DropWork(ctx, result.Dropped, actor.Name()) })
	if err != nil || request.DryRun {
		return result, err
	}
	return result, s.Importer.Survey(ctx)
}
