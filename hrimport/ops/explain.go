package ops

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// recent is how many messages, wake-ups and versions an explanation has.
const recent = 5

// ExplainRequest asks about an employee number, whether or not it has a record.
type ExplainRequest struct {
	ID intermediate.ID
	// Day is today if it is zero.
	Day     calendar.Date
	ShowIDs bool
}

// Explanation is all that we know of one employee number on one day.
type Explanation struct {
	ID     intermediate.ID `json:"id"`
	Date   calendar.Date   `json:"date"`
	Active bool            `json:"active"`
	// Verdict is the first of the findings, and Whose the first of them that somebody must act on.
	Verdict  string    `json:"verdict"`
	Whose    string    `json:"whose_move"`
	Findings []Finding `json:"findings"`

	Record    *intermediate.Record `json:"record"`
	Positions []Position           `json:"positions"`
	Source    *dfo.Snapshot        `json:"source"`
	FetchedAt time.Time            `json:"fetched_at,omitzero"`
	Cerebrum  store.Enrolment      `json:"cerebrum"`
	Pending   []store.PendingFetch `json:"pending"`
	Holds     []Hold               `json:"holds"`
	Cases     []OpenCase           `json:"cases"`
	WakeUps   []WakeUp             `json:"wakeups"`
	Messages  []Message            `json:"messages"`
	Versions  []Version            `json:"versions"`

	storedSource []byte
	periods      []dfo.Period
	// remapped is what today's profile and units would change.
	remapped []intermediate.Change
	// damage is why the stored record cannot be read.
	damage error
}

// Position is one period in DFØ, and the rule that it fell under.
type Position struct {
	Position intermediate.ID       `json:"position"`
	Kind     string                `json:"kind"`
	Start    calendar.Date         `json:"start"`
	End      calendar.Date         `json:"end"`
	Code     string                `json:"code"`
	OrgUnit  intermediate.ID       `json:"org_unit"`
	Stedkode intermediate.Stedkode `json:"stedkode"`
	Rule     string                `json:"rule"`
	Gives    string                `json:"gives"`
}

// Explain says why an employee is as they are, and whose move it is.
func (s *Service) Explain(ctx context.Context, actor Actor, request ExplainRequest) (*Explanation, error) {
	if err := s.requireFor(ctx, actor, Viewer, request.ID); err != nil {
		return nil, err
	}
	mask, err := maskFor(actor, request.ShowIDs)
	if err != nil {
		return nil, err
	}
	e := &Explanation{ID: request.ID}
	if e.Date, err = s.dayOrToday(ctx, request.Day); err != nil {
		return nil, err
	}
	if err := s.loadRecord(ctx, e); err != nil {
		return nil, err
	}
	if err := s.loadSurroundings(ctx, e, mask); err != nil {
		return nil, err
	}
	if e.Record != nil {
		if err := s.retrace(ctx, e); err != nil {
			return nil, err
		}
		e.Record = e.Record.On(e.Date)
		e.Active = e.Record.Active
	}
	e.judge()
	e.Record = mask.record(e.Record)
	e.Source = mask.source(e.Source)
	return e, nil
}

func (s *Service) loadRecord(ctx context.Context, e *Explanation) error {
	writes, err := s.Store.Writes(ctx, []intermediate.ID{e.ID})
	if err != nil {
		return err
	}
	source, err := s.Store.Source(ctx, e.ID)
	if err != nil {
		return err
	}
	e.FetchedAt = source.FetchedAt
	write := writes[0]
	if errors.Is(write.Err, store.ErrNoRecord) {
		return nil
	}
	snapshot, sourceErr := dfo.DecodeSnapshot(write.Source)
	e.damage = errors.Join(write.Err, sourceErr)
	if e.damage == nil {
		e.Record = write.Record
		e.Source = snapshot
		e.storedSource = write.Source
		e.Cerebrum = write.Enrolment
	}
	return nil
}

// loadSurroundings reads all that bears on the person besides the record.
func (s *Service) loadSurroundings(ctx context.Context, e *Explanation, mask mask) error {
	self := []intermediate.ID{e.ID}
	subjects := []dfo.Subject{{Kind: dfo.Employees, ID: e.ID}}
	var positions []intermediate.ID
	if e.Source != nil {
		positions, _ = e.Source.References()
	}
	for _, position := range positions {
		subjects = append(subjects, dfo.Subject{Kind: dfo.Positions, ID: position})
	}

	var group errgroup.Group
	group.SetLimit(2)
	group.Go(func() (err error) {
		e.Cases, err = s.casesOf(ctx, e.ID)
		return err
	})
	group.Go(func() (err error) {
		e.Pending, err = s.Store.Pending(ctx, store.WorkFilter{Subjects: subjects})
		return err
	})
	group.Go(func() (err error) {
		e.Holds, err = s.Store.Holds(ctx, HoldFilter{Who: Who{IDs: self}})
		return err
	})
	group.Go(func() (err error) {
		e.WakeUps, err = s.Store.WakeUps(ctx, WakeUpFilter{IDs: self, Limit: recent})
		return err
	})
	group.Go(func() (err error) {
		e.Versions, err = s.versions(ctx, e.ID, recent, mask)
		return err
	})
	group.Go(func() error {
		entries, err := s.Store.Journal(ctx, JournalFilter{IDs: append(positions, e.ID), Limit: recent})
		e.Messages = mask.messages(entries)
		return err
	})
	return group.Wait()
}

// retrace decides the record again, to see the rule behind each affiliation.
func (s *Service) retrace(ctx context.Context, e *Explanation) error {
	units, err := s.Importer.Units(ctx)
	if err != nil {
		return err
	}
	rules := hrimport.Rules{Profile: s.Importer.Profile, Units: units.Index, Today: e.Record.Date}
	isHeld := func(harm hrimport.Harm) bool {
		return slices.ContainsFunc(e.Holds, func(hold Hold) bool { return hold.Kind == harm.Kind })
	}
	input := hrimport.Input{ID: e.ID, Stored: e.Record, StoredSource: e.storedSource, Remap: true, IsHeld: isHeld}
	decision, err := rules.Decide(input)
	if err != nil {
		return err
	}
	e.periods = decision.Periods
	e.remapped = decision.Changes
	for _, period := range e.periods {
		e.Positions = append(e.Positions, describePeriod(period))
	}
	return nil
}

func describePeriod(period dfo.Period) Position {
	p := Position{
		Position: period.Position,
		Kind:     "secondary",
		Start:    period.Start,
		End:      period.End,
		Code:     intermediate.Scrub(period.Code),
		OrgUnit:  period.OrgUnit,
		Stedkode: period.Stedkode,
		Rule:     "no rule matches",
		Gives:    "nothing",
	}
	if period.Main || period.ComingMain {
		p.Kind = "main"
	}
	if period.Coming {
		p.Kind = "coming " + p.Kind
	}
	if rule := period.DecidedBy; rule.Table != "" {
		p.Rule = rule.Table + " " + rule.Key
	}
	if period.Type != "" {
		p.Gives = period.Affiliation.String()
	}
	return p
}
