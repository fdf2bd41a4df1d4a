package importer

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
)

const (
	// smallestBurst is how many employees must wait before the listings are considered.
	smallestBurst = 500
	burstInterval = 200 * time.Millisecond
	// A burst is over when few requests have come during one interval. We wait for that, but not for long.
	calmArrivals = 25
	longestSwell = 10 * time.Second
	// newestSpared are left to single fetches, so that a message that follows a burst does not wait for it.
	newestSpared = 4

	// slowListings is when single fetches go on beside listings that have not come yet.
	slowListings = 12 * time.Second
	// listingPause is how long listings that failed, or were slow, are not asked for again.
	listingPause = 15 * time.Minute
)

// burst works off many waiting employees from DFØ's listings, when that is cheaper than fetching each.
//
// It reserves their work, so that no copy fetches them singly meanwhile. Each is then committed as in a sync,
// which settles only what was asked before the listings were. The rest is left to the pipeline.
type burst struct {
	importer *Importer
	pipeline *pipeline
}

func (b *burst) pass(ctx context.Context) error {
	waiting, err := b.importer.Store.Waiting(ctx, 0)
	if err != nil || !b.isWorthListing(waiting) {
		return err
	}
	reservation, isOurs, err := b.importer.Store.Reserve(ctx, slowListings)
	if err != nil || !isOurs {
		return err
	}
	signal(b.importer.newWork)
	defer signal(b.importer.newWork)

	var pause time.Duration
	if err = b.awaitCalm(ctx, reservation, waiting); err == nil {
		pause, err = b.workOff(ctx, reservation)
	}
	return cmp.Or(err, b.importer.Store.EndReservation(context.WithoutCancel(ctx), reservation, pause))
}

// awaitCalm lets the rest of the messages come, since the listings can settle only those that came before them.
// What comes after that is not reserved.
func (b *burst) awaitCalm(ctx context.Context, reservation store.Reservation, waiting store.Waiting) (err error) {
	deadline := time.Now().Add(longestSwell)
	for waiting.Arrived > calmArrivals && time.Now().Before(deadline) && health.Sleep(ctx, burstInterval) {
		if waiting, err = b.importer.Store.Waiting(ctx, waiting.Newest); err != nil {
			return err
		}
	}
	defer signal(b.importer.newWork)
	return b.importer.Store.CloseReservation(ctx, reservation, newestSpared, slowListings)
}

// isWorthListing says yes while either cost has not been measured.
func (b *burst) isWorthListing(waiting store.Waiting) bool {
	if waiting.Employees < smallestBurst || !waiting.MayList || b.pipeline.outage.isOn() {
		return false
	}
	if b.importer.lastUnits.Load() == nil {
		return false
	}
	each := b.pipeline.pace.each()
	return each == 0 || time.Duration(waiting.Employees)*each > waiting.ListingTime
}

// workOff returns how long the listings are to be left alone afterwards.
func (b *burst) workOff(ctx context.Context, reservation store.Reservation) (pause time.Duration, err error) {
	r := b.importer.start(Run{Report: logResult}, brakePolicy{})
	listings, err := r.fetchListings(ctx)
	if ctx.Err() != nil {
		return 0, nil
	}
	if err != nil {
		slog.Warn("the listings failed, so a burst is fetched singly", "error", err, "retry_in", listingPause)
		return listingPause, nil
	}
	if listings.took > slowListings {
		pause = listingPause
	}

	stopRenewing := b.keepRenewing(ctx, reservation)
	defer stopRenewing()
	causes, err := b.importer.Store.WaitingCauses(ctx, listings.ticket)
	if err != nil {
		return pause, err
	}
	if err := r.commitWaiting(ctx, listings, causes); err != nil {
		return pause, err
	}
	slog.Info("worked off a burst from the listings", "summary", r.summary.String(), "waiting", len(causes))

	// Listings that lack most of those who wait would be asked for again at once, to no more use.
	if r.done < len(causes)/2 {
		pause = listingPause
	}
	return pause, nil
}

func (b *burst) keepRenewing(ctx context.Context, reservation store.Reservation) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			_ = b.importer.Store.RenewReservation(ctx, reservation, slowListings) // At worst some are fetched twice.
			if !health.Sleep(ctx, slowListings/3) {
				return
			}
		}
	})
	return func() {
		cancel()
		renewing.Wait()
	}
}

// pace measures how fast the pipeline fetches.
type pace struct {
	fetchers int

	mu sync.Mutex
	// fetchTime is a moving average. It includes the wait for the gateway.
	fetchTime time.Duration
}

func (p *pace) observe(took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fetchTime == 0 {
		p.fetchTime = took
	}
	p.fetchTime += (took - p.fetchTime) / 8
}

// each returns what one more waiting employee costs, or 0 before the first fetch.
func (p *pace) each() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fetchTime / time.Duration(p.fetchers)
}
