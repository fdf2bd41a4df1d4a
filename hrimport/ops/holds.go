package ops

import (
	"context"
	"slices"

	"dfoimport/hrimport/importer"
	"dfoimport/intermediate"
)

// Holds returns what the brake holds, oldest first.
func (s *Service) Holds(ctx context.Context, actor Actor, filter HoldFilter) ([]Hold, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	filter.Who = actor.within(filter.Who)
	return s.Store.Holds(ctx, filter)
}

// ReleaseRequest names the employees to release. With none, it is all who are held.
type ReleaseRequest struct {
	RunRequest
	IDs []intermediate.ID
}

// Release fetches held employees afresh, and lets their losses pass. It releases nobody if one is not held.
func (s *Service) Release(ctx context.Context, actor Actor, request ReleaseRequest) (importer.Summary, error) {
	if err := actor.require(Operator); err != nil {
		return importer.Summary{}, err
	}
	holds, err := s.Holds(ctx, actor, HoldFilter{Who: Who{IDs: request.IDs}})
	if err != nil {
		return importer.Summary{}, err
	}
	held := make([]intermediate.ID, len(holds))
	for i, hold := range holds {
		held[i] = hold.ID
	}
	for _, id := range request.IDs {
		if !slices.Contains(held, id) {
			return importer.Summary{}, notFound("employee %s is not held, so nothing was released", id)
		}
	}
	run, err := s.newRun(ctx, actor, request.RunRequest, change{action: "release"})
	if err != nil {
		return importer.Summary{}, err
	}
	return s.Importer.Import(ctx, importer.ImportRequest{Run: run, IDs: held, Release: true})
}
