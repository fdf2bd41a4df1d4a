package worker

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
	mu    sync.Mutex
	jobs  map[int64]store.Job
}

func (l *leases) hold(jobs ...store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, job := range jobs {
		l.jobs[job.Number] = job
	}
}

func (l *leases) drop(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.jobs, job.Number)
}

func (l *leases) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.jobs)
}

func (l *leases) renew(ctx context.Context) error {
	l.mu.Lock()
	jobs := slices.Collect(maps.Values(l.jobs))
	l.mu.Unlock()
	return l.store.Renew(ctx, jobs)
}
