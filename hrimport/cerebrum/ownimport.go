package cerebrum

import (
	"context"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// This file has what we do in the place of Cerebrum's own DFØ import.

// refreshOtherImports opens a case if that import has been at work since we took over. It stops no write, since a
// leaver must leave whoever else is writing. It also opens one if the legacy import was stopped too early.
func (w *Writer) refreshOtherImports(ctx context.Context) error {
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return err
	}
	cases := store.CasesByPerson{}
	err = w.db.Read(ctx, func(tx *tables.Tx) error {
		if !progress.hasTakenOver() {
			return nil
		}
		at, err := tx.OwnImportChange(ctx, progress.AppliedAt)
		if err != nil {
			return err
		}
		if at != nil {
			cases[0] = []hrimport.Case{{Cause: plan.OwnImportRunning, Subject: plan.OurSource}}
		}
		legacy, err := readLegacy(ctx, tx)
		if err != nil || legacy.IsRunning || progress.FromOwnImport {
			return err
		}
		for _, faculty := range (Situation{Progress: progress, Legacy: legacy}).NotEnrolled("") {
			cases[0] = append(cases[0], hrimport.Case{Cause: plan.LegacyStopped, Subject: faculty})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.store.ReplaceCases(ctx, store.OwnImportOrigin, cases)
}

// takeManualTasks does what the help desk asks for with bofh's `person dfo_import`. It holds the writers' lock, so
// it takes nothing after an undo. The work is stored before the tasks are gone, so none is lost.
func (w *Writer) takeManualTasks(ctx context.Context) error {
	if !w.config.Write.IsAll() {
		return nil
	}
	return w.db.Write(ctx, func(tx *tables.Tx) error {
		mayTake, err := w.mayTakeManualTasks(ctx, tx)
		if err != nil || !mayTake {
			return err
		}
		ids, err := tx.TakeManualTasks(ctx)
		if err != nil {
			return err
		}
		return w.fetchAndWrite(ctx, ids)
	})
}

func (w *Writer) mayTakeManualTasks(ctx context.Context, tx *tables.Tx) (bool, error) {
	hasTasks, err := tx.HasManualTasks(ctx)
	if err != nil || !hasTasks {
		return false, err
	}
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return false, err
	}
	g := gate{Progress: progress, permit: w.config.Write}
	if err := w.findAwaiting(ctx, tx, &g); err != nil || !g.writesForEveryone() {
		return false, err
	}
	return tx.CanTakeTasks(ctx)
}

// fetchAndWrite has employees written also if their records turn out the same, since Cerebrum may be what is wrong.
func (w *Writer) fetchAndWrite(ctx context.Context, ids []intermediate.ID) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	stored, err := w.store.IDs(ctx, store.PeopleFilter{Who: store.Who{IDs: ids}})
	if err != nil {
		return err
	}
	return w.store.Update(ctx, func(tx store.Tx) error {
		if err := tx.QueueWrites(ctx, stored, 0); err != nil {
			return err
		}
		return tx.AddWork(ctx, store.EmployeeRequests(ids, "person dfo_import in bofh")...)
	})
}
