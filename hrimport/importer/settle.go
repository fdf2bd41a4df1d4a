package importer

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

// gatherWait is how long a fetched job waits for others that are under way.
const gatherWait = 40 * time.Millisecond

func (p *pipeline) settleAll(ctx context.Context) {
	for first := range p.fetched {
		batch := p.gather(first)
		p.settleOrRetry(ctx, batch)
		for _, f := range batch {
			p.leases.drop(f.job)
		}
		// A message that came during a fetch has left work behind.
		signal(p.importer.newWork)
	}
}

func (p *pipeline) gather(first fetched) []fetched {
	batch := []fetched{first}
	deadline := time.After(gatherWait)
	for len(batch) < min(commitBatch, p.leases.count()) {
		select {
		case next, isOpen := <-p.fetched:
			if !isOpen {
				return batch
			}
			batch = append(batch, next)
		case <-deadline:
			return batch
		}
	}
	return batch
}

// settleOrRetry tries until the database takes the batch. During a shutdown it tries once.
func (p *pipeline) settleOrRetry(ctx context.Context, batch []fetched) {
	for {
		err := p.importer.settle(context.WithoutCancel(ctx), batch)
		p.storing.Set(err)
		if err == nil || !health.Sleep(ctx, time.Second) {
			return
		}
	}
}

// settle can be repeated after an error: each of its steps is harmless the second time.
func (im *Importer) settle(ctx context.Context, batch []fetched) error {
	var employees, positions []fetched
	var failures []store.Failure
	var givenBack []store.Job
	for _, f := range batch {
		switch {
		case errors.Is(f.err, errGivenBack):
			givenBack = append(givenBack, f.job)
		case f.err != nil:
			failures = append(failures, failure(f.job, f.err))
		case f.job.Kind == dfo.Positions:
			positions = append(positions, f)
		default:
			employees = append(employees, f)
		}
	}

	refused, err := im.settleEmployees(ctx, employees)
	if err != nil {
		return err
	}
	if err := im.settlePositions(ctx, positions); err != nil {
		return err
	}
	if err := im.planRetries(ctx, append(failures, refused...)); err != nil {
		return err
	}
	return im.Store.GiveBack(ctx, givenBack)
}

// settleEmployees returns those that could not be saved.
func (im *Importer) settleEmployees(ctx context.Context, employees []fetched) ([]store.Failure, error) {
	updates := make([]update, len(employees))
	jobs := make(map[intermediate.ID]store.Job, len(employees))
	for i, f := range employees {
		updates[i] = update{id: f.job.ID, ticket: f.job.Ticket, source: f.snapshot, cause: f.job.Cause}
		jobs[f.job.ID] = f.job
	}
	results, err := im.newCommitter().commit(ctx, updates)
	if err != nil {
		return nil, err
	}

	var failures []store.Failure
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
	return failures, nil
}

func (im *Importer) planRetries(ctx context.Context, failures []store.Failure) error {
	for _, f := range failures {
		metrics.Imports.WithLabelValues(string(Failed)).Inc()
		slog.Warn("fetch failed", "subject", f.Subject, "attempt", f.Attempts+1, "retry_in", f.RetryIn, "error", f.Err)
	}
	return im.Store.Fail(ctx, failures...)
}

func failure(job store.Job, err error) store.Failure {
	wait := hrimport.RetryDelay(job.Attempts)
	if refusal, ok := errors.AsType[*gateway.StatusError](err); ok {
		wait = max(wait, refusal.RetryAfter)
	}
	if closed, ok := errors.AsType[*gateway.ClosedError](err); ok {
		wait = max(wait, time.Until(closed.Until))
	}
	return store.Failure{Job: job, Err: err, RetryIn: wait}
}

func logResult(result Result) {
	metrics.Imports.WithLabelValues(string(result.Outcome)).Inc()
	id := result.ID.String()
	switch result.Outcome {
	case Held:
		for _, harm := range result.Harms {
			if harm.IsHeld {
				slog.Warn("loss held", "id", id, "kind", string(harm.Kind), "loss", harm.What, "cause", result.Cause)
			}
		}
	case Created, Changed:
		slog.Info("record stored",
			"id", id, "outcome", string(result.Outcome), "active", result.Record.Active, "cause", result.Cause)
	default:
	}
}
