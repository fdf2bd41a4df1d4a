package cerebrum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/health"
)

// ErrRefused marks a step that the configuration or the state of the cutover does not allow.
var ErrRefused = errors.New("refused")

// Step moves units to a state: enrolled by apply, retired by retire, undone by undo.
type Step struct {
	To store.CutoverState
	// Prefixes are the units. The prefix "" is everyone.
	Prefixes []string
	// AfterDays is how long we must have maintained a person before retiring their SAP affiliations.
	AfterDays int
}

func (s Step) after(units Units, permit Permit) Units {
	if permit.IsAll() { // It has enrolled them again.
		units = slices.DeleteFunc(slices.Clone(units), func(unit store.CutoverUnit) bool { return unit.State == store.Undone })
	}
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
		return write.Enrolment.IsEnrolled && write.Enrolment.Unit.Under(s.Prefixes...)
	case slices.Contains(s.Prefixes, ""), write.Enrolment.Unit.Under(s.Prefixes...):
		return true
	}
	return slices.ContainsFunc(write.Record.ActiveAffiliations(), func(a intermediate.Affiliation) bool { return a.Stedkode.Under(s.Prefixes...) })
}

// Allow returns ErrRefused for a step that may not be taken.
func (w *Writer) Allow(ctx context.Context, step Step) error {
	permit := w.config.Write
	units, err := w.store.CutoverUnits(ctx)
	switch {
	case err != nil:
		return err
	case permit.IsNone():
		return fmt.Errorf("%w: cerebrum.write is none, which stops every write", ErrRefused)
	case step.To == store.Undone && permit.IsAll():
		return fmt.Errorf("%w: cerebrum.write is all, which enrols everyone; set it to a list of prefixes, and restart every copy of the daemon, first", ErrRefused)
	}
	if step.To == store.Undone {
		if touched, err := w.store.HasCutOver(ctx, step.Prefixes); !touched {
			return cmp.Or(err, fmt.Errorf("%w: nothing in %s has been enrolled; `dfoimport cutover` lists what has", ErrRefused, strings.Join(step.Prefixes, ", ")))
		}
	}
	for _, prefix := range step.Prefixes {
		switch {
		case step.To != store.Undone && !permit.Covers(prefix):
			return fmt.Errorf("%w: cerebrum.write is %s, which does not permit %s", ErrRefused, permit, prefix)
		case step.To == store.Retired && !permit.IsAll() && !Units(units).isEnrolled(intermediate.Stedkode(prefix)):
			return fmt.Errorf("%w: %s is not enrolled; run `dfoimport cutover apply %[2]s` first", ErrRefused, prefix)
		}
	}
	return nil
}

// Take records a step, and returns once everyone whom it concerns is written or has a case. It writes at
// most perSecond people a second, unless that is 0. After an interruption it can be taken again.
func (w *Writer) Take(ctx context.Context, step Step, perSecond float64, progress func(done, total int)) (*Result, error) {
	if err := w.Allow(ctx, step); err != nil {
		return nil, err
	}
	if step.To != store.Undone {
		if _, err := w.Check(ctx, w.store.Profile().Roles()); err != nil {
			return nil, fmt.Errorf("cannot write to Cerebrum: %w", err)
		}
	}
	err := w.store.ChangeCutoverUnits(ctx, func(units []store.CutoverUnit) []store.CutoverUnit { return step.after(units, w.config.Write) })
	if err != nil {
		return nil, err
	}
	// Waits for a batch that began under the old units, and may be enrolling people.
	if err := w.db.Write(ctx, func(*tables.Tx) error { return nil }); err != nil {
		return nil, fmt.Errorf("the units are %s, but Cerebrum cannot be reached; run the command again: %w", step.To, err)
	}

	var ids, unwritten []intermediate.ID
	err = w.store.EachWrite(ctx, func(writes []store.Write) error {
		for _, write := range writes {
			if !step.concerns(write) {
				continue
			}
			if step.To == store.Enrolled && write.Enrolment.MaintainedDays < 0 {
				unwritten = append(unwritten, write.ID)
			} else {
				ids = append(ids, write.ID)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Those whom an interrupted run did not reach go first.
	ids = append(unwritten, ids...)
	if err := w.writeAll(ctx, ids, perSecond, progress); err != nil {
		return nil, err
	}
	return w.result(ctx, step, ids)
}

// writeAll leaves the pace to the queue, so that a daemon that helps with the writing keeps to it too.
func (w *Writer) writeAll(ctx context.Context, ids []intermediate.ID, perSecond float64, progress func(done, total int)) error {
	last, err := w.store.QueueWrites(ctx, ids, perSecond)
	for left := len(ids); left > 0 && err == nil; {
		var due bool
		if due, err = w.store.HasDueWrites(ctx, w.config.Write.String()); due {
			err = w.writeBatch(ctx)
		} else if !health.Sleep(ctx, 200*time.Millisecond) {
			err = ctx.Err()
		}
		if err == nil {
			left, err = w.store.CountWrites(ctx, w.config.Write.String(), last)
			progress(max(0, len(ids)-left), len(ids))
		}
	}
	return err
}

// Result is how a step ended.
type Result struct {
	People int `json:"people"`
	// Cases are those of the people concerned that keep all or a part from being written.
	Cases     []store.OpenCase `json:"cases"`
	Leftovers []Leftover       `json:"leftovers"`
}

func (w *Writer) result(ctx context.Context, step Step, ids []intermediate.ID) (*Result, error) {
	result := &Result{People: len(ids)}
	var err error
	if result.Leftovers, err = w.refreshLeftovers(ctx); err != nil {
		return nil, err
	}
	result.Leftovers = slices.DeleteFunc(result.Leftovers, func(l Leftover) bool { return !l.Stedkode.Under(step.Prefixes...) })
	cases, err := w.store.Cases(ctx, 0)
	slices.Sort(ids)
	for _, open := range cases {
		open.Affected = slices.DeleteFunc(open.Affected, func(person store.Affected) bool {
			_, concerned := slices.BinarySearch(ids, person.ID)
			return !concerned
		})
		if len(open.Affected) > 0 && open.Cause.IsInCerebrum() {
			result.Cases = append(result.Cases, open)
		}
	}
	return result, err
}
