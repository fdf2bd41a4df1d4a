package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
)

const (
	// outageThreshold is how many different employees fail in a row before DFØ counts as down.
	outageThreshold = 10
	probeInterval   = 2 * time.Second
	// probeTimeout keeps a probe that hangs from hiding DFØ's return for more than 20 s.
	probeTimeout = 15 * time.Second
)

// breaker pauses the import while DFØ is down, so that an outage does not push everyone's retry an hour out.
type breaker struct {
	*Worker
	part *health.Part

	mu      sync.Mutex
	failing map[intermediate.ID]bool
	open    bool
}

func newBreaker(w *Worker, part *health.Part) *breaker {
	part.Set(nil)
	return &breaker{Worker: w, part: part, failing: map[intermediate.ID]bool{}}
}

func (b *breaker) observe(id intermediate.ID, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		clear(b.failing)
		return
	}
	if b.failing[id] = true; len(b.failing) >= outageThreshold && !b.open {
		b.open = true
		b.part.Set(fmt.Errorf("paused after %d employees failed in a row: %w", outageThreshold, err))
	}
}

func (b *breaker) isOpen() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open
}

// awaitRecovery returns once DFØ is up.
func (b *breaker) awaitRecovery(ctx context.Context) {
	if !b.isOpen() {
		return
	}
	wasDown := false
	for !b.probe(ctx) {
		if wasDown = true; !health.Sleep(ctx, probeInterval) {
			return
		}
	}
	// If the first probe passed, the ten were broken by themselves, and keep their delays.
	if wasDown {
		if err := b.Store.RetryNow(ctx); err != nil {
			slog.Warn("failing employees keep their delays after the outage", "error", err)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = false
	clear(b.failing)
	b.part.Set(nil)
}

func (b *breaker) probe(ctx context.Context) bool {
	candidates, err := b.Store.ProbeCandidates(ctx)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answers := make(chan error, len(candidates))
	for _, id := range candidates {
		go func() {
			_, err := b.DFO.Fetch(ctx, id, calendar.Of(time.Now()))
			answers <- err
		}()
	}
	for range candidates {
		if <-answers == nil {
			return true
		}
	}
	return len(candidates) == 0
}
