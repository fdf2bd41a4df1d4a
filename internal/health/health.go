// Package health tracks which parts of the daemon work, for /readyz, the log and the metrics.
package health

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"dfoimport/internal/metrics"
)

// silenceLimit is how long a watched peer may take to answer.
const silenceLimit = 4 * time.Second

var errStarting = errors.New("starting")

// Board lists the parts of one daemon. Add them all before serving it.
type Board struct{ parts []*Part }

// Part is one thing that can fail: a peer, or a loop that depends on one.
type Part struct {
	name  string
	vital bool

	mu  sync.Mutex
	err error
}

// Vital adds a part without which the daemon is not ready. It starts as not working.
func (b *Board) Vital(name string) *Part {
	part := &Part{name: name, vital: true, err: errStarting}
	b.parts = append(b.parts, part)
	return part
}

// Optional adds a part whose failure is reported, but leaves the daemon ready.
func (b *Board) Optional(name string) *Part {
	part := &Part{name: name}
	b.parts = append(b.parts, part)
	return part
}

// ServeHTTP answers 200 or 503, with a line for each part that fails.
func (b *Board) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	status, verdict := http.StatusOK, "ready"
	var failures strings.Builder
	for _, part := range b.parts {
		if err := part.Err(); err != nil {
			fmt.Fprintf(&failures, "%s: %v\n", part.name, err)
			if part.vital {
				status, verdict = http.StatusServiceUnavailable, "not ready"
			}
		}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "%s\n%s", verdict, &failures)
}

// Err returns why the part does not work, or nil.
func (p *Part) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Set records the part's state. Only a change is logged, so that an outage is two lines.
func (p *Part) Set(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasFailing := p.err != nil && !errors.Is(p.err, errStarting)
	p.err = err
	if err == nil {
		metrics.Up.WithLabelValues(p.name).Set(1)
	} else {
		metrics.Up.WithLabelValues(p.name).Set(0)
	}
	if err != nil && !wasFailing {
		slog.Warn("failing", "part", p.name, "error", err)
	} else if err == nil && wasFailing {
		slog.Info("recovered", "part", p.name)
	}
}

// Repeat runs pass at once and then at each interval, until ctx ends. The last pass decides the part's state.
func (p *Part) Repeat(ctx context.Context, interval time.Duration, pass func(context.Context) error) {
	p.RepeatOrRetry(ctx, interval, interval, pass)
}

// RepeatOrRetry is Repeat with another wait after a pass that fails.
func (p *Part) RepeatOrRetry(ctx context.Context, interval, retry time.Duration, pass func(context.Context) error) {
	for ctx.Err() == nil {
		err := pass(ctx)
		if ctx.Err() != nil {
			return
		}
		p.Set(err)
		if err != nil {
			Sleep(ctx, retry)
		} else {
			Sleep(ctx, interval)
		}
	}
}

// Watch pings a peer every second. A frozen peer fails even if ping does not return.
func (p *Part) Watch(ctx context.Context, ping func(context.Context) error) {
	p.Repeat(ctx, time.Second, func(ctx context.Context) error {
		silence := time.AfterFunc(silenceLimit, func() { p.Set(fmt.Errorf("no answer for %s", silenceLimit)) })
		defer silence.Stop()
		start := time.Now()
		err := ping(ctx)
		metrics.Request(p.name, start, err)
		return err
	})
}

// Sleep waits, and reports whether ctx still lasts.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
