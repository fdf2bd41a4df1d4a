package main

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"dfoimport/hrimport/ops"
)

// scrapePatience keeps a frozen database from holding up the process's other metrics.
const scrapePatience = 3 * time.Second

// gauges serves the status to Prometheus. While the database is down it serves none.
type gauges struct {
	service *ops.Service
	actor   ops.Actor
}

// Describe leaves the collector unchecked, since which gauges it has depends on the database.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapePatience)
	defer cancel()
	// A context does not interrupt a query to a frozen server, so the query runs by itself.
	answer := make(chan []prometheus.Metric, 1)
	go func() { answer <- g.read(ctx) }()
	select {
	case metrics := <-answer:
		for _, metric := range metrics {
			out <- metric
		}
	case <-ctx.Done():
	}
}

func (g gauges) read(ctx context.Context) []prometheus.Metric {
	s, err := g.service.Status(ctx, g.actor)
	if err != nil {
		return nil
	}
	var metrics []prometheus.Metric
	gauge := func(name, help string, value float64) {
		description := prometheus.NewDesc("dfoimport_"+name, help, nil, nil)
		metrics = append(metrics, prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value))
	}
	count := func(name, help string, value int) { gauge(name, help, float64(value)) }
	age := func(name, help string, since *time.Time) {
		if since != nil {
			gauge(name, help, s.Now.Sub(*since).Seconds())
		}
	}
	count("people", "Stored records.", s.People)
	count("active_people", "People with an active affiliation.", s.Active)
	count("backlog", "Work that is due, under way or failing.", s.Pending)
	count("failing", "Work whose last fetch failed.", s.Failing)
	count("parked", "Messages that could not be read.", s.Parked)
	count("held", "People for whom the brake holds a change.", s.Held)
	count("cases", "Open cases.", s.Cases)
	count("wakeups", "Planned wake-ups.", s.WakeUps)
	count("outbox", "Wake-ups that are not published yet.", s.Outbox)
	count("cerebrum_backlog", "Records that wait to be written to Cerebrum.", s.Unwritten)
	age("backlog_age_seconds", "Age of the oldest work.", cmp.Or(s.OldestPending, &s.Now))
	age("last_message_age_seconds", "Time since the last message from a producer.", s.LastMessage)
	age("last_sync_age_seconds", "Time since the last finished sync.", s.LastSync)
	age("orgreg_age_seconds", "Time since the Orgreg replica was refreshed.", s.OrgregRefreshed)
	count("sync_without_listings", "1 if the last sync could not see new hires.", min(1, len(s.ListingError)))
	return append(metrics, g.readCauses(ctx)...)
}

var (
	casePeople = prometheus.NewDesc("dfoimport_case_people", "People in open cases, by cause.", []string{"cause"}, nil)
	caseCosts  = prometheus.NewDesc("dfoimport_case_people_at_cost",
		"People who may be locked out or left in because of a case, by cause.", []string{"cause"}, nil)
)

func (g gauges) readCauses(ctx context.Context) []prometheus.Metric {
	counts, err := g.service.CountCauses(ctx, g.actor)
	if err != nil {
		return nil
	}
	var metrics []prometheus.Metric
	for _, count := range counts {
		cause := string(count.Cause)
		metrics = append(metrics,
			prometheus.MustNewConstMetric(casePeople, prometheus.GaugeValue, float64(count.People), cause),
			prometheus.MustNewConstMetric(caseCosts, prometheus.GaugeValue, float64(count.AtCost), cause))
	}
	return metrics
}
