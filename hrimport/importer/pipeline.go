package importer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/gateway"
	"dfoimport/internal/health"
)

const (
	// queueSize is how many jobs of each lane are claimed ahead of the fetchers.
	queueSize = 400
	// pollInterval finds retries, and work that another process added.
	pollInterval = 250 * time.Millisecond
	// drainTime is how long fetches that are under way may go on after a shutdown has begun.
	drainTime = 10 * time.Second
)

// pipeline claims jobs in batches, fetches each by itself, and commits in batches again. So a slow
// employee holds up one fetcher, and nobody else.
type pipeline struct {
	importer          *Importer
	leases            *leases
	outage            *outage
	claiming, storing *health.Part

	messages, wakeUps, retries *lane
	fetched                    chan fetched

	pace         pace
	interruption *interruption
}

// lane holds the claimed jobs of one kind.
type lane struct {
	kind store.Lane
	jobs chan store.Job
}

func newLane(kind store.Lane) *lane { return &lane{kind: kind, jobs: make(chan store.Job, queueSize)} }

func (l *lane) isOverHalfFull() bool { return len(l.jobs) > queueSize/2 }

// fetched is a job that is ready to be settled.
type fetched struct {
	job store.Job
	// snapshot is the answer about an employee, and holders the one about a position.
	snapshot *dfo.Snapshot
	holders  []intermediate.ID
	err      error
}

// errGivenBack marks a job that is given back without using up an attempt.
var errGivenBack = errors.New("given back")

func newPipeline(im *Importer, leases *leases, board *health.Board) *pipeline {
	return &pipeline{
		importer: im,
		leases:   leases,
		outage:   newOutage(im.Store, im.DFO, board.Vital("dfo")),
		claiming: board.Optional("importer"),
		storing:  board.Optional("records"),
		messages: newLane(store.Messages),
		wakeUps:  newLane(store.WakeUps),
		retries:  newLane(store.Retries),
		fetched:  make(chan fetched, commitBatch),

		interruption: newInterruption(),
		pace:         pace{fetchers: im.DFO.Concurrency()},
	}
}

func (p *pipeline) lanes() []*lane { return []*lane{p.messages, p.wakeUps, p.retries} }

func (p *pipeline) run(ctx context.Context) {
	fetchCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var fetchers, settler sync.WaitGroup
	concurrency := p.importer.DFO.Concurrency()
	for range concurrency {
		fetchers.Go(func() { p.fetchAll(ctx, fetchCtx, p.messages.jobs, p.wakeUps.jobs) })
	}
	// Employees who hang each time get at most a quarter of the requests in flight, at two for each.
	for range max(1, concurrency/8) {
		fetchers.Go(func() { p.fetchAll(ctx, fetchCtx, p.retries.jobs, nil) })
	}
	settler.Go(func() { p.settleAll(ctx) })

	p.claimAll(ctx)

	deadline := time.AfterFunc(drainTime, abandon)
	defer deadline.Stop()
	fetchers.Wait()
	for _, lane := range p.lanes() {
		for len(lane.jobs) > 0 {
			p.fetched <- fetched{job: <-lane.jobs, err: errGivenBack}
		}
	}
	close(p.fetched)
	settler.Wait()
}

func (p *pipeline) claimAll(ctx context.Context) {
	for {
		p.outage.awaitEnd(ctx)
		err := p.claim(ctx)
		if ctx.Err() != nil {
			return
		}
		p.claiming.Set(err)
		select {
		case <-p.importer.newWork:
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return
		}
	}
}

// claim fills each lane that is at most half full. Nothing else is claimed during a backlog of messages.
func (p *pipeline) claim(ctx context.Context) error {
	if _, err := p.importer.Units(ctx); err != nil {
		return err
	}
	reservation, err := p.importer.Store.ActiveReservation(ctx)
	if err != nil {
		return err
	}
	p.interruption.note(reservation)
	for _, lane := range p.lanes() {
		if lane.isOverHalfFull() || p.messages.isOverHalfFull() {
			continue
		}
		// Cancelling would leave jobs leased to nobody.
		jobs, err := p.importer.Store.Claim(context.WithoutCancel(ctx), lane.kind, queueSize-len(lane.jobs))
		if err != nil {
			return err
		}
		p.leases.hold(jobs...)
		for _, job := range jobs {
			p.interruption.noteClaim(job)
			lane.jobs <- job
		}
	}
	return nil
}

// fetchAll takes jobs until ctx ends. The fetch that is then under way may go on until fetchCtx ends.
func (p *pipeline) fetchAll(ctx, fetchCtx context.Context, first, second <-chan store.Job) {
	for ctx.Err() == nil {
		job, from := nextJob(ctx, first, second)
		if from == nil {
			return
		}
		if len(from) == queueSize/2 {
			signal(p.importer.newWork)
		}
		p.fetched <- p.fetch(fetchCtx, job)
	}
}

// nextJob prefers the first queue. It returns the queue that the job came from, or nil if ctx has ended.
func nextJob(ctx context.Context, first, second <-chan store.Job) (store.Job, <-chan store.Job) {
	select {
	case job := <-first:
		return job, first
	default:
	}
	select {
	case job := <-first:
		return job, first
	case job := <-second:
		return job, second
	case <-ctx.Done():
		return store.Job{}, nil
	}
}

func (p *pipeline) fetch(ctx context.Context, job store.Job) fetched {
	ctx, done := p.interruption.guard(ctx, job)
	defer done()
	if p.outage.isOn() || ctx.Err() != nil {
		return fetched{job: job, err: errGivenBack}
	}
	start := time.Now()
	result := p.importer.fetch(ctx, job)
	if result.err == nil {
		p.pace.observe(time.Since(start))
	}
	if result.err != nil && (ctx.Err() != nil || p.outage.isOn()) {
		return fetched{job: job, err: errGivenBack}
	}
	p.outage.observe(job, result.err)
	if _, isClosed := errors.AsType[*gateway.ClosedError](result.err); isClosed {
		return fetched{job: job, err: errGivenBack}
	}
	return result
}

func (im *Importer) fetch(ctx context.Context, job store.Job) fetched {
	result := fetched{job: job}
	switch job.Kind {
	case dfo.Employees:
		result.snapshot, result.err = im.DFO.Fetch(ctx, job.ID, job.Today())
	case dfo.Positions:
		result.holders, result.err = im.DFO.Holders(ctx, job.ID, job.Today())
	default:
		result.err = fmt.Errorf("this release cannot fetch a %s", job.Kind)
	}
	return result
}
