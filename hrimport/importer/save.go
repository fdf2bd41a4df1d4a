package importer

import (
	"bytes"
	"context"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

func (c *committer) save(ctx context.Context, batch *store.Batch, people []person) error {
	var changed []intermediate.ID
	for i := range people {
		p := &people[i]
		if p.Outcome == deferred || p.Outcome == Failed {
			continue
		}
		// Also when nothing has changed, or an older fetch could still overwrite this one.
		if p.update.isFetched() {
			batch.FinishFetch(p.update.fetch(), !p.isNewVersion())
		}
		if p.Record == nil {
			continue
		}
		if err := p.saveRecord(batch); err != nil {
			return err
		}
		p.saveFollowUps(batch)
		haveHoldsChanged := p.saveHolds(batch)
		if p.isNewVersion() || haveHoldsChanged {
			changed = append(changed, p.ID)
		}
	}

	if c.operation == nil || len(changed) == 0 {
		return nil
	}
	return batch.Audit(ctx, *c.operation, changed)
}

func (p *person) saveRecord(batch *store.Batch) error {
	snapshot, source, err := p.sourceToSave()
	if err != nil {
		return err
	}
	isSameSource := bytes.Equal(source, p.stored.Source)
	if isSameSource && !p.isNewVersion() {
		return nil
	}

	positions, orgUnits := snapshot.References()
	for _, a := range p.Record.Affiliations {
		positions = append(positions, a.Position)
		orgUnits = append(orgUnits, a.OrgUnit)
	}
	return batch.SaveRecord(store.NewRecord{
		Record:         p.Record,
		Source:         source,
		Positions:      positions,
		OrgUnits:       orgUnits,
		IsNewVersion:   p.isNewVersion(),
		Cause:          p.Cause,
		IsChangedInDFO: p.isNewVersion() && p.Outcome != Created && !isSameSource,
	})
}

// sourceToSave returns DFØ's answer in both its forms. A record that was only advanced keeps the stored one.
func (p *person) sourceToSave() (*dfo.Snapshot, []byte, error) {
	if p.Source == nil {
		snapshot, err := dfo.DecodeSnapshot(p.stored.Source)
		return snapshot, p.stored.Source, err
	}
	source, err := p.Source.Encode()
	return p.Source, source, err
}

// saveFollowUps plans the next wake-up, and opens or closes cases.
func (p *person) saveFollowUps(batch *store.Batch) {
	if next := p.Record.NextChange; !next.IsZero() {
		batch.PlanDueTime(wakeUp(dfo.Subject{Kind: dfo.Employees, ID: p.ID}, next.Midnight()))
	}
	mayHaveCases := p.input.Stored != nil && len(p.input.Stored.Problems) > 0
	if len(p.Cases) > 0 || mayHaveCases || p.isRewound {
		batch.SetCases(p.ID, p.Cases)
	}
}
