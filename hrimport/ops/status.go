package ops

import (
	"cmp"
	"context"
	"fmt"

	"dfoimport/hrimport"
	"dfoimport/internal/calendar"
)

// Status counts people, work and what needs attention.
func (s *Service) Status(ctx context.Context, actor Actor) (Status, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return Status{}, err
	}
	return s.Store.Status(ctx)
}

// DaemonNotices says if no copy is running, or if one has not read the files as they are now.
func (s *Service) DaemonNotices(ctx context.Context, actor Actor) ([]Notice, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	daemons, err := s.Store.Daemons(ctx)
	if err != nil {
		return nil, err
	}
	if len(daemons) == 0 {
		text := "No daemon is running, so messages and wake-ups wait. Start one."
		return []Notice{{Text: text, Action: hrimport.StartDaemon.Action()}}, nil
	}

	var notices []Notice
	for _, daemon := range daemons {
		differs := func(format string, args ...any) {
			which := fmt.Sprintf("The daemon on %s, started %s, ", daemon.Host, calendar.Clock(daemon.StartedAt))
			remedy := " Restart it."
			if s.IsLongRunning {
				remedy = " Restart it, or the console."
			}
			notices = append(notices, Notice{Text: which + fmt.Sprintf(format, args...) + remedy})
		}
		if daemon.Profile != s.Importer.Profile.Fingerprint() {
			differs("has another profile, and maps people by that.")
		}
		if daemon.BrakeLimit != s.Importer.BrakeLimit {
			differs("has brake.limit %d, not %d.", daemon.BrakeLimit, s.Importer.BrakeLimit)
		}
		// A command that has not read dfo.url can still see that two copies differ.
		if daemon.DFO != cmp.Or(s.Importer.DFO.Fingerprint(), daemons[0].DFO) {
			differs("asks another DFØ.")
		}
		if daemon.CerebrumWrite != s.Cerebrum.Write.String() {
			differs("has cerebrum.write %s, not %s.", daemon.CerebrumWrite, s.Cerebrum.Write)
		}
	}
	return notices, nil
}

// WakeUps returns the fetches that are planned, soonest first.
func (s *Service) WakeUps(ctx context.Context, actor Actor, filter WakeUpFilter) ([]WakeUp, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	return s.Store.WakeUps(ctx, filter)
}
