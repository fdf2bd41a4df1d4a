package importer

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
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

// outage pauses the import while DFØ is down, so that everyone's retry is not pushed an hour out.
type outage struct {
	store *store.Store
	dfo   *dfo.Client
	part  *health.Part

	mu      sync.Mutex
	failing map[intermediate.ID]bool
	on      bool
}

func newOutage(s *store.Store, client *dfo.Client, part *health.Part) *outage {
	part.Set(nil)
	return &outage{store: s, dfo: client, part: part, failing: map[intermediate.ID]bool{}}
}

func (o *outage) observe(id intermediate.ID, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil {
		clear(o.failing)
		return
	}
	o.failing[id] = true
	if len(o.failing) >= outageThreshold && !o.on {
		o.on = true
		o.part.Set(fmt.Errorf("paused after %d employees failed in a row: %w", outageThreshold, err))
	}
}

func (o *outage) isOn() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.on
}

// awaitEnd returns once DFØ is up.
func (o *outage) awaitEnd(ctx context.Context) {
	if !o.isOn() {
		return
	}
	wasDown := false
	for !o.probe(ctx) {
		wasDown = true
		if !health.Sleep(ctx, probeInterval) {
			return
		}
	}
	// If the first probe passed, the ten were broken by themselves, and keep their delays.
	if wasDown {
		if err := o.store.RetryNow(ctx); err != nil {
			slog.Warn("failing employees keep their delays after the outage", "error", err)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.on = false
	clear(o.failing)
	o.part.Set(nil)
}

// probe reports whether DFØ answers for any of a few employees.
func (o *outage) probe(ctx context.Context) bool {
	candidates, err := o.store.ProbeCandidates(ctx)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answers := make(chan error, len(candidates))
	for _, id := range candidates {
		go func() {
			_, err := o.dfo.Fetch(ctx, id, calendar.Of(time.Now()))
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
