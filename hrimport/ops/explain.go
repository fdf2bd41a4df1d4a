package ops

import (
	"cmp"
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
	// Day is today if it is zero. A past day is answered from the version of that day.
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
	// HasMoreVersions means that the history goes further back.
	HasMoreVersions bool `json:"more_versions"`
	// VersionAt is when the version was stored that a past day is answered from.
	VersionAt time.Time `json:"version_at,omitzero"`

	// InCerebrum is nil if Cerebrum has no such person, is not configured, or has a CerebrumError.
	InCerebrum    *CerebrumPerson `json:"in_cerebrum"`
	CerebrumError string          `json:"cerebrum_error,omitzero"`
	Overrides     []Override      `json:"overrides"`

	// FromDFO is the record as DFØ's answer alone would make it: with nothing held, and nothing kept.
	FromDFO *intermediate.Record `json:"-"`

	storedSource []byte
	periods      []dfo.Period
	// remapped is what today's profile and units would change.
	remapped []intermediate.Change
	erasures []AuditEntry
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
	today, err := s.today(ctx)
	if err != nil {
		return nil, err
	}
	e := &Explanation{ID: request.ID, Date: cmp.Or(request.Day, today)}
	switch {
	case e.Date < today:
		err = s.explainThePast(ctx, e, mask)
	default:
		err = s.explainThePresent(ctx, e, mask, e.Date == today)
	}
	if err != nil {
		return nil, err
	}
	e.conclude()
	e.Record = mask.record(e.Record)
	e.FromDFO = mask.record(e.FromDFO)
	e.Source = mask.source(e.Source)
	return e, nil
}

// explainThePresent is also for a day to come. Cerebrum's side is then shown, but not judged.
func (s *Service) explainThePresent(ctx context.Context, e *Explanation, mask mask, isToday bool) error {
	if err := s.loadRecord(ctx, e); err != nil {
		return err
	}
	if err := s.loadSurroundings(ctx, e, mask); err != nil {
		return err
	}
	if err := s.retrace(ctx, e); err != nil {
		return err
	}
	if len(e.remapped) > 0 && s.requireFreshProfile(ctx) != nil {
		e.remapped = nil // It may be our own profile that is the old one.
	}
	e.judge()
	if isToday {
		e.judgeCerebrumsSide()
	}
	return nil
}

// explainThePast leaves out holds, cases and Cerebrum, of which we know only how they are now.
func (s *Service) explainThePast(ctx context.Context, e *Explanation, mask mask) error {
	filter := store.VersionFilter{ID: e.ID, Before: e.Date.Add(1).Midnight(), Limit: recent}
	if err := s.loadVersions(ctx, e, filter, mask); err != nil {
		return err
	}
	if len(e.Versions) == 0 {
		why, err := s.whyNoVersion(ctx, e.ID)
		e.find("no-version", hrimport.Nobody, "There is no version from %s: %s.", e.Date, why)
		return err
	}

	version := e.Versions[0]
	e.VersionAt = version.At
	e.FetchedAt = version.At
	snapshot, err := dfo.DecodeSnapshot(version.source)
	if version.record == nil || err != nil {
		e.find("no-version", hrimport.Nobody, "The version from %s cannot be read.", e.Date)
		return nil //nolint:nilerr // That is the answer.
	}
	e.Record = version.record
	e.Source = snapshot
	e.storedSource = version.source
	if err := s.retrace(ctx, e); err != nil {
		return err
	}
	e.judgeRecord()
	e.find("past-version", hrimport.Nobody, "That is by the version stored at %s.", calendar.Clock(version.At))
	for i := range e.Findings {
		e.Findings[i].Whose = hrimport.Nobody // Nobody can change the past.
	}
	return nil
}

func (s *Service) loadVersions(ctx context.Context, e *Explanation, filter store.VersionFilter, mask mask) error {
	versions, err := s.versions(ctx, filter, mask)
	e.Versions = versions.Rows
	e.HasMoreVersions = versions.HasMore
	return err
}

func (s *Service) loadCerebrum(ctx context.Context, e *Explanation, mask mask) {
	if s.Writer == nil {
		return
	}
	person, err := s.cerebrumPerson(ctx, e.ID, e.Record, mask)
	if err != nil {
		e.CerebrumError = err.Error()
	}
	if person != nil {
		e.InCerebrum = person
		e.Overrides = person.overrides()
	}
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
		e.erasures, err = s.Store.AuditLog(ctx, AuditFilter{Who: Who{IDs: []intermediate.ID{e.ID}}, Action: forgetAction, Limit: 1})
		return err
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
	group.SetLimit(3)
	group.Go(func() error {
		s.loadCerebrum(ctx, e, mask)
		return nil
	})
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
	group.Go(func() error { return s.loadVersions(ctx, e, store.VersionFilter{ID: e.ID, Limit: recent}, mask) })
	group.Go(func() error {
		entries, err := s.Store.Journal(ctx, JournalFilter{IDs: append(positions, e.ID), Limit: recent})
		e.Messages = mask.messages(entries)
		return err
	})
	return group.Wait()
}

// retrace decides the record again, to see the rule behind each affiliation. Then it moves it to the day asked about.
func (s *Service) retrace(ctx context.Context, e *Explanation) error {
	if e.Record == nil {
		return nil
	}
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
	bare, err := rules.Decide(hrimport.Input{ID: e.ID, Fetched: e.Source})
	if err != nil {
		return err
	}
	e.FromDFO = bare.Record
	e.periods = decision.Periods
	e.remapped = decision.Changes
	for _, period := range e.periods {
		e.Positions = append(e.Positions, describePeriod(period))
	}
	e.Record = e.Record.On(e.Date)
	e.Active = e.Record.Active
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
