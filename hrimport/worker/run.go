package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Run describes one import, sync or remap.
type Run struct {
	// Cause is stored with each version.
	Cause  string
	DryRun bool
	// Report is called for each person, never concurrently.
	Report func(store.Result)
	// Progress, if given, is told how many people are done.
	Progress func(done, total int)
}

// Summary counts the people of a run.
type Summary struct {
	Outcomes map[store.Outcome]int `json:"outcomes"`
	// LookedUp is how many a sync had to fetch singly.
	LookedUp int `json:"looked_up"`
	// NeedSync is how many a remap could not give a new extra field.
	NeedSync int `json:"need_sync"`
}

func (s Summary) String() string {
	var parts []string
	for _, outcome := range []store.Outcome{store.Created, store.Changed, store.Unchanged, store.Held, store.Unknown, store.Superseded, store.Failed} {
		if count := s.Outcomes[outcome]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, outcome))
		}
	}
	if len(parts) == 0 {
		return "nobody"
	}
	return strings.Join(parts, ", ")
}

// running is a Run under way.
type running struct {
	*Worker
	Run
	policy store.Policy
	total  int

	mu       sync.Mutex
	summary  Summary
	done     int
	deferred []store.Update
}

func (w *Worker) start(run Run, brake store.BrakeMode, replica *store.Replica) *running {
	return &running{
		Worker: w, Run: run,
		policy:  store.Policy{Brake: brake, DryRun: run.DryRun, Replica: replica},
		summary: Summary{Outcomes: map[store.Outcome]int{}},
	}
}

// Import fetches employees now, and commits them. With release, their held losses pass.
func (w *Worker) Import(ctx context.Context, run Run, ids []intermediate.ID, release bool) (Summary, error) {
	// Someone who has just mended a unit in Orgreg expects the import to see it.
	replica, err := w.refreshNow(ctx, false, run.DryRun)
	if err != nil {
		return Summary{}, err
	}
	brake := store.CountLosses
	if release {
		brake = store.ReleaseLosses
	}
	r := w.start(run, brake, replica)
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	r.total = len(ids)
	_, err = r.lookUp(ctx, ids)
	return r.summary, err
}

// Remap maps everyone's stored source data again, with no call to DFØ.
func (w *Worker) Remap(ctx context.Context, run Run) (Summary, error) {
	now, err := w.Store.Now(ctx)
	if err != nil {
		return Summary{}, err
	}
	ids, err := w.Store.IDs(ctx, false)
	if err != nil {
		return Summary{}, err
	}
	r := w.start(run, store.DeferLosses, nil)
	r.total = len(ids)
	err = r.commitAll(ctx, ids, func(batch []intermediate.ID) []store.Update { return unfetched(batch, now, true, run.Cause) })
	if err == nil {
		err = r.commitDeferred(ctx)
	}
	return r.summary, err
}

func unfetched(ids []intermediate.ID, now time.Time, remap bool, cause string) []store.Update {
	updates := make([]store.Update, len(ids))
	for i, id := range ids {
		updates[i] = store.Update{ID: id, Ticket: store.Ticket{Drawn: now}, Remap: remap, Cause: cause}
	}
	return updates
}

// commitAll has two batches under way, so that this process and the database both have work.
func (r *running) commitAll(ctx context.Context, ids []intermediate.ID, updates func([]intermediate.ID) []store.Update) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for batch := range slices.Chunk(ids, commitBatch) {
		if groupCtx.Err() == nil {
			group.Go(func() error { return r.commit(groupCtx, updates(batch)) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *running) commit(ctx context.Context, updates []store.Update) error {
	results, err := r.Store.Commit(ctx, updates, r.policy)
	r.record(results...)
	return err
}

func (r *running) record(results ...store.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range results {
		if result.Outcome == store.Deferred {
			r.deferred = append(r.deferred, result.Update)
			continue
		}
		r.done++
		r.summary.Outcomes[result.Outcome]++
		if result.Remap && result.Err == nil && result.Source != nil && result.Source.LacksExtra(r.Store.Profile()) {
			r.summary.NeedSync++
		}
		r.Report(result)
	}
	if r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

// commitDeferred lets all the losses of a run pass, or none. Which fifty of a thousand went through would be chance.
func (r *running) commitDeferred(ctx context.Context) error {
	left, err := r.Store.LossesLeft(ctx)
	if r.policy.Brake = store.CountLosses; len(r.deferred) > left {
		r.policy.Brake = store.HoldLosses
	}
	for batch := range slices.Chunk(r.deferred, commitBatch) {
		if err == nil {
			err = r.commit(ctx, batch)
		}
	}
	return err
}

// lookUp fetches and commits employees singly, and returns those that DFØ answered for. It gives up if DFØ is down.
func (r *running) lookUp(ctx context.Context, ids []intermediate.ID) (fetched map[intermediate.ID]bool, err error) {
	fetched = map[intermediate.ID]bool{}
	for batch := range slices.Chunk(ids, commitBatch) {
		ticket, err := r.Store.Draw(ctx)
		if err != nil {
			return fetched, err
		}
		var mu sync.Mutex
		var updates []store.Update
		inARow := 0
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(r.DFO.Concurrency())
		for _, id := range batch {
			group.Go(func() error {
				update := store.Update{ID: id, Ticket: ticket, Cause: r.Cause}
				var err error
				if update.Source, err = r.DFO.Fetch(groupCtx, id, ticket.Today()); groupCtx.Err() != nil {
					return groupCtx.Err()
				}
				mu.Lock()
				defer mu.Unlock()
				if err == nil {
					updates, inARow, fetched[id] = append(updates, update), 0, true
					return nil
				}
				r.record(store.Result{Update: update, Outcome: store.Failed, Err: err})
				if inARow++; inARow == lookUpPatience {
					return errors.Join(errDFODown, err)
				}
				return nil
			})
		}
		if err := cmp.Or(group.Wait(), r.commit(ctx, updates)); err != nil {
			return fetched, err
		}
	}
	return fetched, nil
}

// lookUpPatience is well above the daemon's threshold: a run has no probe to tell an outage from a row of broken employees.
const lookUpPatience = 5 * outageThreshold

var errDFODown = fmt.Errorf("gave up after %d employees failed in a row", lookUpPatience)
