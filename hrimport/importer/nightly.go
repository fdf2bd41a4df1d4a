package importer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
)

// TimeOfDay is a time on Oslo's clocks. Its zero value is "off".
type TimeOfDay struct {
	hour, minute int
	on           bool
}

// At returns a time of day.
func At(hour, minute int) TimeOfDay { return TimeOfDay{hour: hour, minute: minute, on: true} }

// UnmarshalYAML reads HH:MM or off.
func (t *TimeOfDay) UnmarshalYAML(node *yaml.Node) error {
	if node.Value == "off" || node.Value == "false" {
		*t = TimeOfDay{}
		return nil
	}
	clock, err := time.Parse("15:04", node.Value)
	if err != nil {
		return errors.New("must be a time of day such as 03:30, or off")
	}
	*t = At(clock.Hour(), clock.Minute())
	return nil
}

// latest returns the last time that the clocks showed t, up to now.
func (t TimeOfDay) latest(now time.Time) time.Time {
	year, month, day := now.In(calendar.Oslo).Date()
	today := time.Date(year, month, day, t.hour, t.minute, 0, 0, calendar.Oslo)
	if !today.After(now) {
		return today
	}
	return time.Date(year, month, day-1, t.hour, t.minute, 0, 0, calendar.Oslo)
}

// syncRetry is how soon a nightly sync that has failed, or whose copy has died, is tried again.
const syncRetry = 15 * time.Minute

// nightlySync runs the sync when its time has come, also if no copy was running then, and when one is asked for.
type nightlySync struct {
	importer *Importer
	at       TimeOfDay
	started  time.Time
	// failure is how the last sync that this copy ran ended.
	failure error
}

func (n *nightlySync) pass(ctx context.Context) error {
	now, err := n.importer.Store.Now(ctx)
	if err != nil {
		return err
	}
	syncs, err := n.importer.Store.Syncs(ctx)
	if err != nil {
		return err
	}
	if n.started.IsZero() {
		n.started = now
	}
	due := n.at.latest(now)
	if !n.isOwed(due, syncs) {
		n.failure = nil
		return nil
	}

	isOurs, err := n.importer.Store.ClaimSync(ctx, due, syncRetry)
	if err != nil {
		return err
	}
	if isOurs {
		n.failure = n.sync(ctx)
	}
	return n.failure
}

// isOwed leaves the first import to the operator, or to the first night.
func (n *nightlySync) isOwed(due time.Time, syncs store.Syncs) bool {
	switch {
	case !syncs.Wanted.IsZero():
		return true
	case !n.at.on:
		return false
	case syncs.Finished.IsZero():
		return due.After(n.started)
	}
	return syncs.Finished.Before(due)
}

func (n *nightlySync) sync(ctx context.Context) error {
	whileRunning, finished := context.WithCancel(ctx)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() {
		for health.Sleep(whileRunning, time.Minute) {
			_ = n.importer.Store.ExtendSync(whileRunning) // At worst another copy syncs too.
		}
	})
	summary, err := n.importer.Sync(ctx, SyncRequest{Run: Run{Cause: "nightly sync", Report: logResult}})
	finished()
	heartbeat.Wait()
	slog.Info("nightly sync ended", "summary", summary.String(), "effects", summary.Effects(), "error", err)
	return err
}
