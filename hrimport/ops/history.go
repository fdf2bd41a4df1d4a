package ops

import (
	"context"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Version is one change of a record. The first has no changes, and neither has the oldest that is kept.
type Version struct {
	At      time.Time             `json:"at"`
	Cause   string                `json:"cause"`
	IsFirst bool                  `json:"first,omitzero"`
	Changes []intermediate.Change `json:"changes"`

	record *intermediate.Record
	source []byte
}

// HistoryRequest asks how an employee's record has changed.
type HistoryRequest struct {
	ID intermediate.ID
	// Before leaves out what has happened from that time on, unless it is zero.
	Before  time.Time
	ShowIDs bool
}

// History is a record as it was at some time, and all the changes that led to it.
type History struct {
	ID intermediate.ID `json:"id"`
	// Record is nil if that version cannot be read.
	Record *intermediate.Record `json:"record"`
	// Versions has the newest first.
	Versions []Version `json:"versions"`
}

// History refuses a time from which no version is kept.
func (s *Service) History(ctx context.Context, actor Actor, request HistoryRequest) (*History, error) {
	if err := s.requireFor(ctx, actor, Viewer, request.ID); err != nil {
		return nil, err
	}
	mask, err := maskFor(actor, request.ShowIDs)
	if err != nil {
		return nil, err
	}
	versions, err := s.versions(ctx, store.VersionFilter{ID: request.ID, Before: request.Before}, mask)
	if err != nil {
		return nil, err
	}
	if len(versions.Rows) == 0 {
		why, err := s.whyNoVersion(ctx, request.ID)
		if err != nil {
			return nil, err
		}
		return nil, notFound("no version of employee %s is from then: %s", request.ID, why)
	}

	history := &History{ID: request.ID, Versions: versions.Rows}
	day, err := s.today(ctx)
	if !request.Before.IsZero() {
		day = calendar.Of(request.Before.Add(-time.Nanosecond))
	}
	if record := versions.Rows[0].record; record != nil {
		history.Record = mask.record(record.On(day))
	}
	return history, err
}

func (s *Service) whyNoVersion(ctx context.Context, id intermediate.ID) (string, error) {
	all, err := s.Store.Versions(ctx, store.VersionFilter{ID: id})
	if err != nil || len(all) == 0 {
		return "there is no record", err
	}
	oldest := all[len(all)-1]
	if oldest.IsFirst {
		return "the record was first stored at " + calendar.Clock(oldest.At), nil
	}
	return "the oldest that is kept is from " + calendar.Clock(oldest.At), nil
}

// versions returns a person's latest changes, newest first.
func (s *Service) versions(ctx context.Context, filter store.VersionFilter, mask mask) (Page[Version], error) {
	return readPage(filter.Limit, func(limit int) ([]Version, error) {
		filter.Limit = limit
		stored, err := s.Store.Versions(ctx, filter)
		versions := make([]Version, len(stored))
		for i, version := range stored {
			// One that cannot be read still has its time and its cause.
			record, _ := intermediate.Decode(version.Record)
			versions[i] = Version{
				At: version.At, Cause: version.Cause, IsFirst: version.IsFirst, record: record, source: version.Source,
			}
			if i > 0 && record != nil && versions[i-1].record != nil {
				versions[i-1].Changes = mask.changes(intermediate.Diff(record, versions[i-1].record))
			}
		}
		return versions, err
	})
}
