// Package explain answers "why is this employee as they are?" from what the store holds.
package explain

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const history = 5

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
	Holds     []store.Hold         `json:"holds"`
	Cases     []store.OpenCase     `json:"cases"`
	WakeUps   []store.WakeUp       `json:"wakeups"`
	Messages  []store.Entry        `json:"messages"`
	Versions  []store.Version      `json:"versions"`

	periods  []dfo.Period
	remapped []intermediate.Change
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

// Employee explains an employee number, whether or not it has a record. National ids are not masked.
func Employee(ctx context.Context, s *store.Store, id intermediate.ID, day calendar.Date) (*Explanation, error) {
	e := &Explanation{ID: id, Date: day}
	if err := e.load(ctx, s); err != nil {
		return nil, err
	}
	if stored := e.Record; stored != nil {
		replica, err := s.Replica(ctx)
		if err != nil {
			return nil, err
		}
		rules := hrimport.Rules{Profile: s.Profile(), Units: replica.Index, Today: stored.Date}
		decision := rules.Decide(hrimport.Input{ID: id, Stored: stored, Source: e.Source, HoldLoss: len(e.Holds) > 0})
		e.periods, e.remapped = decision.Periods, decision.Changes
		e.Record = stored.On(day)
		e.Active = e.Record.Active
	}
	for _, period := range e.periods {
		e.Positions = append(e.Positions, describe(period))
	}
	e.judge()
	return e, nil
}

// Mask hides national ids and passport numbers.
func (e *Explanation) Mask() {
	if e.Record != nil {
		e.Record, e.Source = e.Record.Masked(), e.Source.Masked()
	}
}

func (e *Explanation) load(ctx context.Context, s *store.Store) error {
	ids := []intermediate.ID{e.ID}
	people, err := s.Writes(ctx, ids)
	if err != nil {
		return err
	}
	if e.Source, e.FetchedAt, err = s.Source(ctx, e.ID); err != nil {
		return err
	}
	var positions []intermediate.ID
	if err := people[0].Err; err != nil && !errors.Is(err, store.ErrNoRecord) {
		return fmt.Errorf("stored employee %s: %w", e.ID, err)
	}
	if people[0].Record != nil && e.Source != nil {
		e.Record, e.Cerebrum = people[0].Record, people[0].Enrolment
		positions, _ = e.Source.References()
	}
	var group errgroup.Group
	group.SetLimit(2)
	group.Go(into(&e.Cases, func() ([]store.OpenCase, error) { return s.Cases(ctx, e.ID) }))
	group.Go(into(&e.Pending, func() ([]store.PendingFetch, error) { return s.Pending(ctx, e.ID, positions) }))
	group.Go(into(&e.Holds, func() ([]store.Hold, error) { return s.Holds(ctx, e.ID) }))
	group.Go(into(&e.WakeUps, func() ([]store.WakeUp, error) { return s.WakeUps(ctx, ids, time.Time{}, history) }))
	group.Go(into(&e.Versions, func() ([]store.Version, error) { return s.Versions(ctx, e.ID, history) }))
	group.Go(into(&e.Messages, func() ([]store.Entry, error) {
		return s.Journal(ctx, store.JournalFilter{IDs: append(positions, e.ID), Limit: history})
	}))
	return group.Wait()
}

func into[T any](target *T, load func() (T, error)) func() error {
	return func() (err error) {
		*target, err = load()
		return err
	}
}

func describe(period dfo.Period) Position {
	p := Position{
		Position: period.Position, Kind: "secondary", Start: period.Start, End: period.End, Code: intermediate.Scrub(period.Code),
		OrgUnit: period.OrgUnit, Stedkode: period.Stedkode, Rule: "no rule matches", Gives: "nothing",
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
