package importer

import (
	"context"
	"errors"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
)

// orgregRetry is short enough that an import waiting for its first list starts soon after Orgreg's return.
const orgregRetry = 10 * time.Second

// refresher keeps the list of units fresh. A refresh is a job, so only one copy runs it at a time.
type refresher struct {
	importer *Importer
	leases   *leases
	part     *health.Part
}

func (r *refresher) run(ctx context.Context) {
	for r.importer.requestUnits(ctx, "start") != nil {
		if !health.Sleep(ctx, time.Second) {
			return
		}
	}
	for ctx.Err() == nil {
		// The database has a part of its own, so only what a refresh says is reported here.
		_ = r.pass(ctx)
		health.Sleep(ctx, 2*pollInterval)
	}
}

func (r *refresher) pass(ctx context.Context) error {
	if err := r.importer.SeekUnits(ctx); err != nil {
		return err
	}
	jobs, err := r.importer.Store.Claim(ctx, store.Refresh, 1)
	if err != nil || len(jobs) == 0 {
		return err
	}
	job := jobs[0]
	r.leases.hold(job)
	defer r.leases.drop(job)

	err = r.refresh(ctx, job)
	if ctx.Err() != nil {
		return r.importer.Store.GiveBack(context.WithoutCancel(ctx), jobs)
	}
	r.part.Set(err)
	if err == nil {
		return nil
	}
	retry := failure(job, err)
	retry.RetryIn = min(retry.RetryIn, orgregRetry)
	return r.importer.Store.Fail(ctx, retry)
}

func (r *refresher) refresh(ctx context.Context, job store.Job) error {
	im := r.importer
	fetched, err := im.fetchUnits(ctx, job.Today())
	if err != nil {
		return err
	}
	var refusal error
	err = im.Store.Update(ctx, func(tx store.Tx) (err error) {
		refusal, err = im.offerUnits(ctx, tx, job.Ticket, fetched, checkList)
		return err
	})
	signal(im.newWork)
	return errors.Join(err, refusal)
}

func (im *Importer) requestUnits(ctx context.Context, cause string) error {
	return im.Store.AddWork(ctx, store.Request{Subject: dfo.Subject{Kind: dfo.Units}, Cause: cause})
}

// SeekUnits asks for a refresh of the list, if one is called for.
func (im *Importer) SeekUnits(ctx context.Context) error {
	state, err := im.Store.ReplicaState(ctx)
	if err != nil {
		return err
	}
	today := calendar.Of(state.Now)
	if !state.IndexedOn.IsZero() && state.IndexedOn < today {
		return im.beginDay(ctx, today)
	}
	if !isWorthSeeking(state) {
		return nil
	}
	isOurTurn, err := im.Store.NoteSought(ctx, state)
	if err != nil || !isOurTurn {
		return err
	}
	return im.requestUnits(ctx, "an unknown unit")
}

// isWorthSeeking says yes once a minute for an hour after an unknown unit was met. After that it says yes each
// quarter of an hour, while a unit or the whole list is still wrong.
func isWorthSeeking(state store.ReplicaState) bool {
	sinceSought := state.Now.Sub(state.SoughtAt)
	if state.MetUnknownAt != nil && state.Now.Sub(*state.MetUnknownAt) < time.Hour {
		return sinceSought > time.Minute
	}
	if state.RefusedAt != nil {
		return min(sinceSought, state.Now.Sub(*state.RefusedAt)) > 15*time.Minute
	}
	return state.MetUnknownAt != nil && sinceSought > 15*time.Minute
}

// beginDay applies the units' validity dates for a new day. That must happen also while Orgreg is down.
func (im *Importer) beginDay(ctx context.Context, today calendar.Date) error {
	if err := im.requestUnits(ctx, "a new day"); err != nil {
		return err
	}
	defer signal(im.newWork)
	return im.Store.Update(ctx, func(tx store.Tx) error {
		current, err := im.lockUnits(ctx, tx)
		if err != nil {
			return err
		}
		return replaceUnits(ctx, tx, current, im.index(current.Units, today))
	})
}
