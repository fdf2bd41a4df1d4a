package ops

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const (
	overviewDays = 14
	// MostParked is how far an overview counts the parked messages.
	MostParked = 1000
)

// Overview is how things stand for an actor's people.
type Overview struct {
	// Problems are about the installation, so an actor with some units is told only if no daemon runs.
	Problems []Notice
	// Held counts holds, and Parked messages.
	Held, Parked int
	Cases        []OpenCase
	// Changes ends with today.
	Changes []DayCount
}

// Overview says whether all is well, and what needs a person.
func (s *Service) Overview(ctx context.Context, actor Actor) (*Overview, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	overview := &Overview{}
	var group errgroup.Group
	group.Go(func() (err error) {
		overview.Problems, err = s.problemsFor(ctx, actor)
		return err
	})
	group.Go(func() (err error) {
		overview.Changes, err = s.lastDaysChanges(ctx, actor)
		return err
	})
	group.Go(func() error {
		holds, err := s.Holds(ctx, actor, HoldFilter{})
		overview.Held = len(holds)
		return err
	})
	group.Go(func() (err error) {
		if overview.Cases, err = s.Cases(ctx, actor, CaseFilter{}); err != nil {
			return err
		}
		parked, err := s.Journal(ctx, actor, JournalRequest{Filter: JournalFilter{State: hrimport.Parked, Limit: MostParked}})
		overview.Parked = len(parked.Rows)
		return err
	})
	return overview, group.Wait()
}

func (s *Service) problemsFor(ctx context.Context, actor Actor) ([]Notice, error) {
	if len(actor.Units) > 0 {
		notices, err := s.DaemonNotices(ctx, actor)
		return slices.DeleteFunc(notices, func(notice Notice) bool { return notice.Action.Verb != hrimport.StartDaemon }), err
	}
	attention, err := s.Attention(ctx, actor)
	isAboutHolds := func(notice Notice) bool { return notice.Action.Verb == hrimport.ListHolds }
	return slices.DeleteFunc(attention.Problems, isAboutHolds), err
}

func (s *Service) lastDaysChanges(ctx context.Context, actor Actor) ([]DayCount, error) {
	today, err := s.today(ctx)
	if err != nil {
		return nil, err
	}
	var days []calendar.Date
	for day := today.Add(1 - overviewDays); day <= today; day = day.Add(1) {
		days = append(days, day)
	}
	return s.Store.CountVersions(ctx, days, actor.within(Who{}))
}

// ChangesOn returns the versions that were stored on a day, newest first.
func (s *Service) ChangesOn(ctx context.Context, actor Actor, day calendar.Date, limit int) (Page[NewVersion], error) {
	if err := actor.require(Viewer); err != nil {
		return Page[NewVersion]{}, err
	}
	return readPage(limit, func(limit int) ([]NewVersion, error) {
		stored, err := s.Store.VersionsOn(ctx, day, actor.within(Who{}), limit)
		for i := range stored {
			stored[i].Name = intermediate.Scrub(stored[i].Name)
		}
		return stored, err
	})
}
