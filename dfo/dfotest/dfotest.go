// Package dfotest lets a test make the simulated DFØ misbehave. It is not part of the binary.
package dfotest

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/intermediate"
	"dfoimport/internal/health"
)

// DFO is the simulator, with a count of its requests and perhaps a fault.
type DFO struct {
	*dfosim.DFO
	Requests atomic.Int64

	fault atomic.Pointer[Fault]
}

// Request is what a Fault is asked about.
type Request struct {
	dfosim.Question
	HTTP *http.Request
}

// Fault sees each request first, and reports whether it has answered it.
type Fault func(http.ResponseWriter, Request) bool

// New returns a faultless DFØ with these employees.
func New(employees ...dfosim.Employee) *DFO { return &DFO{DFO: dfosim.New(employees...)} }

// SetFault replaces the fault. With nil there is none.
func (d *DFO) SetFault(fault Fault) { d.fault.Store(&fault) }

func (d *DFO) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.Requests.Add(1)
	if fault := d.fault.Load(); fault != nil && *fault != nil {
		isAnswered := (*fault)(w, Request{Question: dfosim.ReadQuestion(r), HTTP: r})
		if isAnswered {
			return
		}
	}
	d.DFO.ServeHTTP(w, r)
}

// Latency delays every answer.
func Latency(delay time.Duration) Fault {
	return func(_ http.ResponseWriter, r Request) bool { return !health.Sleep(r.HTTP.Context(), delay) }
}

// Answer gives every request, or those for some ids, this status and body. The id of a listing is 0.
func Answer(status int, body string, ids ...intermediate.ID) Fault {
	return func(w http.ResponseWriter, r Request) bool {
		if len(ids) > 0 && !slices.Contains(ids, r.ID) {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

// Drip sends a blank now and then, and never ends the answer.
func Drip(w http.ResponseWriter, r Request) bool {
	for health.Sleep(r.HTTP.Context(), 50*time.Millisecond) {
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
	}
	return true
}

// RateLimit admits some requests in each second, and refuses the rest as Gravitee does: 429, with no Retry-After.
func RateLimit(perSecond int) Fault {
	var mu sync.Mutex
	var windowStart time.Time
	used := 0
	return func(w http.ResponseWriter, r Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(windowStart) >= time.Second {
			windowStart = time.Now()
			used = 0
		}
		used++
		return used > perSecond && Answer(http.StatusTooManyRequests, "")(w, r)
	}
}
