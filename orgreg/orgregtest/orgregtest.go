// Package orgregtest lets a test take the simulated Orgreg down. It is not part of the binary.
package orgregtest

import (
	"net/http"
	"sync/atomic"

	"dfoimport/orgreg/orgregsim"
)

// Orgreg is the simulator, with a count of its requests.
type Orgreg struct {
	*orgregsim.Orgreg
	// Down makes it answer 503.
	Down     atomic.Bool
	Requests atomic.Int64
}

// New returns an Orgreg that is up.
func New() *Orgreg { return &Orgreg{Orgreg: orgregsim.New()} }

func (o *Orgreg) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.Requests.Add(1)
	if o.Down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	o.Orgreg.ServeHTTP(w, r)
}
