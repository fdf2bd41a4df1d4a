package cerebrum

import (
	"context"
	"fmt"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Unmaintained is someone whom we have written, who has a live affiliation of ours, and who is not enrolled.
// That comes of restoring a backup from before their enrolment.
type Unmaintained = tables.Numbered

// RefreshUnmaintained brings their cases up to date, and returns them.
func (w *Writer) RefreshUnmaintained(ctx context.Context) ([]Unmaintained, error) {
	var found []Unmaintained
	err := w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		found, err = w.findUnmaintained(ctx, tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	cases := store.CasesByPerson{}
	for _, u := range found {
		detail := fmt.Sprintf("person %d at %s", u.Person, u.Unit)
		open := hrimport.Case{Cause: plan.Unmaintained, Subject: u.Unit.Faculty(), Detail: detail}
		cases[u.Employee] = append(cases[u.Employee], open)
	}
	return found, w.store.ReplaceCases(ctx, store.UnmaintainedOrigin, cases)
}

// findUnmaintained reads Cerebrum first. A person is enrolled before their rows commit, so nobody who is being
// written can seem unmaintained.
func (w *Writer) findUnmaintained(ctx context.Context, tx *tables.Tx) ([]Unmaintained, error) {
	live, err := tx.LiveEmployees(ctx)
	if err != nil {
		return nil, err
	}
	enrolled, err := w.store.EnrolledIDs(ctx)
	if err != nil {
		return nil, err
	}
	units, err := w.units(ctx)
	if err != nil {
		return nil, err
	}
	isEnrolled := func(id intermediate.ID) bool {
		_, found := slices.BinarySearch(enrolled, id)
		return found
	}
	live = slices.DeleteFunc(live, func(n tables.Numbered) bool {
		return isEnrolled(n.Employee) || units.at(n.Unit).State == store.Undone
	})
	// Cerebrum's own DFØ import writes the same source system, and its people are not ours to maintain.
	return tx.LastWrittenByUs(ctx, live)
}
