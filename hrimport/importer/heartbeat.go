package importer

import (
	"context"
	"crypto/rand"
	"os"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
)

const heartbeatInterval = 5 * time.Second

// announce lets the commands see this copy until ctx ends. The part postgres reports a database that fails.
func (im *Importer) announce(ctx context.Context, cerebrumWrite string) {
	host, _ := os.Hostname()
	daemon := store.Daemon{ID: rand.Text(), Host: host, Profile: im.Profile.Fingerprint(), CerebrumWrite: cerebrumWrite}
	// An announcement that is cancelled could land after the retraction.
	uncancelled := context.WithoutCancel(ctx)
	for {
		_ = im.Store.Announce(uncancelled, daemon)
		if !health.Sleep(ctx, heartbeatInterval) {
			break
		}
	}
	_ = im.Store.Retract(uncancelled, daemon)
}
