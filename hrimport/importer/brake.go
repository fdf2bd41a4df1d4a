package importer

import (
	"context"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
)

// brakePolicy says what a commit does with harm. Its zero value lets each kind pass until its limit is reached,
// and holds the rest. What is held stays held, unless it is released.
type brakePolicy struct {
	// defers leaves people with a new harm alone, so that the run can count them first.
	defers bool
	// overflowing are the kinds that are held for everyone.
	overflowing map[hrimport.Kind]bool
	// releases are the holds that an operator has said yes to. They pass without being counted.
	releases map[hrimport.Passage]hrimport.Harm
}

// isHeld settles what it can without the count. It calls count for a new harm.
func (b brakePolicy) isHeld(p *person, harm hrimport.Harm, count func(hrimport.Passage) bool) bool {
	passage := hrimport.Passage{Person: p.ID, Kind: harm.Kind}
	if p.holdOf(harm.Kind) != nil {
		shown, isReleased := b.releases[passage]
		return !isReleased || !harm.IsNoWorseThan(shown)
	}
	return b.overflowing[harm.Kind] || !count(passage)
}

func (p *person) holdOf(kind hrimport.Kind) *store.Hold {
	i := slices.IndexFunc(p.stored.Holds, func(hold store.Hold) bool { return hold.Kind == kind })
	if i < 0 {
		return nil
	}
	return &p.stored.Holds[i]
}

// decideUncounted decides as if every new harm could pass, and lists those in newHarms.
func (c *committer) decideUncounted(p *person) {
	p.newHarms = nil
	p.decide(func(harm hrimport.Harm) bool {
		return c.policy.isHeld(p, harm, func(passage hrimport.Passage) bool {
			p.newHarms = append(p.newHarms, passage)
			return true
		})
	})
}

// applyBrake decides again those who have a new harm, this time with the count. Most batches have none, and so
// do not wait for the brake's lock.
func (c *committer) applyBrake(ctx context.Context, batch *store.Batch, people []person) error {
	var harmed []*person
	for i := range people {
		p := &people[i]
		switch {
		case p.needsConfirming(), len(p.newHarms) > 0 && c.policy.defers:
			p.Outcome = deferred
		case len(p.newHarms) > 0:
			harmed = append(harmed, p)
		}
	}
	if len(harmed) == 0 {
		return nil
	}

	if err := batch.LockBrake(ctx); err != nil {
		return err
	}
	passed, err := batch.Passed(ctx, hrimport.BrakeWindow)
	if err != nil {
		return err
	}
	c.brake.Note(passed)
	admit := func(passage hrimport.Passage) bool {
		if !c.brake.Admit(passage) {
			return false
		}
		batch.SavePassed(passage)
		return true
	}
	for _, p := range harmed {
		p.decide(func(harm hrimport.Harm) bool { return c.policy.isHeld(p, harm, admit) })
	}
	return nil
}

// needsConfirming reports whether a listing alone would harm someone, or give them access back. A listing may be
// older than what we have.
func (p *person) needsConfirming() bool {
	if !p.update.isListed || p.Record == nil || p.input.Stored == nil {
		return false
	}
	return len(p.newHarms) > 0 || hrimport.GivesMore(p.input.Stored, p.Record)
}

func (p *person) saveHolds(batch *store.Batch) (hasChanged bool) {
	// Advancing a record learns nothing about whether its harm is gone.
	if p.Source == nil {
		return false
	}
	isHeld := map[hrimport.Kind]bool{}
	for _, harm := range p.Harms {
		if harm.IsHeld {
			isHeld[harm.Kind] = true
			hasChanged = p.saveHold(batch, harm) || hasChanged
		}
	}
	for _, hold := range p.stored.Holds {
		if !isHeld[hold.Kind] {
			batch.LiftHold(hold)
			hasChanged = true
		}
	}
	return hasChanged
}

// saveHold reports whether the hold is new, or worse than it was.
func (p *person) saveHold(batch *store.Batch, harm hrimport.Harm) bool {
	old := p.holdOf(harm.Kind)
	if old == nil || !harm.IsNoWorseThan(old.Harm) {
		batch.SaveHold(store.Hold{ID: p.ID, Harm: harm, Cause: p.Cause})
		return true
	}
	// Access that DFØ has already ended seems to end a day later each day. It still ended when we first saw it.
	passedBy := p.rules.Today.Add(p.rules.Profile.Grace.End)
	if harm.From <= passedBy {
		harm.From = old.From
	}
	if !harm.AllFrom.IsZero() && harm.AllFrom <= passedBy {
		harm.AllFrom = old.AllFrom
	}
	isSameText := harm.What == old.What && harm.Old == old.Old && harm.New == old.New
	if !isSameText || harm.From != old.From || harm.AllFrom != old.AllFrom {
		batch.SaveHold(store.Hold{Number: old.Number, ID: p.ID, Harm: harm, Cause: old.Cause})
	}
	return false
}
