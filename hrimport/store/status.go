package store

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Status is the state of the whole installation.
type Status struct {
	Institution string    `db:"institution" json:"institution"`
	Now         time.Time `db:"now" json:"now"`
	Daemons     int       `db:"daemons" json:"daemons"`
	People      int       `db:"people" json:"people"`
	Active      int       `db:"active" json:"active"`
	// Pending is work that is due, under way or failing.
	Pending       int        `db:"pending" json:"pending"`
	Failing       int        `db:"failing" json:"failing"`
	OldestPending *time.Time `db:"oldest_pending" json:"oldest_pending"`
	Parked        int        `db:"parked" json:"parked"`
	Held          int        `db:"held" json:"held"`
	Cases         int        `db:"cases" json:"cases"`
	WakeUps       int        `db:"wakeups" json:"wakeups"`
	Outbox        int        `db:"outbox" json:"outbox"`
	Enrolled      int        `db:"enrolled" json:"cerebrum_enrolled"`
	// Unwritten leaves out those who wait because of a case.
	Unwritten int `db:"unwritten" json:"cerebrum_pending"`
	// LastMessage leaves out our own wake-ups, probes and replays.
	LastMessage     *time.Time `db:"last_message" json:"last_message"`
	LastSync        *time.Time `db:"last_sync" json:"last_sync"`
	OrgregRefreshed *time.Time `db:"orgreg_refreshed" json:"orgreg_refreshed"`
	OrgregError     string     `db:"orgreg_error" json:"orgreg_error"`
}

// Status counts everything in one snapshot.
func (s *Store) Status(ctx context.Context) (Status, error) {
	var status Status
	err := s.db.GetContext(ctx, &status, `
		SELECT institution, now(), sync_finished_at AS last_sync, refreshed_at AS orgreg_refreshed,
			coalesce((SELECT nullif(last_error, '') FROM work WHERE kind = 'dfo:organisasjoner'), refusal) AS orgreg_error,
			people, active, failing, oldest_pending,
			working + (SELECT count(*) FROM wakeups WHERE fired_at IS NULL AND due_at <= now()) AS pending,
			(SELECT count(*) FROM journal WHERE state = 'parked') AS parked,
			(SELECT count(*) FROM daemons WHERE `+daemonIsAlive+`) AS daemons,
			(SELECT count(*) FROM holds) AS held,
			(SELECT count(*) FROM (SELECT DISTINCT cause, subject FROM open_cases) c) AS cases,
			(SELECT count(*) FROM wakeups) AS wakeups,
			(SELECT count(*) FROM outbox) AS outbox,
			(SELECT count(*) FROM enrolments) AS enrolled,
			(SELECT count(*) FROM cerebrum_queue q WHERE `+isUnwritten+`) AS unwritten,
			(SELECT received_at FROM journal WHERE NOT delayed AND replayed_by = '' AND routing_key NOT LIKE 'dfoimport.%'
			 ORDER BY received_at DESC LIMIT 1) AS last_message
		FROM installation, orgreg_replica,
			(SELECT count(*) AS people, count(*) FILTER (WHERE active) AS active FROM people) p,
			(SELECT count(*) AS working, count(failing_since) AS failing, min(requested_at) AS oldest_pending FROM work
			 WHERE kind <> 'dfo:organisasjoner' OR failing_since IS NULL) w`)
	return status, err
}

// Collector serves Status as Prometheus gauges. While the database is down it serves none.
type Collector struct{ Store *Store }

// Describe leaves the collector unchecked, since which gauges it has depends on the database.
func (Collector) Describe(chan<- *prometheus.Desc) {}

// Collect reads the status.
func (c Collector) Collect(out chan<- prometheus.Metric) {
	answer := make(chan Status, 1)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	go func() {
		defer close(answer)
		if status, err := c.Store.Status(ctx); err == nil {
			answer <- status
		}
	}()
	select {
	case status, ok := <-answer:
		if ok {
			status.collect(out)
		}
	case <-ctx.Done():
	}
}

func (s Status) collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("dfoimport_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	age := func(name, help string, since *time.Time) {
		if since != nil {
			gauge(name, help, s.Now.Sub(*since).Seconds())
		}
	}
	gauge("people", "Stored records.", float64(s.People))
	gauge("active_people", "People with an active affiliation.", float64(s.Active))
	gauge("backlog", "Work that is due, under way or failing.", float64(s.Pending))
	gauge("failing", "Work whose last fetch failed.", float64(s.Failing))
	gauge("parked", "Messages that could not be read.", float64(s.Parked))
	gauge("held", "People whose loss the brake holds.", float64(s.Held))
	gauge("cases", "Open cases.", float64(s.Cases))
	gauge("wakeups", "Planned wake-ups.", float64(s.WakeUps))
	gauge("outbox", "Wake-ups that are not published yet.", float64(s.Outbox))
	gauge("cerebrum_backlog", "Records that wait to be written to Cerebrum.", float64(s.Unwritten))
	age("backlog_age_seconds", "Age of the oldest work.", cmp.Or(s.OldestPending, &s.Now))
	age("last_message_age_seconds", "Time since the last message from a producer.", s.LastMessage)
	age("last_sync_age_seconds", "Time since the last finished sync.", s.LastSync)
	age("orgreg_age_seconds", "Time since the Orgreg replica was refreshed.", s.OrgregRefreshed)
}
