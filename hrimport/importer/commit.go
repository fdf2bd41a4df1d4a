package importer

import (
	"cmp"
	"context"
	"slices"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

const commitBatch = 500

// update is new data for one person.
type update struct {
	id intermediate.ID
	// ticket has the number 0, and source is nil, if nothing was fetched.
	ticket store.Ticket
	source *dfo.Snapshot
	// remap maps the stored source again. With neither that nor a source, the record is advanced to the ticket's day.
	remap bool
	cause string
}

func (u update) fetch() store.Fetch { return store.Fetch{ID: u.id, Ticket: u.ticket} }

func (u update) isFetched() bool { return u.ticket.Number != 0 }

// committer decides, brakes and saves people. Every record is made by one.
type committer struct {
	importer *Importer
	brake    *hrimport.Brake
	losses   lossPolicy
	dryRun   bool
	// units stand in for the stored ones in a dry run, which may not refresh those.
	units *Units
	// operation is audited with each batch that changes someone. The daemon has none.
	operation *store.Operation
}

func (im *Importer) newCommitter() *committer {
	return &committer{importer: im, brake: hrimport.NewBrake(im.BrakeLimit)}
}

// commit returns a result for each person. Their record, version, cases, hold, wake-up and finished work are
// saved together. Someone whom the database refuses fails alone.
func (c *committer) commit(ctx context.Context, updates []update) ([]Result, error) {
	if len(updates) == 0 {
		return nil, nil
	}
	var all []Result
	commitSome := func(some []update) error {
		results, err := c.commitTogether(ctx, some)
		if err == nil {
			all = append(all, results...)
		}
		return err
	}
	reject := func(u update, refusal error) error {
		all = append(all, failedResult(u, refusal))
		return nil
	}
	err := postgres.Isolate(newestOfEach(updates), commitSome, reject)
	return all, err
}

func failedResult(u update, err error) Result {
	return Result{ID: u.id, Cause: u.cause, Outcome: Failed, Err: err, update: u}
}

// newestOfEach returns one update for each id, in order of id.
func newestOfEach(updates []update) []update {
	updates = slices.Clone(updates)
	slices.SortFunc(updates, func(a, b update) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(b.ticket.Number, a.ticket.Number))
	})
	return slices.CompactFunc(updates, func(a, b update) bool { return a.id == b.id })
}

func (c *committer) commitTogether(ctx context.Context, updates []update) ([]Result, error) {
	fetches := make([]store.Fetch, len(updates))
	for i, u := range updates {
		fetches[i] = u.fetch()
	}
	updatePeople := c.importer.Store.UpdatePeople
	if c.dryRun {
		updatePeople = c.importer.Store.PreviewPeople
	}

	var people []person
	err := updatePeople(ctx, fetches, func(batch *store.Batch) (err error) {
		if people, err = c.decide(ctx, batch, updates); err != nil {
			return err
		}
		if err := c.applyBrake(ctx, batch, people); err != nil {
			return err
		}
		if c.dryRun {
			return nil
		}
		return c.save(ctx, batch, people)
	})

	results := make([]Result, len(people))
	for i := range people {
		results[i] = people[i].Result
	}
	return results, err
}

// person is one update on its way through a batch.
type person struct {
	Result
	stored store.Stored
	rules  hrimport.Rules
	input  hrimport.Input
	// isDamaged means that the stored record could not be read, and must be replaced.
	isDamaged bool
}

func (c *committer) decide(ctx context.Context, batch *store.Batch, updates []update) ([]person, error) {
	units := c.units
	if units == nil {
		var err error
		if units, err = c.importer.readUnits(ctx, batch.Replica); err != nil {
			return nil, err
		}
	}

	people := make([]person, len(updates))
	for i, u := range updates {
		p := &people[i]
		p.Result = Result{ID: u.id, Cause: u.cause, update: u}
		p.stored = batch.People[i]
		if u.isFetched() && u.ticket.Number < p.stored.Ticket {
			p.Outcome = Superseded
			continue
		}
		if err := p.readInput(ctx, batch); err != nil {
			p.Result = failedResult(u, err)
			continue
		}
		p.rules = hrimport.Rules{Profile: c.importer.Profile, Units: units.Index, Today: u.ticket.Today()}
		// A remap that began before midnight must not take a record back to yesterday.
		if !u.isFetched() && p.input.Stored != nil {
			p.rules.Today = max(p.rules.Today, p.input.Stored.Date)
		}
		p.decide()
	}
	return people, nil
}

func (p *person) readInput(ctx context.Context, batch *store.Batch) (err error) {
	p.input = hrimport.Input{ID: p.ID, Source: p.update.source}
	if p.stored.Record == nil {
		return nil
	}
	p.input.Stored, err = intermediate.Decode(p.stored.Record)
	if err != nil && p.update.isFetched() {
		p.isDamaged = true
		p.input.Stored, err = lastReadableVersion(ctx, batch, p.ID)
	}
	if err == nil && p.update.remap {
		p.input.Source, err = dfo.DecodeSnapshot(p.stored.Source)
	}
	return err
}

// lastReadableVersion returns an empty record if there is none.
func lastReadableVersion(ctx context.Context, batch *store.Batch, id intermediate.ID) (*intermediate.Record, error) {
	versions, err := batch.Versions(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if record, err := intermediate.Decode(version.Record); err == nil {
			return record, nil
		}
	}
	return &intermediate.Record{}, nil
}

func (p *person) decide() {
	p.Decision = p.rules.Decide(p.input)
	switch {
	case p.input.HoldLoss:
		p.Outcome = Held
	case p.Record == nil:
		p.Outcome = Unknown
	case p.input.Stored == nil:
		p.Outcome = Created
	case p.isNewVersion():
		p.Outcome = Changed
	default:
		p.Outcome = Unchanged
	}
}

func (p *person) isNewVersion() bool { return len(p.Changes) > 0 || p.isDamaged }
