package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// The states that a step moves units to.
const (
	Enrolled = store.Enrolled
	Retired  = store.Retired
	Undone   = store.Undone
)

var stepNames = map[CutoverState]string{Enrolled: "cutover apply", Retired: "cutover retire", Undone: "cutover undo"}

// StepRequest asks for a step of the cutover. Without prefixes it is for all that cerebrum.write permits, and an
// undo also for all that is enrolled.
type StepRequest struct {
	Intent
	cerebrum.Step
	// Anyway enrols units in spite of the dangers that are known. It needs a reason.
	Anyway bool
	// OwnImportStopped is the operator's word that Cerebrum's own DFØ import is.
	OwnImportStopped bool
	// PerSecond limits how many people are written each second, unless it is 0.
	PerSecond float64
	Progress  func(done, total int)
}

// StepResult is how a step ended.
type StepResult struct {
	Prefixes []string `json:"prefixes"`
	People   int      `json:"people"`
	// Tally is all that was written meanwhile, also by a daemon.
	Tally hrimport.Tally `json:"tally"`
	// Cases are those of the people concerned that keep all or a part from being written.
	Cases     []OpenCase          `json:"cases"`
	Leftovers []cerebrum.Leftover `json:"leftovers"`
}

// ApplyStep moves units to a state, and returns once everyone whom that concerns is written or has a case.
func (s *Service) ApplyStep(ctx context.Context, actor Actor, request StepRequest) (*StepResult, error) {
	var err error
	if request.Step, err = s.completeStep(ctx, actor, request.Step); err != nil {
		return nil, err
	}
	if err := s.permitStep(ctx, request.Step); err != nil {
		return nil, err
	}
	run := cerebrum.StepRun{Step: request.Step, PerSecond: request.PerSecond, Progress: request.Progress}
	c := change{Intent: request.Intent, action: stepNames[run.To], detail: describeUnits(run.Prefixes)}
	if run.To != Undone {
		passage, err := s.passDangers(ctx, request)
		if err != nil {
			return nil, err
		}
		run.Takeover = passage.takeover
		c.detail += passage.remarks
	}
	if run.Operation, err = s.begin(ctx, actor, c); err != nil {
		return nil, err
	}
	return s.takeStep(ctx, actor, run)
}

func (s *Service) takeStep(ctx context.Context, actor Actor, run cerebrum.StepRun) (*StepResult, error) {
	before, err := s.Store.WriteTally(ctx)
	if err != nil {
		return nil, err
	}
	applied, err := s.Writer.ApplyStep(ctx, run)
	if err != nil {
		return nil, err
	}
	if run.To != Undone {
		refetch := importer.Run{Cause: run.Operation.Action + " by " + actor.Name(), Operation: &run.Operation}
		if err := s.drain(ctx, refetch); err != nil {
			return nil, fmt.Errorf("the units are %s, but not everyone is written: %w", run.To, err)
		}
		if _, err := s.Writer.RefreshUnmaintained(ctx); err != nil {
			return nil, err
		}
	}
	after, err := s.Store.WriteTally(ctx)
	if err != nil {
		return nil, err
	}
	result := &StepResult{
		Prefixes:  run.Prefixes,
		People:    len(applied.People),
		Tally:     after.Since(before),
		Leftovers: applied.Leftovers,
	}
	result.Cases, err = s.casesInCerebrum(ctx, applied.People)
	return result, err
}

func (s *Service) casesInCerebrum(ctx context.Context, people []intermediate.ID) ([]OpenCase, error) {
	if len(people) == 0 {
		return nil, nil
	}
	cases, err := s.cases(ctx, CaseFilter{Who: Who{IDs: people}})
	return slices.DeleteFunc(cases, func(open OpenCase) bool { return !plan.IsCause(open.Cause) }), err
}

func describeUnits(prefixes []string) string {
	names := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		names[i] = unitName(prefix)
	}
	return strings.Join(names, ", ")
}

// completeStep gives a step its default units.
func (s *Service) completeStep(ctx context.Context, actor Actor, step cerebrum.Step) (cerebrum.Step, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return step, err
	}
	if err := s.requireCerebrum(); err != nil {
		return step, err
	}
	if step.To == Undone {
		return s.completeUndo(ctx, step)
	}
	if len(step.Prefixes) == 0 {
		step.Prefixes = slices.Clone(s.Cerebrum.Write)
	}
	return step, nil
}

func (s *Service) completeUndo(ctx context.Context, step cerebrum.Step) (cerebrum.Step, error) {
	progress, err := cerebrum.ReadProgress(ctx, s.Store)
	if err != nil {
		return step, err
	}
	if len(step.Prefixes) == 0 {
		step.Prefixes = slices.Clone(s.Cerebrum.Write)
		for _, unit := range progress.Units {
			step.Prefixes = append(step.Prefixes, unit.Prefix)
		}
		slices.Sort(step.Prefixes)
		step.Prefixes = slices.Compact(step.Prefixes)
	}
	// Cerebrum's own import cannot be started for some units only.
	if progress.FromOwnImport || step.IsForEveryone() {
		step.Prefixes = cerebrum.All
	}
	return step, nil
}

// permitStep refuses a step that the configuration does not permit, and an undo of nothing.
func (s *Service) permitStep(ctx context.Context, step cerebrum.Step) error {
	permit := s.Cerebrum.Write
	if permit.IsNone() {
		return conflict("cerebrum.write is none, which stops every write; let it permit the units for this command. " +
			"A daemon goes on with the setting that it started with")
	}
	if step.To == Undone {
		isTouched, err := s.Store.HasCutOver(ctx, step.Prefixes)
		if err != nil || isTouched {
			return err
		}
		return conflict("nothing in %s has been enrolled; see what has", describeUnits(step.Prefixes)).
			Then(hrimport.ListUnits.Action())
	}
	for _, prefix := range step.Prefixes {
		if !permit.Covers(prefix) {
			return conflict("cerebrum.write is %s, which does not permit %s", permit, prefix)
		}
	}
	return nil
}

// StepNotices returns what an operator should know before a step.
func (s *Service) StepNotices(ctx context.Context, actor Actor, step cerebrum.Step) ([]Notice, error) {
	completed, err := s.completeStep(ctx, actor, step)
	if err != nil {
		return nil, err
	}
	notices, err := s.DaemonNotices(ctx, actor)
	if len(step.Prefixes) > 0 && completed.IsForEveryone() && !step.IsForEveryone() {
		notices = append(notices, Notice{Text: "Cerebrum's own import runs for everyone or for nobody, " +
			"so this gives the whole institution back."})
	}
	return notices, err
}
