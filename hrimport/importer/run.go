package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Run describes one import, sync or remap.
type Run struct {
	// Cause is stored with each version.
	Cause string
	// Operation is audited with each change. The daemon's own runs have none.
	Operation *store.Operation
	DryRun    bool
	// Report, if given, is called for each person, never concurrently.
	Report func(Result)
	// Progress, if given, is told how many people are done.
	Progress func(done, total int)
}

// running is a Run under way.
type running struct {
	Run
	importer  *Importer
	committer *committer
	total     int
	// causes are a burst's, which has one for each person.
	causes map[intermediate.ID]string

	mu       sync.Mutex
	summary  Summary
	done     int
	deferred []Result
	// listingErr is why a sync has had to do without the listings.
	listingErr error
	// hasGoneBack means that the database has lost some of what the run has done.
	hasGoneBack bool
}

func (im *Importer) start(run Run, policy brakePolicy) *running {
	committer := im.newCommitter()
	committer.policy = policy
	committer.dryRun = run.DryRun
	committer.operation = run.Operation
	return &running{Run: run, importer: im, committer: committer, summary: newSummary()}
}

func (r *running) causeOf(id intermediate.ID) string { return cmp.Or(r.causes[id], r.Cause) }

// ImportRequest names the employees to fetch now.
type ImportRequest struct {
	Run
	IDs []intermediate.ID
	// Release are holds of theirs that are to pass, unless DFØ now gives something worse.
	Release []store.Hold
}

// Import fetches employees, and commits them.
func (im *Importer) Import(ctx context.Context, request ImportRequest) (Summary, error) {
	releases := map[hrimport.Passage]hrimport.Harm{}
	for _, hold := range request.Release {
		releases[hrimport.Passage{Person: hold.ID, Kind: hold.Kind}] = hold.Harm
	}
	r := im.start(request.Run, brakePolicy{releases: releases})
	// Someone who has just mended a unit in Orgreg expects the import to see it.
	if err := r.refreshUnits(ctx, checkList); err != nil {
		return r.summary, err
	}
	ids := distinct(request.IDs)
	r.total = len(ids)
	if _, err := r.lookUp(ctx, ids); err != nil {
		return r.summary, err
	}
	return r.finish(ctx)
}

func distinct(ids []intermediate.ID) []intermediate.ID {
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// Remap maps everyone's stored source data again, with no call to DFØ.
func (im *Importer) Remap(ctx context.Context, run Run) (Summary, error) {
	r := im.start(run, brakePolicy{defers: true})
	now, err := im.Store.Now(ctx)
	if err != nil {
		return r.summary, err
	}
	ids, err := im.Store.IDs(ctx, store.PeopleFilter{})
	if err != nil {
		return r.summary, err
	}
	r.total = len(ids)
	err = r.commitAll(ctx, ids, func(batch []intermediate.ID) []update {
		updates := advances(batch, now, run.Cause)
		for i := range updates {
			updates[i].remap = true
		}
		return updates
	})
	if err != nil {
		return r.summary, err
	}
	if err := r.holdOverflowing(ctx); err != nil {
		return r.summary, err
	}
	if _, err := r.passDeferred(ctx); err != nil {
		return r.summary, err
	}
	return r.finish(ctx)
}

// Reconsider maps one employee's stored source again, after an answer about who they are. Unless rewindTo is
// zero, it starts from the record as it was at that time.
func (im *Importer) Reconsider(ctx context.Context, run Run, id intermediate.ID, rewindTo time.Time) error {
	now, err := im.Store.Now(ctx)
	if err != nil {
		return err
	}
	u := update{id: id, ticket: store.Ticket{Drawn: now}, remap: true, rewindTo: rewindTo, cause: run.Cause}
	results, err := im.start(run, brakePolicy{}).committer.commit(ctx, []update{u})
	if err != nil {
		return err
	}
	return results[0].Err
}

// advances returns the updates that bring records to a day without DFØ.
func advances(ids []intermediate.ID, now time.Time, cause string) []update {
	updates := make([]update, len(ids))
	for i, id := range ids {
		updates[i] = update{id: id, ticket: store.Ticket{Drawn: now}, cause: cause}
	}
	return updates
}

// finish lets whoever ran the command see its cases at once, also if no daemon is running.
func (r *running) finish(ctx context.Context) (Summary, error) {
	if r.DryRun {
		return r.summary, nil
	}
	return r.summary, r.importer.Survey(ctx)
}

// commitAll has several batches under way, so that this process and the database both have work.
func (r *running) commitAll(ctx context.Context, ids []intermediate.ID, updatesFor func([]intermediate.ID) []update) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(3)
	for batch := range slices.Chunk(ids, commitBatch) {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return r.commit(groupCtx, updatesFor(batch)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *running) commit(ctx context.Context, updates []update) error {
	results, err := r.committer.commit(ctx, updates)
	r.record(results)
	return err
}

func (r *running) record(results []Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range results {
		if result.Outcome == deferred {
			r.deferred = append(r.deferred, Result{ID: result.ID, update: result.update, newHarms: result.newHarms})
			continue
		}
		r.done++
		r.hasGoneBack = r.hasGoneBack || errors.Is(result.Err, errVoidTicket)
		r.summary.add(result)
		if r.Report != nil {
			r.Report(result)
		}
	}
	if r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

// lookUpPatience is well above the daemon's threshold. A run has no probe to tell an outage from a row of
// broken employees.
const lookUpPatience = 5 * outageThreshold

var errDFODown = fmt.Errorf("gave up after %d employees failed in a row", lookUpPatience)

// lookUp fetches and commits employees singly. It returns those that DFØ did not answer for, and gives up with
// errDFODown if DFØ is down.
func (r *running) lookUp(ctx context.Context, ids []intermediate.ID) ([]intermediate.ID, error) {
	var unanswered []intermediate.ID
	for done := 0; done < len(ids); done += commitBatch {
		batch := ids[done:min(done+commitBatch, len(ids))]
		updates, fetchErr := r.fetchSingly(ctx, batch)
		if err := r.commit(ctx, updates); err != nil {
			return nil, err
		}
		for _, id := range batch {
			if !slices.ContainsFunc(updates, func(u update) bool { return u.id == id }) {
				unanswered = append(unanswered, id)
			}
		}
		if fetchErr != nil {
			return append(unanswered, ids[done+len(batch):]...), fetchErr
		}
	}
	return unanswered, nil
}

// fetchSingly reports those who fail. With an error it still returns those who had been fetched.
func (r *running) fetchSingly(ctx context.Context, ids []intermediate.ID) ([]update, error) {
	ticket, err := r.importer.Store.NextTicket(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var updates []update
	failedInARow := 0

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.importer.DFO.Concurrency())
	for _, id := range ids {
		group.Go(func() error {
			source, err := r.importer.DFO.Fetch(ctx, id, ticket.Today())
			if ctx.Err() != nil {
				return ctx.Err()
			}
			u := update{id: id, ticket: ticket, source: source, cause: r.causeOf(id)}
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				updates = append(updates, u)
				failedInARow = 0
				return nil
			}
			r.record([]Result{failedResult(u, err)})
			failedInARow++
			if failedInARow == lookUpPatience {
				return fmt.Errorf("%w: %w", errDFODown, err)
			}
			return nil
		})
	}
	err = group.Wait()
	return updates, err
}
