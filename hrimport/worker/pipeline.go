package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/health"
)

const (
	// queueSize is how many jobs of each lane are claimed ahead of the fetchers.
	queueSize   = 400
	commitBatch = 500
	// commitWait is how long a fetched job waits for others that are under way.
	commitWait = 40 * time.Millisecond
	// pollInterval finds retries, and work that another process added.
	pollInterval = 250 * time.Millisecond
	// drainTime is how long fetches that are under way may go on after a shutdown has begun.
	drainTime = 10 * time.Second
)

// pipeline claims jobs in batches, fetches each by itself, and commits in batches again. So a slow
// employee holds up one fetcher, and nobody else.
type pipeline struct {
	*Worker
	leases                      *leases
	breaker                     *breaker
	claiming, storing           *health.Part
	urgent, background, retries chan store.Job
	hungry                      chan struct{}
	fetched                     chan fetched
}

// fetched is a job that is ready to be settled.
type fetched struct {
	store.Job
	snapshot *dfo.Snapshot
	holders  []intermediate.ID
	err      error
}

// errGivenBack marks a job that is released without using up an attempt.
var errGivenBack = errors.New("given back")

func newPipeline(w *Worker, board *health.Board) *pipeline {
	return &pipeline{
		Worker:   w,
		leases:   &leases{store: w.Store, jobs: map[int64]store.Job{}},
		breaker:  newBreaker(w, board.Vital("dfo")),
		claiming: board.Optional("importer"), storing: board.Optional("records"),
		urgent: make(chan store.Job, queueSize), background: make(chan store.Job, queueSize), retries: make(chan store.Job, queueSize),
		hungry: make(chan struct{}, 1), fetched: make(chan fetched, commitBatch),
	}
}

func (p *pipeline) run(ctx context.Context) {
	fetchCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var fetchers, committer sync.WaitGroup
	for range p.DFO.Concurrency() {
		fetchers.Go(func() { p.fetchAll(ctx, fetchCtx, p.urgent, p.background) })
	}
	// Employees who hang each time get at most a quarter of the requests in flight, at two for each.
	for range max(1, p.DFO.Concurrency()/8) {
		fetchers.Go(func() { p.fetchAll(ctx, fetchCtx, p.retries, nil) })
	}
	committer.Go(func() { p.commitAll(ctx) })

	for ctx.Err() == nil {
		p.breaker.awaitRecovery(ctx)
		if err := p.claim(ctx); ctx.Err() == nil {
			p.claiming.Set(err)
		}
		select {
		case <-p.Store.NewWork():
		case <-p.hungry:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}

	defer time.AfterFunc(drainTime, abandon).Stop()
	fetchers.Wait()
	for _, queue := range []chan store.Job{p.urgent, p.background, p.retries} {
		for len(queue) > 0 {
			p.fetched <- fetched{Job: <-queue, err: errGivenBack}
		}
	}
	close(p.fetched)
	committer.Wait()
}

// claim fills each queue that is less than half full. Nothing else is claimed during a backlog of messages.
func (p *pipeline) claim(ctx context.Context) error {
	if _, err := p.Store.Replica(ctx); err != nil {
		return err
	}
	for _, lane := range []struct {
		store.Lane
		queue chan store.Job
	}{{store.Messages, p.urgent}, {store.WakeUps, p.background}, {store.Retries, p.retries}} {
		if len(lane.queue) > queueSize/2 || len(p.urgent) > queueSize/2 {
			continue
		}
		// Cancelling would leave jobs leased to nobody.
		jobs, err := p.Store.Claim(context.WithoutCancel(ctx), lane.Lane, queueSize-len(lane.queue))
		if err != nil {
			return err
		}
		p.leases.hold(jobs...)
		for _, job := range jobs {
			lane.queue <- job
		}
	}
	return nil
}

func (p *pipeline) fetchAll(ctx, fetchCtx context.Context, first, second chan store.Job) {
	for ctx.Err() == nil {
		var job store.Job
		queue := first
		select {
		case job = <-first:
		default:
			select {
			case job = <-first:
			case job = <-second:
				queue = second
			case <-ctx.Done():
				return
			}
		}
		if len(queue) == queueSize/2 {
			signal(p.hungry)
		}
		p.fetched <- p.fetch(fetchCtx, job)
	}
}

func (p *pipeline) fetch(ctx context.Context, job store.Job) fetched {
	result := fetched{Job: job, err: errGivenBack}
	switch {
	case p.breaker.isOpen():
	case job.Kind == dfo.Positions:
		result.holders, result.err = p.DFO.Holders(ctx, job.ID, job.Today())
	default:
		result.snapshot, result.err = p.DFO.Fetch(ctx, job.ID, job.Today())
	}
	if result.err != nil && (ctx.Err() != nil || p.breaker.isOpen()) {
		result.err = errGivenBack
	} else if job.Kind == dfo.Employees {
		p.breaker.observe(job.ID, result.err)
	}
	return result
}

func signal(listener chan<- struct{}) {
	select {
	case listener <- struct{}{}:
	default:
	}
}
