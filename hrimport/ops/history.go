package ops

import (
	"context"
	"time"

	"dfoimport/intermediate"
)

// Version is one change of a record. The oldest that is kept has no changes.
type Version struct {
	At      time.Time             `json:"at"`
	Cause   string                `json:"cause"`
	Changes []intermediate.Change `json:"changes"`
}

// versions returns a person's latest changes, newest first.
func (s *Service) versions(ctx context.Context, id intermediate.ID, limit int, mask mask) ([]Version, error) {
	stored, err := s.Store.Versions(ctx, id, limit+1)
	if err != nil {
		return nil, err
	}
	versions := make([]Version, len(stored))
	var newer *intermediate.Record
	for i, version := range stored {
		versions[i] = Version{At: version.At, Cause: version.Cause}
		// One that cannot be read still has its time and its cause.
		record, _ := intermediate.Decode(version.Record)
		if record != nil && newer != nil {
			versions[i-1].Changes = mask.changes(intermediate.Diff(record, newer))
		}
		newer = record
	}
	return versions[:min(limit, len(versions))], nil
}
