package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
	"dfoimport/orgreg"
)

// orgregRetry is short enough that an import waiting for its first list starts soon after Orgreg's return.
const orgregRetry = 10 * time.Second

// refresher keeps the Orgreg replica fresh. A refresh is a job, so only one copy runs it at a time.
type refresher struct {
	*Worker
	leases *leases
	part   *health.Part
}

func (r *refresher) run(ctx context.Context) {
	for r.Store.Request(ctx, "start", dfo.Subject{Kind: dfo.Units}) != nil && health.Sleep(ctx, time.Second) {
		continue
	}
	for ctx.Err() == nil {
		// The database has a part of its own, so only what a refresh says is reported here.
		if r.Store.SeekUnits(ctx) == nil {
			jobs, _ := r.Store.Claim(ctx, store.Refresh, 1)
			for _, job := range jobs {
				r.refresh(ctx, job)
			}
		}
		health.Sleep(ctx, 2*pollInterval)
	}
}

func (r *refresher) refresh(ctx context.Context, job store.Job) {
	r.leases.hold(job)
	defer r.leases.drop(job)
	units, err := r.fetchUnits(ctx)
	if err == nil {
		err = r.Store.ReplaceUnits(ctx, job.Ticket, units, false)
	}
	if ctx.Err() != nil {
		_ = r.Store.Release(context.WithoutCancel(ctx), []store.Job{job}) // Or the lease runs out.
		return
	}
	if err != nil {
		f := failure(job, err)
		f.RetryIn = min(f.RetryIn, orgregRetry)
		err = errors.Join(err, r.Store.Fail(ctx, f))
	}
	r.part.Set(err)
}

func (w *Worker) fetchUnits(ctx context.Context) ([]orgreg.Unit, error) {
	units, faults, err := w.Orgreg.Units(ctx)
	for _, fault := range faults {
		slog.Warn("fault in Orgreg's list", "fault", fault)
	}
	return units, err
}

// refreshNow refreshes the replica for a command, which cannot count on a daemon. The last good one
// serves if Orgreg fails. A dry run gets the replica that it would have stored.
func (w *Worker) refreshNow(ctx context.Context, force, dryRun bool) (*store.Replica, error) {
	ticket, err := w.Store.Draw(ctx)
	if err != nil {
		return nil, err
	}
	units, failure := w.fetchUnits(ctx)
	if failure == nil && !dryRun {
		failure = w.Store.ReplaceUnits(ctx, ticket, units, force)
	}
	stored, err := w.Store.Replica(ctx)
	if failure == nil && dryRun {
		var current []orgreg.Unit
		if err == nil && !force {
			current = stored.Units
		}
		if failure = w.Store.CheckUnits(current, units, ticket.Today()); failure == nil {
			return w.Store.NewReplica(units, ticket.Today()), nil
		}
	}
	if err != nil || (force && failure != nil) {
		return nil, errors.Join(failure, err)
	}
	if failure != nil {
		slog.Warn("using the last good list of units", "error", failure)
	}
	return nil, nil //nolint:nilnil // Commit reads the stored replica.
}
