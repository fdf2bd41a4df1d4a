package importer

import (
	"context"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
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

// PassBurst looks for a burst once, in a copy that fetches nobody singly, but has measured that to take fetchTime.
func (im *Importer) PassBurst(ctx context.Context, fetchTime time.Duration) error {
	if _, err := im.Units(ctx); err != nil {
		return err
	}
	idle := newPipeline(im, newLeases(im.Store), &health.Board{})
	idle.pace.observe(fetchTime)
	return (&burst{importer: im, pipeline: idle}).pass(ctx)
}
