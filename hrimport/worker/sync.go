package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Sync reconciles every record with DFØ's listings. Absence from a listing proves nothing, so whoever is
// missing, or has a position that is, is looked up singly. It can be interrupted and run again.
func (w *Worker) Sync(ctx context.Context, run Run, acceptOrgreg bool) (Summary, error) {
	replica, err := w.refreshNow(ctx, acceptOrgreg, run.DryRun)
	if err != nil {
		return Summary{}, err
	}
	r := w.start(run, store.DeferLosses, replica)
	missing, err := r.commitListed(ctx)
	if err != nil {
		return r.summary, err
	}
	r.summary.LookedUp = len(missing)
	fetched, lookUpErr := r.lookUp(ctx, missing)
	if lookUpErr != nil && !errors.Is(lookUpErr, errDFODown) {
		return r.summary, lookUpErr
	}
	// Look-ups that fail are left to the daemon, and must not keep the other leavers in.
	if err := r.commitDeferred(ctx); err != nil || run.DryRun {
		return r.summary, errors.Join(lookUpErr, err)
	}
	var retries []dfo.Subject
	for _, id := range missing {
		if !fetched[id] {
			retries = append(retries, dfo.Subject{Kind: dfo.Employees, ID: id})
		}
	}
	return r.summary, errors.Join(lookUpErr, w.Store.Request(ctx, "retry after "+run.Cause, retries...), w.Store.FinishSync(ctx))
}

// commitListed commits everyone whom the listings describe in full, and returns the others.
func (r *running) commitListed(ctx context.Context) (missing []intermediate.ID, err error) {
	ticket, err := r.Store.Draw(ctx)
	if err != nil {
		return nil, err
	}
	census, err := r.DFO.Census(ctx, ticket.Today())
	if err != nil {
		return nil, err
	}
	for _, fault := range census.Faults() {
		slog.Warn("fault in DFØ's listing", "fault", fault)
	}
	current, err := r.Store.IDs(ctx, true)
	if err != nil {
		return nil, err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(append(census.IDs(), current...))))
	r.total = len(ids)

	var mu sync.Mutex
	err = r.commitAll(ctx, ids, func(batch []intermediate.ID) (updates []store.Update) {
		mu.Lock()
		defer mu.Unlock()
		for _, id := range batch {
			if snapshot, complete := census.Snapshot(id); complete {
				updates = append(updates, store.Update{ID: id, Ticket: ticket, Source: snapshot, Cause: r.Cause})
			} else {
				missing = append(missing, id)
			}
		}
		return updates
	})
	return missing, err
}
