package cerebrum

import (
	"context"
	"fmt"
	"slices"
	"time"

	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/health"
)

// Step moves units to a state: enrolled by apply, retired by retire, undone by undo.
type Step struct {
	To store.CutoverState
	// Prefixes are the units. The prefix "" is everyone.
	Prefixes []string
	// AfterDays is how long we must have maintained a person before retiring their SAP affiliations.
	AfterDays int
}

// IsForEveryone reports whether the step is for the whole institution.
func (s Step) IsForEveryone() bool { return slices.Contains(s.Prefixes, "") }

func (s Step) after(units Units) Units {
	for _, prefix := range s.Prefixes {
		units = units.with(store.CutoverUnit{Prefix: prefix, State: s.To, AfterDays: s.AfterDays})
	}
	return units
}

// concerns reports whether a step can change anything for a person.
func (s Step) concerns(write store.Write) bool {
	switch {
	case write.Err != nil:
		return true // Nothing says that it does not.
	case s.To == store.Retired: // Their SAP affiliations may be in any unit.
		return write.Enrolment.IsEnrolled
	case s.To == store.Undone:
		return write.Enrolment.IsEnrolled && (s.IsForEveryone() || write.Enrolment.Unit.Under(s.Prefixes...))
	case s.IsForEveryone(), write.Enrolment.Unit.Under(s.Prefixes...):
		return true
	}
	return slices.ContainsFunc(write.Record.ActiveAffiliations(), func(a intermediate.Affiliation) bool {
		return a.Stedkode.Under(s.Prefixes...)
	})
}

// StepRun says how to take a step.
type StepRun struct {
	Step
	// Operation is audited together with the change of the units' state.
	Operation store.Operation
	// Takeover replaces the stored one, unless it is nil.
	Takeover *store.Takeover
	// PerSecond limits how many people are written each second, unless it is 0.
	PerSecond float64
	Progress  func(done, total int)
}

// Applied is how a step ended.
type Applied struct {
	// People are those whom it concerned, in order.
	People    []intermediate.ID
	Leftovers []Leftover
}

// ApplyStep records a step, and returns once everyone whom it concerns is written or has a case. After an
// interruption it can be applied again.
func (w *Writer) ApplyStep(ctx context.Context, run StepRun) (Applied, error) {
	if err := w.recordStep(ctx, run); err != nil {
		return Applied{}, err
	}
	// Waits for a batch that began under the old units, and may be enrolling people.
	if err := w.db.Write(ctx, func(*tables.Tx) error { return nil }); err != nil {
		return Applied{}, fmt.Errorf("the units are %s, but Cerebrum cannot be reached; try again: %w", run.To, err)
	}
	ids, err := w.concerned(ctx, run.Step)
	if err != nil {
		return Applied{}, err
	}
	if err := w.writeAll(ctx, ids, run); err != nil {
		return Applied{}, err
	}

	leftovers, err := w.refreshLeftovers(ctx)
	leftovers = slices.DeleteFunc(leftovers, func(l Leftover) bool { return !l.Stedkode.Under(run.Prefixes...) })
	slices.Sort(ids)
	return Applied{People: ids, Leftovers: leftovers}, err
}

// undoHeadStart gives the command time to queue the people at its own pace.
const undoHeadStart = time.Minute

func (w *Writer) recordStep(ctx context.Context, run StepRun) error {
	return w.store.Update(ctx, func(tx store.Tx) error {
		err := tx.ChangeCutoverUnits(ctx, func(units []store.CutoverUnit) []store.CutoverUnit {
			return run.after(units)
		})
		if err != nil {
			return err
		}
		if run.Takeover != nil {
			if err := tx.SaveTakeover(ctx, *run.Takeover); err != nil {
				return err
			}
		}
		// If the command is interrupted, a daemon finishes the undo.
		if run.To == store.Undone {
			if err := tx.QueueEnrolledUnder(ctx, run.Prefixes, undoHeadStart); err != nil {
				return err
			}
		}
		return tx.Audit(ctx, run.Operation, nil)
	})
}

// concerned puts first those whom an interrupted run did not reach.
func (w *Writer) concerned(ctx context.Context, step Step) ([]intermediate.ID, error) {
	var neverWritten, others []intermediate.ID
	err := w.store.EachWrite(ctx, func(writes []store.Write) error {
		for _, write := range writes {
			switch {
			case !step.concerns(write):
			case step.To == store.Enrolled && write.Enrolment.MaintainedDays < 0:
				neverWritten = append(neverWritten, write.ID)
			default:
				others = append(others, write.ID)
			}
		}
		return nil
	})
	return append(neverWritten, others...), err
}

// writeAll leaves the pace to the queue, so that a daemon that helps with the writing keeps to it too.
func (w *Writer) writeAll(ctx context.Context, ids []intermediate.ID, run StepRun) error {
	err := w.store.Update(ctx, func(tx store.Tx) error {
		if err := tx.QueueWrites(ctx, ids, run.PerSecond); err != nil {
			return err
		}
		return tx.Audit(ctx, run.Operation, ids)
	})
	if err != nil {
		return err
	}
	afterAll, err := w.store.NextTicket(ctx)
	if err != nil {
		return err
	}
	for left := len(ids); left > 0; {
		if err := w.writeOrWait(ctx); err != nil {
			return err
		}
		if left, err = w.store.CountWrites(ctx, w.config.Write.String(), afterAll.Number); err != nil {
			return err
		}
		if run.Progress != nil {
			run.Progress(max(0, len(ids)-left), len(ids))
		}
	}
	return nil
}

func (w *Writer) writeOrWait(ctx context.Context) error {
	isDue, err := w.store.HasDueWrites(ctx, w.config.Write.String())
	if err != nil {
		return err
	}
	if isDue {
		return w.writeBatch(ctx)
	}
	health.Sleep(ctx, 200*time.Millisecond)
	return ctx.Err()
}
