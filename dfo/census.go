package dfo

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Census is all of DFØ, from its listings for today and for the end of the start grace.
type Census struct {
	day, laterDay             calendar.Date
	employees, laterEmployees Listing[Employee]
	positions, laterPositions Listing[Position]
}

// SavedCensus makes a census of one day's listings.
func SavedCensus(employees Listing[Employee], positions Listing[Position], day calendar.Date) *Census {
	return &Census{
		day:            day,
		laterDay:       day,
		employees:      employees,
		laterEmployees: Listing[Employee]{byID: employees.byID},
		positions:      positions,
	}
}

// Census fetches the listings, in four requests.
func (c *Client) Census(ctx context.Context, today calendar.Date) (*Census, error) {
	census := &Census{day: today, laterDay: today.Add(c.startGrace)}
	employees := newPool[Employee]()
	positions := newPool[Position]()
	group, ctx := errgroup.WithContext(ctx)
	fetch := func(day calendar.Date, intoEmployees *Listing[Employee], intoPositions *Listing[Position]) {
		group.Go(func() (err error) {
			*intoEmployees, err = c.employees.all(ctx, day, employees)
			return err
		})
		group.Go(func() (err error) {
			*intoPositions, err = c.positions.all(ctx, day, positions)
			return err
		})
	}
	fetch(today, &census.employees, &census.positions)
	if census.laterDay != today {
		fetch(census.laterDay, &census.laterEmployees, &census.laterPositions)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if census.laterDay == today {
		return SavedCensus(census.employees, census.positions, today), nil
	}
	return census, nil
}

// IDs returns everyone who is listed on either day, in order.
func (c *Census) IDs() []intermediate.ID {
	ids := append(c.employees.IDs(), c.laterEmployees.IDs()...)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Faults names the records that were skipped.
func (c *Census) Faults() []error {
	return slices.Concat(c.employees.Faults, c.positions.Faults, c.laterEmployees.Faults, c.laterPositions.Faults)
}

// Snapshot returns what the listings say of an employee, and whether they held all of it. Absence from a
// listing proves nothing, so an incomplete snapshot must not be stored: its missing positions read as
// vacant, and it is nil if today's listing lacks the employee.
func (c *Census) Snapshot(id intermediate.ID) (snapshot *Snapshot, complete bool) {
	employee := c.employees.byID[id].get()
	if employee == nil {
		return nil, false
	}
	later := employee
	if c.laterEmployees.byID[id] != c.employees.byID[id] {
		later = c.laterEmployees.byID[id].get()
	}
	complete = later != nil
	positions := func(id intermediate.ID, day calendar.Date) (*Position, error) {
		listing := c.positions
		if day != c.day {
			listing = c.laterPositions
		}
		position := listing.byID[id].get()
		complete = complete && position != nil
		return position, nil
	}
	snapshot, _ = newSnapshot(employee, c.day, positions)
	_ = snapshot.addLater(later, c.day, c.laterDay, positions)
	return snapshot, complete
}

// HasNationalIDs reports whether anyone has an fnr or annenId field. One gateway plan strips both.
func (c *Census) HasNationalIDs() bool {
	return c.employees.hasAny(func(e *Employee) bool { return !e.NationalID.IsEmpty() || len(e.OtherIDs) > 0 })
}
