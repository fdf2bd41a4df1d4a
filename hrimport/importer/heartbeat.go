package importer

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
)

const heartbeatInterval = time.Second

// heartbeat lets the commands see this copy, and notices if the database forgets what it has been told.
type heartbeat struct {
	store  *store.Store
	daemon store.Daemon
	// timeline is the database's at the last beat.
	timeline    string
	hasGoneBack bool
}

func (im *Importer) newHeartbeat(cerebrumWrite string) *heartbeat {
	host, _ := os.Hostname()
	return &heartbeat{store: im.Store, daemon: store.Daemon{
		ID:            rand.Text(),
		Host:          host,
		Profile:       im.Profile.Fingerprint(),
		DFO:           im.DFO.Fingerprint(),
		BrakeLimit:    im.BrakeLimit,
		CerebrumWrite: cerebrumWrite,
	}}
}

// run beats until ctx ends.
func (h *heartbeat) run(ctx context.Context, part *health.Part) {
	// An announcement that is cancelled could land after the retraction.
	uncancelled := context.WithoutCancel(ctx)
	part.Repeat(ctx, heartbeatInterval, func(context.Context) error { return h.beat(uncancelled) })
	_ = h.store.Retract(uncancelled, h.daemon) // If it fails, the commands see this copy for some seconds more.
}

func (h *heartbeat) beat(ctx context.Context) error {
	next := h.daemon
	next.Beats++
	stored, err := h.store.Announce(ctx, next)
	if err != nil {
		return err
	}
	// A failover can lose less than one beat. Where the timeline may not be read, the beats must do.
	timeline, _ := h.store.Timeline(ctx)
	hasFailedOver := timeline != "" && h.timeline != "" && timeline != h.timeline
	if stored < h.daemon.Beats || hasFailedOver {
		slog.Warn("the database has gone back to an older copy, so changes may be lost; a sync will find them")
		h.hasGoneBack = true
	}
	h.daemon = next
	if timeline != "" {
		h.timeline = timeline
	}

	if h.hasGoneBack {
		if err := h.store.WantSync(ctx); err != nil {
			return err
		}
		h.hasGoneBack = false
	}
	return nil
}
