package importer

import (
	"context"
	"maps"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// holdOverflowing holds a kind of harm for everyone in the run, if not all of it could pass. Which fifty of a
// thousand went through would be chance. Afterwards, those who are still deferred have only harm that can pass.
func (r *running) holdOverflowing(ctx context.Context) error {
	passed, err := r.importer.Store.Passed(ctx, hrimport.BrakeWindow)
	if err != nil {
		return err
	}
	r.committer.brake.Note(passed)
	policy := &r.committer.policy
	policy.overflowing = map[hrimport.Kind]bool{}

	// Someone whose access is held stays, and so can turn out to be harmed in other ways. Hence the rounds.
	for {
		overflowing := r.committer.brake.Overflowing(r.deferredHarms())
		if len(overflowing) == 0 {
			return nil
		}
		maps.Copy(policy.overflowing, overflowing)
		if err := r.commitDeferred(ctx); err != nil {
			return err
		}
	}
}

func (r *running) deferredHarms() []hrimport.Passage {
	var harms []hrimport.Passage
	for _, result := range r.deferred {
		harms = append(harms, result.newHarms...)
	}
	return harms
}

// passDeferred commits those who are still deferred. It returns the ones that only a listing speaks for, and
// that must be fetched singly first.
func (r *running) passDeferred(ctx context.Context) ([]intermediate.ID, error) {
	r.committer.policy.defers = false
	if err := r.commitDeferred(ctx); err != nil {
		return nil, err
	}
	unconfirmed := make([]intermediate.ID, len(r.deferred))
	for i, result := range r.deferred {
		unconfirmed[i] = result.ID
	}
	r.deferred = nil
	return unconfirmed, nil
}

func (r *running) commitDeferred(ctx context.Context) error {
	updates := make([]update, len(r.deferred))
	for i, result := range r.deferred {
		updates[i] = result.update
	}
	r.deferred = nil
	for batch := range slices.Chunk(updates, commitBatch) {
		if err := r.commit(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}
