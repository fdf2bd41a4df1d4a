package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"dfoimport/hrimport/store"
)

func (p *pipeline) keepHouse(ctx context.Context) error {
	return errors.Join(p.advanceStale(ctx, p.breaker.isOpen()), p.Store.ForgetOwners(ctx))
}

// advanceStale lets stored dates take effect for people whose wake-up has failed for a day, so that a
// leaver does not stay in for as long as DFØ is down.
func (w *Worker) advanceStale(ctx context.Context, paused bool) error {
	ids, err := w.Store.Stale(ctx, paused)
	if len(ids) == 0 {
		return err
	}
	now, err := w.Store.Now(ctx)
	for batch := range slices.Chunk(ids, commitBatch) {
		var results []store.Result
		if err == nil {
			results, err = w.Store.Commit(ctx, unfetched(batch, now, false, "advanced without DFØ"), store.Policy{})
		}
		for _, result := range results {
			logResult(result)
		}
	}
	return err
}

func (w *Worker) prune(ctx context.Context, retention store.Retention) error {
	rows, err := w.Store.Prune(ctx, retention)
	if rows > 0 {
		slog.Info("pruned", "rows", rows)
	}
	return err
}
