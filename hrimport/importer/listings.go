package importer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// listings are what a sync and a burst commit people from.
type listings struct {
	census *dfo.Census
	ticket store.Ticket
	took   time.Duration
}

// listingError tells a failure of DFØ's from one of our database.
type listingError struct{ error }

func (e listingError) Unwrap() error { return e.error }

// fetchListings notes how long that took, for the next burst to go by.
func (r *running) fetchListings(ctx context.Context) (listings, error) {
	ticket, err := r.importer.Store.NextTicket(ctx)
	if err != nil {
		return listings{}, err
	}
	start := time.Now()
	census, err := r.importer.DFO.Census(ctx, ticket.Today())
	if err != nil {
		return listings{}, listingError{err}
	}
	fetched := listings{census: census, ticket: ticket, took: time.Since(start)}
	logFaults("fault in DFØ's listing", census.Faults())
	if r.DryRun {
		return fetched, nil
	}
	return fetched, r.importer.Store.NoteListingTime(ctx, fetched.took)
}

// commitListed commits those whom the listings describe in full, and returns the others.
func (r *running) commitListed(ctx context.Context, from listings, ids []intermediate.ID) ([]intermediate.ID, error) {
	r.total = len(ids)
	var mu sync.Mutex
	var missing []intermediate.ID
	err := r.commitAll(ctx, ids, func(batch []intermediate.ID) []update {
		updates := make([]update, 0, len(batch))
		for _, id := range batch {
			snapshot, isComplete := from.census.Snapshot(id)
			if isComplete {
				u := update{id: id, ticket: from.ticket, source: snapshot, isListed: true, cause: r.causeOf(id)}
				updates = append(updates, u)
				continue
			}
			mu.Lock()
			missing = append(missing, id)
			mu.Unlock()
		}
		return updates
	})
	slices.Sort(missing)
	return missing, err
}

// commitWaiting is for a burst. Whomever it does not commit still has their work, and is fetched singly.
func (r *running) commitWaiting(ctx context.Context, from listings, causes map[intermediate.ID]string) error {
	r.causes = causes
	if _, err := r.commitListed(ctx, from, slices.Sorted(maps.Keys(causes))); err != nil {
		return err
	}

	// As with single messages, harm passes until the limit is reached. The rest is held, which needs no confirming.
	for {
		first, isOverflowing, err := r.takeThoseWithRoom(ctx)
		if err != nil || !isOverflowing {
			return err
		}
		if len(first) == 0 {
			return r.holdOverflowing(ctx)
		}
		if _, err := r.lookUp(ctx, first); err != nil {
			return err
		}
	}
}

// takeThoseWithRoom takes out of the deferred those whose harm the brake still has room for, if it has not for all.
func (r *running) takeThoseWithRoom(ctx context.Context) (taken []intermediate.ID, isOverflowing bool, err error) {
	passed, err := r.importer.Store.Passed(ctx, hrimport.BrakeWindow)
	if err != nil {
		return nil, false, err
	}
	trial := hrimport.NewBrake(r.importer.BrakeLimit)
	trial.Note(passed)
	overflowing := trial.Overflowing(r.deferredHarms())
	r.deferred = slices.DeleteFunc(r.deferred, func(result Result) bool {
		hasRoom := slices.ContainsFunc(result.newHarms, func(harm hrimport.Passage) bool {
			return overflowing[harm.Kind] && trial.Admit(harm)
		})
		if hasRoom {
			taken = append(taken, result.ID)
		}
		return hasRoom
	})
	return taken, len(overflowing) > 0, nil
}
