package gateway

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"dfoimport/internal/health"
)

// A gateway's rate limit is not published, and its 429 need not say how long to wait. So the pacer finds it:
//
//   - Until a request is refused, only the configured rate applies.
//   - On a refusal, it counts the requests of the last second that were not refused, and slows to just below that.
//   - It then speeds up, slowly at first and then ever faster, until the next refusal.
//   - While everything is refused, as when a minute's quota is used up, it also pauses between tries.
const (
	// margin is the share of the admitted rate that it goes on at.
	margin = 0.9
	// recovery is how long it takes to get back to the admitted rate.
	recovery = 3 * time.Second
	// longestPause bounds the wait between tries while everything is refused.
	longestPause = 2 * time.Second
	// slack lets a request that a timer has made late be made up for.
	slack = 5 * time.Millisecond
)

// pacer says when the next request may be sent.
type pacer struct {
	// ceiling is the configured rate, or infinite.
	ceiling float64
	// turn is held by the request that is next in line.
	turn chan struct{}

	mu       sync.Mutex
	lastSent time.Time
	// unrefused are the times of the recent requests that were admitted, or are under way.
	unrefused []time.Time
	// lastAdmitted is when the newest request that has been admitted was sent.
	lastAdmitted time.Time

	// limit is the rate that was admitted at lastRefusal.
	limit       float64
	lastRefusal time.Time
	// refusingSince is zero unless the last answer was a refusal.
	refusingSince time.Time
	// notBefore is the end of the last Retry-After.
	notBefore time.Time
}

func newPacer(perSecond float64) *pacer {
	if perSecond == 0 {
		perSecond = math.Inf(1)
	}
	return &pacer{ceiling: perSecond, turn: make(chan struct{}, 1)}
}

// awaitInLine returns when a request may be sent, after those that came before it.
func (p *pacer) awaitInLine(ctx context.Context) (time.Time, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
		return p.await(ctx)
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
}

// await returns when a request may be sent. Give that time to noteRefusal if it is refused.
func (p *pacer) await(ctx context.Context) (time.Time, error) {
	for {
		now := time.Now()
		wait := p.take(now)
		if wait <= 0 {
			return now, nil
		}
		// An answer that comes meanwhile may shorten the wait.
		if !health.Sleep(ctx, min(wait, 100*time.Millisecond)) {
			return time.Time{}, ctx.Err()
		}
	}
}

// take counts a request as sent now, or returns how long it must wait first.
func (p *pacer) take(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := time.Duration(float64(time.Second) / p.rate(now))
	if !p.refusingSince.IsZero() {
		interval = max(interval, min(p.lastRefusal.Sub(p.refusingSince)/2, longestPause))
	}
	next := p.lastSent.Add(interval)
	if wait := max(next.Sub(now), p.notBefore.Sub(now)); wait > 0 {
		return wait
	}
	p.lastSent = now.Add(-min(slack, now.Sub(next)))

	// While everything is refused, the last second in which something was admitted is the one to go by.
	for p.refusingSince.IsZero() && len(p.unrefused) > 0 && now.Sub(p.unrefused[0]) > time.Second {
		p.unrefused = p.unrefused[1:]
	}
	p.unrefused = append(p.unrefused, now)
	return 0
}

func (p *pacer) rate(now time.Time) float64 {
	if p.lastRefusal.IsZero() {
		return p.ceiling
	}
	recovered := float64(now.Sub(p.lastRefusal)) / float64(recovery)
	return min(p.ceiling, p.limit*(margin+(1-margin)*recovered*recovered*recovered))
}

func (p *pacer) noteAdmission(sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if sent.After(p.lastAdmitted) {
		p.lastAdmitted = sent
	}
	p.refusingSince = time.Time{}
}

// standing is how the gateway has been treating all requests.
type standing struct {
	lastAdmitted time.Time
	// refusingFor is how long it has admitted none.
	refusingFor time.Duration
}

func (p *pacer) noteRefusal(sent, now time.Time, retryAfter time.Duration) standing {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.unrefused, sent); i >= 0 {
		p.unrefused = slices.Delete(p.unrefused, i, i+1)
	}
	p.limit = float64(max(1, len(p.unrefused)))
	p.lastRefusal = now
	if p.refusingSince.IsZero() {
		p.refusingSince = now
	}
	if until := now.Add(retryAfter); until.After(p.notBefore) {
		p.notBefore = until
	}
	return standing{lastAdmitted: p.lastAdmitted, refusingFor: now.Sub(p.refusingSince)}
}
