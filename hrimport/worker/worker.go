// Package worker is the shell around the decision: it fetches from DFØ and Orgreg, and commits through the
// store, for the daemon and for an operator's commands alike.
package worker

import (
	"context"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
	"dfoimport/orgreg"
)

// Worker ties the sources to the store.
type Worker struct {
	Store  *store.Store
	DFO    *dfo.Client
	Orgreg *orgreg.Client
}

// Schedule says when the daemon does its chores.
type Schedule struct {
	// NightlySync is the zero TimeOfDay for never.
	NightlySync TimeOfDay
	Retention   store.Retention
}

// Daemon adds the worker's parts to the board, and returns what runs them until ctx ends and they have drained.
// The store must be prepared by then.
func (w *Worker) Daemon(board *health.Board, schedule Schedule) func(context.Context) {
	pipeline := newPipeline(w, board)
	refresher := &refresher{Worker: w, leases: pipeline.leases, part: board.Optional("orgreg")}
	wakeUps, chores := board.Optional("wake-ups"), board.Optional("housekeeping")
	pruning, syncing, renewing := board.Optional("retention"), board.Optional("nightly sync"), board.Optional("leases")
	nightly := &nightlySync{Worker: w, at: schedule.NightlySync}

	return func(ctx context.Context) {
		// Leases are renewed until the drain is over.
		leaseCtx, drained := context.WithCancel(context.WithoutCancel(ctx))
		var group sync.WaitGroup
		group.Go(func() { renewing.Repeat(leaseCtx, store.LeaseTime/4, pipeline.leases.renew) })
		group.Go(func() { refresher.run(ctx) })
		group.Go(func() { wakeUps.Repeat(ctx, 500*time.Millisecond, w.Store.FireOverdue) })
		group.Go(func() { chores.Repeat(ctx, 5*time.Second, pipeline.keepHouse) })
		group.Go(func() { syncing.Repeat(ctx, 5*time.Second, nightly.pass) })
		group.Go(func() {
			pruning.Repeat(ctx, time.Hour, func(ctx context.Context) error { return w.prune(ctx, schedule.Retention) })
		})
		pipeline.run(ctx)
		drained()
		group.Wait()
	}
}
