package ops

import (
	"context"
	"errors"
	"fmt"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Export visits every record as it stands on a day, in order of id. They are not masked. One that cannot be read
// is named in the error, after all the others have been visited.
func (s *Service) Export(
	ctx context.Context, actor Actor, day calendar.Date, visit func(*intermediate.Record) error,
) error {
	if err := actor.requireForEveryone(Operator); err != nil {
		return err
	}
	day, err := s.dayOrToday(ctx, day)
	if err != nil {
		return err
	}
	var damaged []error
	err = s.Store.EachPerson(ctx, func(person store.Person) error {
		if person.Record == nil {
			damaged = append(damaged, person.Err)
			return nil
		}
		return visit(person.Record.On(day))
	})
	if err != nil || len(damaged) == 0 {
		return err
	}
	return fmt.Errorf("these are left out, until they are fetched afresh:\n%w", errors.Join(damaged...))
}
