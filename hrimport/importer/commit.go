package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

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
	// rewindTo makes a remap start from the version that the record had at that time.
	rewindTo time.Time
	// isListed means that the source is from a listing.
	isListed bool
	cause    string
}

func (u update) fetch() store.Fetch { return store.Fetch{ID: u.id, Ticket: u.ticket} }

func (u update) isFetched() bool { return u.ticket.Number != 0 }

// committer decides, brakes and saves people. Every record is made by one.
type committer struct {
	importer *Importer
	brake    *hrimport.Brake
	policy   brakePolicy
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
	// isRewound means that the decision starts from an earlier version, so the stored record must be replaced.
	isRewound bool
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
		p.rules = hrimport.Rules{Profile: c.importer.Profile, Units: units.Index, Today: u.ticket.Today()}
		if err := c.decideOne(ctx, batch, p); err != nil {
			return nil, err
		}
	}
	return people, nil
}

var errVoidTicket = errors.New("the database went back to an older copy during the fetch; fetch again")

// decideOne returns only an error of the database. Trouble with this one person becomes their outcome.
func (c *committer) decideOne(ctx context.Context, batch *store.Batch, p *person) (err error) {
	u := p.update
	switch {
	case u.ticket.Number > batch.LastTicket:
		p.fail(errVoidTicket)
		return nil
	case u.isFetched() && u.ticket.Number < p.stored.Ticket:
		p.Outcome = Superseded
		return nil
	}

	p.input = hrimport.Input{ID: p.ID, StoredSource: p.stored.Source, Fetched: u.source, Remap: u.remap}
	if err := p.readStored(ctx, batch); err != nil || p.Outcome == Failed {
		return err
	}
	// A remap that began before midnight must not take a record back to yesterday.
	if !u.isFetched() && p.input.Stored != nil && p.input.Stored.Date == p.rules.Today.Add(1) {
		p.rules.Today = p.input.Stored.Date
	}
	c.decideUncounted(p)
	if p.IsNumberReused {
		if p.input.Answers, err = batch.Answers(ctx, []intermediate.ID{p.ID}); err != nil {
			return err
		}
		c.decideUncounted(p)
	}
	return nil
}

func (p *person) fail(err error) { p.Result = failedResult(p.update, err) }

// readStored falls back on an earlier version if the record is damaged, and DFØ has just been asked.
func (p *person) readStored(ctx context.Context, batch *store.Batch) error {
	if p.stored.Record == nil {
		return nil
	}
	stored, damage := intermediate.Decode(p.stored.Record)
	switch {
	case damage == nil && p.update.rewindTo.IsZero():
		p.input.Stored = stored
		return nil
	case damage != nil && !p.update.isFetched():
		p.fail(damage)
		return nil
	}

	versions, err := batch.Versions(ctx, store.VersionFilter{ID: p.ID})
	p.input.Stored = lastReadable(versions, p.update.rewindTo)
	p.isRewound = true
	return err
}

// lastReadable returns the newest version from before a time, unless that is zero. If none is so old, it returns
// the oldest, and if none can be read, an empty record.
func lastReadable(newestFirst []store.Version, before time.Time) *intermediate.Record {
	last := &intermediate.Record{}
	for _, version := range newestFirst {
		record, err := intermediate.Decode(version.Record)
		if err != nil {
			continue
		}
		last = record
		if before.IsZero() || version.At.Before(before) {
			break
		}
	}
	return last
}

func (p *person) decide(isHeld func(hrimport.Harm) bool) {
	p.input.IsHeld = isHeld
	var err error
	if p.Decision, err = p.rules.Decide(p.input); err != nil {
		p.fail(err)
		return
	}
	if p.Record == nil {
		p.Outcome = Unknown
		return
	}
	p.Movement = hrimport.MovementOf(p.input.Stored, p.Record)
	p.lacksExtra = p.update.remap && p.Source.LacksExtra(p.rules.Profile)
	switch {
	case slices.ContainsFunc(p.Harms, func(harm hrimport.Harm) bool { return harm.IsHeld }):
		p.Outcome = Held
	case p.input.Stored == nil:
		p.Outcome = Created
	case p.isNewVersion():
		p.Outcome = Changed
	default:
		p.Outcome = Unchanged
	}
}

func (p *person) isNewVersion() bool { return len(p.Changes) > 0 || p.isRewound }
