package importer

import (
	"context"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
)

// lossPolicy says what a commit does with losses. Except in releaseLosses, one that is held stays held.
type lossPolicy int

const (
	// countLosses lets losses pass until the limit is reached, and holds the rest.
	countLosses lossPolicy = iota
	// deferLosses leaves people with a new loss alone, so that the run can count them first.
	deferLosses
	holdLosses
	// releaseLosses lets the losses that are held pass, without counting them.
	releaseLosses
)

func (c *committer) applyBrake(ctx context.Context, batch *store.Batch, people []person) error {
	var counted []*person
	for i := range people {
		p := &people[i]
		switch {
		case !p.Loss.Any():
		case p.stored.IsHeld && c.losses == releaseLosses:
		case p.stored.IsHeld, c.losses == holdLosses:
			p.hold()
		case c.losses == deferLosses:
			p.Outcome = deferred
		default:
			counted = append(counted, p)
		}
	}
	if len(counted) == 0 {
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
	for _, p := range counted {
		if c.brake.Admit(p.ID) {
			batch.SavePassed(p.ID)
		} else {
			p.hold()
		}
	}
	return nil
}

func (p *person) hold() {
	p.input.HoldLoss = true
	p.decide()
}
