package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
)

// TimeOfDay is a time on Oslo's clocks. Its zero value is "off".
type TimeOfDay struct {
	hour, minute int
	on           bool
}

// At returns a time of day.
func At(hour, minute int) TimeOfDay { return TimeOfDay{hour, minute, true} }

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
	if at := time.Date(year, month, day, t.hour, t.minute, 0, 0, calendar.Oslo); !at.After(now) {
		return at
	}
	return time.Date(year, month, day-1, t.hour, t.minute, 0, 0, calendar.Oslo)
}

// nightlySync runs the sync whose time came while this copy was running. Starting the daemon starts none.
type nightlySync struct {
	*Worker
	at      TimeOfDay
	started time.Time
	// failure is how the last sync that this copy ran ended.
	failure error
}

func (n *nightlySync) pass(ctx context.Context) error {
	if !n.at.on {
		return nil
	}
	now, err := n.Store.Now(ctx)
	if err != nil {
		return err
	}
	if n.started.IsZero() {
		n.started = now
	}
	due := n.at.latest(now)
	if due.Before(n.started) {
		return nil
	}
	if claimed, err := n.Store.ClaimSync(ctx, due); !claimed {
		if n.failure != nil && err == nil {
			if status, _ := n.Store.Status(ctx); status.LastSync != nil && status.LastSync.After(due) {
				n.failure = nil
			}
		}
		return errors.Join(err, n.failure)
	}

	running, finished := context.WithCancel(ctx)
	var heartbeat sync.WaitGroup
	heartbeat.Go(func() {
		for health.Sleep(running, time.Minute) {
			_ = n.Store.ExtendSync(running) // At worst another copy syncs too.
		}
	})
	var summary Summary
	summary, n.failure = n.Sync(ctx, Run{Cause: "nightly sync", Report: logResult}, false)
	finished()
	heartbeat.Wait()
	slog.Info("nightly sync ended", "summary", summary.String(), "error", n.failure)
	return n.failure
}
