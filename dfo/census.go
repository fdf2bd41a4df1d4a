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
		laterEmployees: Listing[Employee]{ByID: employees.ByID},
		positions:      positions,
	}
}

// Census fetches the listings, in four requests.
func (c *Client) Census(ctx context.Context, today calendar.Date) (*Census, error) {
	employees, positions, err := c.listings(ctx, today, &Census{})
	if err != nil {
		return nil, err
	}
	census := SavedCensus(employees, positions, today)
	if c.startGrace == 0 {
		return census, nil
	}
	census.laterDay = today.Add(c.startGrace)
	census.laterEmployees, census.laterPositions, err = c.listings(ctx, census.laterDay, census)
	return census, err
}

// listings fetches both for one day.
func (c *Client) listings(
	ctx context.Context, day calendar.Date, earlier *Census,
) (employees Listing[Employee], positions Listing[Position], err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		employees, err = c.employees.all(ctx, day, earlier.employees)
		return err
	})
	group.Go(func() (err error) {
		positions, err = c.positions.all(ctx, day, earlier.positions)
		return err
	})
	err = group.Wait()
	return employees, positions, err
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
	employee, later := c.employees.ByID[id], c.laterEmployees.ByID[id]
	if employee == nil {
		return nil, false
	}
	complete = later != nil
	positions := func(id intermediate.ID, day calendar.Date) (*Position, error) {
		position := c.positions.ByID[id]
		if day != c.day {
			position = c.laterPositions.ByID[id]
		}
		complete = complete && position != nil
		return position, nil
	}
	snapshot, _ = newSnapshot(employee, c.day, positions)
	_ = snapshot.addLater(later, c.day, c.laterDay, positions)
	return snapshot, complete
}

// HasNationalIDs reports whether anyone has an fnr or annenId field. One gateway plan strips both.
func (c *Census) HasNationalIDs() bool {
	for _, employee := range c.employees.ByID {
		if !employee.NationalID.IsEmpty() || len(employee.OtherIDs) > 0 {
			return true
		}
	}
	return false
}
