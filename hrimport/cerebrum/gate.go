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

// gate decides whom a writer touches. The units' states decide first, so no permit can write people back after an
// undo. A unit that has no state is open only under `all`, and only if no other import has people there.
type gate struct {
	Progress
	permit Permit
	// awaiting are the stedkode prefixes where another import has people. The prefix "" is everywhere.
	awaiting []string
}

// readGate looks for other imports only if that can matter to one of the writes.
func (w *Writer) readGate(ctx context.Context, tx *tables.Tx, writes []store.Write) (gate, error) {
	progress, err := ReadProgress(ctx, w.store)
	g := gate{Progress: progress, permit: w.config.Write}
	isNew := func(write store.Write) bool { return !isMaintained(write) }
	if err != nil || (!slices.ContainsFunc(writes, isNew) && !g.Units.HasUndone()) {
		return g, err
	}
	err = w.findAwaiting(ctx, tx, &g)
	return g, err
}

func (w *Writer) findAwaiting(ctx context.Context, tx *tables.Tx, g *gate) error {
	if !g.permit.IsAll() || g.Units.At(wholeInstitution).State != "" {
		return nil
	}
	if g.FromOwnImport {
		g.awaiting = All
		return nil
	}
	hasWritten, err := w.store.HasWrittenAnyone(ctx)
	if err != nil {
		return err
	}
	if !hasWritten {
		live, err := tx.LiveEmployees(ctx)
		if err != nil || len(live) > 0 {
			g.awaiting = All
			return err
		}
	}
	legacy, err := readLegacy(ctx, tx)
	g.awaiting = legacy.faculties(func(unit intermediate.Stedkode) bool { return g.Units.At(unit).State == "" })
	return err
}

// isMaintained is false for someone who is enrolled only in that `all` has passed over them while they had no unit.
func isMaintained(write store.Write) bool {
	return write.Enrolment.IsEnrolled && (write.Enrolment.Unit != "" || write.Enrolment.Entity != 0)
}

// isOpen reports whether those who are active at a unit are to be enrolled.
func (g gate) isOpen(unit intermediate.Stedkode) bool {
	if g.Units.At(unit).State != "" {
		return g.Units.IsEnrolled(unit)
	}
	if unit == wholeInstitution {
		return g.permit.IsAll() && len(g.awaiting) == 0
	}
	return g.permit.IsAll() && !unit.Under(g.awaiting...)
}

// writesForEveryone reports whether no other import has any part left.
func (g gate) writesForEveryone() bool {
	return g.permit.IsAll() && g.isOpen(wholeInstitution) && !g.Units.HasUndone()
}

// admitAll returns the jobs, and finishes the writes that give none.
func (g gate) admitAll(writes []store.Write) (jobs []*job, finished []store.Finished) {
	for _, write := range writes {
		switch j := g.admit(write); {
		case j == nil:
			finished = append(finished, store.Finished{Write: write, Declined: true})
		case j.awaited != nil:
			finished = append(finished, store.Finished{Write: write, Cases: []hrimport.Case{*j.awaited}, RetryIn: enrolmentRetry})
		default:
			jobs = append(jobs, j)
		}
	}
	return jobs, finished
}

// admit returns the job for a record, or nil if this writer is not to touch the person.
func (g gate) admit(write store.Write) *job {
	admitted := &job{write: write, unit: write.Enrolment.Unit}
	if write.Err != nil {
		return admitted // It is to fail by name.
	}
	active := write.Record.ActiveAffiliations()
	isInAnOpenUnit := false
	for _, a := range active {
		if !g.isOpen(a.Stedkode) {
			continue
		}
		isInAnOpenUnit = true
		if g.permit.Covers(string(a.Stedkode)) {
			// The person is filed under where they are now, so that an undo of that unit finds them.
			admitted.unit = a.Stedkode
			return admitted
		}
	}

	isUndone := g.Units.IsUndone(admitted.unit)
	switch {
	case write.Enrolment.IsEnrolled && isUndone && !isInAnOpenUnit:
		admitted.undo = true
		return admitted
	case isMaintained(write) && !isUndone && g.permit.Covers(string(admitted.unit)):
		return admitted
	case isMaintained(write):
		return nil
	case len(active) == 0 && g.permit.IsAll() && g.isOpen(wholeInstitution):
		return admitted // Cerebrum's own import may have left them in.
	}
	return g.turnAway(admitted, active)
}

// turnAway is for someone whom we do not maintain, and are not to begin with.
func (g gate) turnAway(j *job, active []intermediate.Affiliation) *job {
	for _, a := range active {
		if g.Units.At(a.Stedkode).State != "" || !a.Stedkode.Under(g.awaiting...) {
			continue
		}
		j.awaited = &hrimport.Case{Cause: plan.AwaitsApply, Subject: a.Stedkode.Faculty()}
		if Permit(g.awaiting).IsAll() {
			j.awaited.Subject = plan.Everyone
		}
		return j
	}
	if j.write.Enrolment.IsEnrolled {
		j.undo = true // Nothing was written, so it only ends the enrolment.
		return j
	}
	return nil
}
