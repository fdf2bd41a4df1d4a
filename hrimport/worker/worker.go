// Package worker is the shell around the decision: it fetches from DFØ and Orgreg, and commits through the
// store, for the daemon and for an operator's commands alike.
package worker

import (
	"context"
	"maps"
	"slices"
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

// leases knows the jobs that this copy is working on.
type leases struct {
	store *store.Store
	mu    sync.Mutex
	jobs  map[int64]store.Job
}

func (l *leases) hold(jobs ...store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, job := range jobs {
		l.jobs[job.Number] = job
	}
}

func (l *leases) drop(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.jobs, job.Number)
}

func (l *leases) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.jobs)
}

func (l *leases) renew(ctx context.Context) error {
	l.mu.Lock()
	jobs := slices.Collect(maps.Values(l.jobs))
	l.mu.Unlock()
	return l.store.Renew(ctx, jobs)
}
