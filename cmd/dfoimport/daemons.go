package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
)

// announceDaemon lets the commands see this copy until ctx ends. The part postgres reports a database that fails.
func (a *app) announceDaemon(ctx context.Context) {
	host, _ := os.Hostname()
	daemon := store.Daemon{ID: rand.Text(), Host: host, CerebrumWrite: a.config.Cerebrum.Write.String()}
	for running := true; running; running = health.Sleep(ctx, 5*time.Second) {
		_ = a.store.Announce(context.WithoutCancel(ctx), daemon)
	}
	_ = a.store.Retract(context.WithoutCancel(ctx), daemon)
}

// daemonWarnings says if no copy is running, or if one has not read the files as they are now.
func (a *app) daemonWarnings(ctx context.Context) (warnings []string) {
	daemons, err := a.store.Daemons(ctx)
	if err == nil && len(daemons) == 0 {
		return []string{"No daemon is running, so messages and wake-ups wait. Start `dfoimport run`."}
	}
	for _, daemon := range daemons {
		which := fmt.Sprintf("The daemon on %s, started %s,", daemon.Host, calendar.Clock(daemon.StartedAt))
		if daemon.OtherProfile {
			warnings = append(warnings, which+" has another profile, and maps people by that. Restart it.")
		}
		if permit := a.config.Cerebrum.Write.String(); daemon.CerebrumWrite != permit {
			warnings = append(warnings, fmt.Sprintf("%s has cerebrum.write %s, not %s. Restart it.", which, daemon.CerebrumWrite, permit))
		}
	}
	return warnings
}

func warn(warnings ...string) {
	for _, warning := range warnings {
		note("Warning: %s", warning)
	}
}
