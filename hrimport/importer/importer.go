// Package importer brings DFØ's employees into the store. A message's story goes through these files in order:
//
//	intake.go    It is triaged and journaled. What it asks for becomes work, or a wake-up.
//	pipeline.go  The daemon claims the work, and fetches the subject from DFØ.
//	settle.go    The fetches are gathered into a batch. One that failed is planned again.
//	commit.go    Each person is decided, braked and saved, in one transaction.
//
// An operator's import, sync and remap (run.go, sync.go) fetch by themselves, and end in the same commit. So does
// a burst (burst.go), which takes over from the pipeline when very many employees wait.
package importer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
	"dfoimport/orgreg"
)

// Config is what an importer works with.
type Config struct {
	Store      *store.Store
	DFO        *dfo.Client
	Orgreg     *orgreg.Client
	Profile    *dfo.Profile
	BrakeLimit int
}

// Importer ties the sources to the store. It is safe for concurrent use.
type Importer struct {
	Config
	lastUnits atomic.Pointer[Units]
	// newWork wakes this process's pipeline. Work from other processes is found by polling.
	newWork chan struct{}
}

// New returns an importer.
func New(config Config) *Importer {
	return &Importer{Config: config, newWork: make(chan struct{}, 1)}
}

// signal wakes a listener, unless it has been woken already.
func signal(listener chan<- struct{}) {
	select {
	case listener <- struct{}{}:
	default:
	}
}

// Schedule says when the daemon does its chores.
type Schedule struct {
	// NightlySync is the zero TimeOfDay for never.
	NightlySync TimeOfDay
	Retention   store.Retention
	// CerebrumWrite is this copy's setting, which it tells the commands about.
	CerebrumWrite string
}

// Daemon adds the importer's parts to the board, and returns what runs them until ctx ends and they have drained.
// The store must be prepared by then.
func (im *Importer) Daemon(board *health.Board, schedule Schedule) func(context.Context) {
	leases := newLeases(im.Store)
	pipeline := newPipeline(im, leases, board)
	refresher := &refresher{importer: im, leases: leases, part: board.Optional("orgreg")}
	nightly := &nightlySync{importer: im, at: schedule.NightlySync}
	chores := &chores{importer: im, outage: pipeline.outage, retention: schedule.Retention}

	burst := &burst{importer: im, pipeline: pipeline}

	bursting := board.Optional("bursts")
	wakingUp := board.Optional("wake-ups")
	housekeeping := board.Optional("housekeeping")
	pruning := board.Optional("retention")
	syncing := board.Optional("nightly sync")
	renewing := board.Optional("leases")
	beating := board.Optional("heartbeat")

	return func(ctx context.Context) {
		// Leases are renewed until the drain is over.
		untilDrained, drained := context.WithCancel(context.WithoutCancel(ctx))
		var group sync.WaitGroup
		group.Go(func() { renewing.Repeat(untilDrained, store.LeaseTime/4, leases.renew) })
		group.Go(func() { im.newHeartbeat(schedule.CerebrumWrite).run(ctx, beating) })
		group.Go(func() { refresher.run(ctx) })
		group.Go(func() { bursting.Repeat(ctx, burstInterval, burst.pass) })
		group.Go(func() { wakingUp.Repeat(ctx, 500*time.Millisecond, im.FireOverdue) })
		group.Go(func() { housekeeping.Repeat(ctx, 5*time.Second, chores.keepHouse) })
		group.Go(func() { syncing.Repeat(ctx, 2*time.Second, nightly.pass) })
		group.Go(func() { pruning.RepeatOrRetry(ctx, time.Hour, 10*time.Second, chores.prune) })
		pipeline.run(ctx)
		drained()
		group.Wait()
	}
}
