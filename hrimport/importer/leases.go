package importer

import (
	"context"
	"maps"
	"slices"
	"sync"

	"dfoimport/hrimport/store"
)

// leases knows the jobs that this copy is working on.
type leases struct {
	store *store.Store

	mu       sync.Mutex
	byTicket map[int64]store.Job
}

func newLeases(s *store.Store) *leases { return &leases{store: s, byTicket: map[int64]store.Job{}} }

func (l *leases) hold(jobs ...store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, job := range jobs {
		l.byTicket[job.Number] = job
	}
}

func (l *leases) drop(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byTicket, job.Number)
}

func (l *leases) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.byTicket)
}

func (l *leases) renew(ctx context.Context) error {
	l.mu.Lock()
	jobs := slices.Collect(maps.Values(l.byTicket))
	l.mu.Unlock()
	return l.store.Renew(ctx, jobs)
}
