package importer

import (
	"context"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
)

// These let the tests stop a run between two commits.

func (im *Importer) DeferRemoval(ctx context.Context, ticket store.Ticket) ([]Result, error) {
	committer := im.newCommitter()
	committer.policy.defers = true
	return committer.commit(ctx, []update{{id: 1, ticket: ticket, source: &dfo.Snapshot{}}})
}

func (im *Importer) CommitRemoval(ctx context.Context, ticket store.Ticket) ([]Result, error) {
	return im.newCommitter().commit(ctx, []update{{id: 1, ticket: ticket, source: &dfo.Snapshot{}}})
}

func (im *Importer) AdvanceOverdue(ctx context.Context, isOutage bool) error {
	dfo := &outage{}
	if isOutage {
		dfo.cause = errDFODown
	}
	return (&chores{importer: im, outage: dfo}).advanceOverdue(ctx)
}

func (im *Importer) CommitRemap(ctx context.Context, ticket store.Ticket) ([]Result, error) {
	return im.newCommitter().commit(ctx, []update{{id: 1, ticket: ticket, remap: true}})
}
