package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/gateway"
	"dfoimport/internal/health"
	"dfoimport/internal/metrics"
)

func (p *pipeline) commitAll(ctx context.Context) {
	for first := range p.fetched {
		batch := p.gather(first)
		for {
			err := p.settle(context.WithoutCancel(ctx), batch)
			if p.storing.Set(err); err == nil || !health.Sleep(ctx, time.Second) {
				break
			}
		}
		for _, job := range batch {
			p.leases.drop(job.Job)
		}
		// A message that came during a fetch has left work behind.
		signal(p.hungry)
	}
}

func (p *pipeline) gather(first fetched) []fetched {
	batch := []fetched{first}
	deadline := time.After(commitWait)
	for len(batch) < min(commitBatch, p.leases.count()) {
		select {
		case next, open := <-p.fetched:
			if !open {
				return batch
			}
			batch = append(batch, next)
		case <-deadline:
			return batch
		}
	}
	return batch
}

// settle can be repeated after an error: each of its steps is harmless the second time.
func (p *pipeline) settle(ctx context.Context, batch []fetched) error {
	var updates []store.Update
	var positions []store.Holders
	var failures []store.Failure
	var givenBack []store.Job
	jobs := map[intermediate.ID]store.Job{}
	for _, f := range batch {
		switch {
		case errors.Is(f.err, errGivenBack):
			givenBack = append(givenBack, f.Job)
		case f.err != nil:
			failures = append(failures, failure(f.Job, f.err))
		case f.Kind == dfo.Positions:
			positions = append(positions, store.Holders{Job: f.Job, Employees: f.holders})
		default:
			jobs[f.ID] = f.Job
			updates = append(updates, store.Update{ID: f.ID, Ticket: f.Ticket, Source: f.snapshot, Cause: f.Cause})
		}
	}
	results, err := p.Store.Commit(ctx, updates, store.Policy{})
	if err != nil {
		return err
	}
	for _, result := range results {
		job := jobs[result.ID]
		if result.Err != nil {
			failures = append(failures, failure(job, result.Err))
			continue
		}
		logResult(result)
		if job.Urgent {
			metrics.ImportLag.Observe(max(0, time.Since(job.RequestedAt).Seconds()))
		}
	}
	for _, f := range failures {
		metrics.Imports.WithLabelValues(string(store.Failed)).Inc()
		slog.Warn("fetch failed", "subject", f.Subject, "attempt", f.Attempts+1, "retry_in", f.RetryIn, "error", f.Err)
	}
	if len(positions) > 0 {
		err = p.Store.FinishPositions(ctx, positions)
	}
	return errors.Join(err, p.Store.Fail(ctx, failures...), p.Store.Release(ctx, givenBack))
}

func failure(job store.Job, err error) store.Failure {
	wait := hrimport.RetryDelay(job.Attempts)
	if refusal, ok := errors.AsType[*gateway.StatusError](err); ok {
		wait = max(wait, refusal.RetryAfter)
	}
	return store.Failure{Job: job, Err: err, RetryIn: wait}
}

func logResult(result store.Result) {
	metrics.Imports.WithLabelValues(string(result.Outcome)).Inc()
	switch result.Outcome {
	case store.Held:
		slog.Warn("loss held", "id", result.ID.String(), "loss", result.Loss.String(), "cause", result.Cause)
	case store.Created, store.Changed:
		slog.Info("record stored", "id", result.ID.String(), "outcome", string(result.Outcome), "active", result.Record.Active, "cause", result.Cause)
	default:
	}
}
