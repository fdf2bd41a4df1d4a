package importer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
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
	// cause is nil unless the import is paused.
	cause error
}

func newOutage(s *store.Store, client *dfo.Client, part *health.Part) *outage {
	part.Set(nil)
	return &outage{store: s, dfo: client, part: part, failing: map[intermediate.ID]bool{}}
}

// observe takes the outcome of a fetch. An employee who has failed before says nothing new about DFØ.
func (o *outage) observe(job store.Job, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, isClosed := errors.AsType[*gateway.ClosedError](err)
	switch {
	case o.cause != nil:
	case err == nil:
		clear(o.failing)
	case isClosed:
		o.cause = fmt.Errorf("paused: %w", err)
	case job.Kind == dfo.Employees && job.Attempts == 0:
		o.failing[job.ID] = true
		if len(o.failing) >= outageThreshold {
			o.cause = fmt.Errorf("paused after %d employees failed in a row: %w", outageThreshold, err)
		}
	}
}

func (o *outage) isOn() bool { return o.why() != nil }

func (o *outage) why() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.cause
}

// awaitEnd returns once DFØ is up. If the first probe passes, the employees were broken by themselves. Then
// they keep their delays, and readiness never shows it.
func (o *outage) awaitEnd(ctx context.Context) {
	if !o.isOn() {
		return
	}
	wasDown := false
	for !o.probe(ctx) {
		wasDown = true
		o.part.Set(o.why())
		if !health.Sleep(ctx, probeInterval) {
			return
		}
	}
	if wasDown {
		if err := o.store.RetryNow(ctx); err != nil {
			slog.Warn("failing employees keep their delays after the outage", "error", err)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cause = nil
	clear(o.failing)
	o.part.Set(nil)
}

// probe reports whether DFØ answers for any of a few employees.
func (o *outage) probe(ctx context.Context) bool {
	if o.dfo.IsClosed() {
		return false
	}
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
