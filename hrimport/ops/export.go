package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// ExportRequest selects records.
type ExportRequest struct {
	// Day is today if it is zero. A past day gives the versions of that day.
	Day calendar.Date
	// IDs selects everyone if it is empty.
	IDs []intermediate.ID
}

// Export visits records as they stand on a day, in order of id. They are not masked. One that cannot be read
// is named in the error, after all the others have been visited.
func (s *Service) Export(
	ctx context.Context, actor Actor, request ExportRequest, visit func(*intermediate.Record) error,
) ([]Notice, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	today, err := s.today(ctx)
	if err != nil {
		return nil, err
	}
	if request.Day.IsZero() {
		request.Day = today
	}

	var damaged []error
	var exported, absent int
	err = s.eachExported(ctx, request, today, func(person store.Person) error {
		switch {
		case errors.Is(person.Err, store.ErrNoRecord):
			absent++
		case person.Record == nil:
			damaged = append(damaged, person.Err)
		default:
			exported++
			return visit(person.Record.On(request.Day))
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(damaged) > 0:
		return nil, fmt.Errorf("these are left out, until they are fetched afresh:\n%w", errors.Join(damaged...))
	case absent > 0 && exported == 0:
		return nil, notFound("there is no version from %s", request.Day)
	case absent > 0:
		return []Notice{{Text: fmt.Sprintf("Left out %s with no version from %s.", words.People(absent), request.Day)}}, nil
	}
	return nil, nil
}

func (s *Service) eachExported(
	ctx context.Context, request ExportRequest, today calendar.Date, visit func(store.Person) error,
) error {
	endOfDay := request.Day.Add(1).Midnight()
	switch {
	case len(request.IDs) > 0:
	case request.Day < today:
		return s.Store.EachPersonBefore(ctx, endOfDay, visit)
	default:
		return s.Store.EachPerson(ctx, visit)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(request.IDs))) {
		versions, err := s.Store.Versions(ctx, store.VersionFilter{ID: id, Before: endOfDay, Limit: 1})
		if err != nil {
			return err
		}
		person := store.Person{ID: id, Err: store.ErrNoRecord}
		if len(versions) > 0 {
			person.Record, person.Err = intermediate.Decode(versions[0].Record)
		}
		if err := visit(person); err != nil {
			return err
		}
	}
	return nil
}
