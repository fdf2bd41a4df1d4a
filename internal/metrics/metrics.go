// Package metrics declares what the daemon counts and times. Labels never hold personal data.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The metrics of one process. Those that describe the database are in cmd/dfoimport.
var (
	Messages = counter("messages_total", "Messages journaled, by state.",
		"state", "accepted", "waiting", "ignored", "parked")
	Imports = counter("imports_total", "Imports of one employee, by outcome.",
		"outcome", "created", "changed", "unchanged", "held", "unknown", "superseded", "failed")
	Scheduled = counter("scheduler_messages_total", "Messages seen by the scheduler, by outcome.",
		"outcome", "scheduled", "duplicate", "ignored", "invalid", "published")
	CerebrumWrites = counter("cerebrum_writes_total", "People passed to Cerebrum, by outcome.",
		"outcome", "created", "matched", "updated", "unchanged", "conflict", "undone")
	PeerErrors = counter("peer_errors_total", "Failed requests, by peer.",
		"peer", "dfo", "orgreg", "postgres", "rabbitmq", "redis", "cerebrum")

	ImportLag = promauto.NewHistogram(timing("import_lag_seconds", "Time from a message to its stored record."))
	Lateness  = promauto.NewHistogramVec(timing("wakeup_lateness_seconds",
		"Time from nbf until the scheduler published the message, or PostgreSQL made it due."), []string{"path"})
	peerLatency = promauto.NewHistogramVec(timing("peer_request_seconds", "Duration of requests, by peer."), []string{"peer"})

	Up = promauto.NewGaugeVec(prometheus.GaugeOpts{Name: "dfoimport_up", Help: "1 if this part of the daemon works."}, []string{"part"})
)

// Request records a request to a peer that began at start.
func Request(peer string, start time.Time, err error) {
	peerLatency.WithLabelValues(peer).Observe(time.Since(start).Seconds())
	if err != nil {
		PeerErrors.WithLabelValues(peer).Inc()
	}
}

// counter starts each value at zero, since increase() cannot see a series appear.
func counter(name, help, label string, values ...string) *prometheus.CounterVec {
	vector := promauto.NewCounterVec(prometheus.CounterOpts{Namespace: "dfoimport", Name: name, Help: help}, []string{label})
	for _, value := range values {
		vector.WithLabelValues(value)
	}
	return vector
}

func timing(name, help string) prometheus.HistogramOpts {
	buckets := []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2, 5, 15, 30, 60, 300, 3600}
	return prometheus.HistogramOpts{Namespace: "dfoimport", Name: name, Help: help, Buckets: buckets}
}
