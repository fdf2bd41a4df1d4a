package importer

import (
	"context"
	"sync"

	"dfoimport/hrimport/store"
)

// interruption ends the fetches that were claimed before a burst began. The listings would wait in line behind them.
type interruption struct {
	mu sync.Mutex
	// reservation is the newest burst's, and begun ends when there is a newer one.
	reservation store.Reservation
	begun       context.Context //nolint:containedctx // It is the signal itself.
	signal      context.CancelFunc
	// lastClaim is the ticket of the newest job, and endedThrough what that was when the burst was noticed.
	lastClaim, endedThrough int64
}

func newInterruption() *interruption {
	begun, signal := context.WithCancel(context.Background())
	return &interruption{begun: begun, signal: signal}
}

// note takes the reservation that is in force, or 0.
func (i *interruption) note(reservation store.Reservation) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if reservation != 0 && reservation != i.reservation {
		i.endedThrough = i.lastClaim
		i.signal()
		i.begun, i.signal = context.WithCancel(context.Background())
	}
	i.reservation = reservation
}

func (i *interruption) noteClaim(job store.Job) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lastClaim = max(i.lastClaim, job.Number)
}

// guard returns a context for the job's fetch.
func (i *interruption) guard(ctx context.Context, job store.Job) (_ context.Context, done func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	if job.Number <= i.endedThrough {
		cancel()
	}
	stop := context.AfterFunc(i.begun, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
