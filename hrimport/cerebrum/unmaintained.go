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

// Unmaintained is someone who has a live affiliation from DFØ that no import maintains. That comes of restoring a
// backup from before their enrolment, or of taking over someone whom DFØ does not list.
type Unmaintained = tables.Numbered

// RefreshUnmaintained brings their cases up to date, and returns them.
func (w *Writer) RefreshUnmaintained(ctx context.Context) ([]Unmaintained, error) {
	var found []Unmaintained
	err := w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		found, _, err = w.findNotEnrolled(ctx, tx)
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

// findNotEnrolled looks at those who have a live affiliation from DFØ, and are not enrolled. It returns the
// unmaintained, and counts the rest, who belong to Cerebrum's own DFØ import.
//
// It reads Cerebrum first. A person is enrolled before their rows commit, so nobody who is being written is among them.
func (w *Writer) findNotEnrolled(ctx context.Context, tx *tables.Tx) (found []Unmaintained, others int, err error) {
	live, err := tx.LiveEmployees(ctx)
	if err != nil {
		return nil, 0, err
	}
	enrolled, err := w.store.EnrolledIDs(ctx)
	if err != nil {
		return nil, 0, err
	}
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return nil, 0, err
	}
	live = without(live, enrolled)
	notEnrolled := len(live)
	live = slices.DeleteFunc(live, func(n tables.Numbered) bool { return progress.Units.IsUndone(n.Unit) })
	if len(live) == 0 {
		return nil, notEnrolled, nil
	}

	if progress.FromOwnImport && progress.Units.IsEnrolled(wholeInstitution) {
		// Those who have a record are on their way.
		stored, err := w.store.IDs(ctx, store.PeopleFilter{})
		return without(live, stored), 0, err
	}
	if progress.FromOwnImport && progress.hasTakenOver() {
		return live, 0, nil // That import had to stop for these too.
	}
	found, err = tx.LastWrittenByUs(ctx, live)
	return found, notEnrolled - len(found), err
}

func without(people []tables.Numbered, sorted []intermediate.ID) []tables.Numbered {
	return slices.DeleteFunc(people, func(n tables.Numbered) bool {
		_, isAmong := slices.BinarySearch(sorted, n.Employee)
		return isAmong
	})
}
