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

// CutoverUnits returns how far each unit has come.
func (s *Service) CutoverUnits(ctx context.Context, actor Actor) ([]CutoverUnit, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	return s.Store.CutoverUnits(ctx)
}

// StepRequest asks for a step of the cutover. Without prefixes it is for all that cerebrum.write permits, and an
// undo also for all that is enrolled.
type StepRequest struct {
	Intent
	cerebrum.Step
	// PerSecond limits how many people are written each second, unless it is 0.
	PerSecond float64
	Progress  func(done, total int)
}

// StepResult is how a step ended.
type StepResult struct {
	People int `json:"people"`
	// Cases are those of the people concerned that keep all or a part from being written.
	Cases     []OpenCase          `json:"cases"`
	Leftovers []cerebrum.Leftover `json:"leftovers"`
}

// ApplyStep moves units to a state, and returns once everyone whom that concerns is written or has a case.
func (s *Service) ApplyStep(ctx context.Context, actor Actor, request StepRequest) (*StepResult, error) {
	step, err := s.completeStep(ctx, actor, request.Step)
	if err != nil {
		return nil, err
	}
	if err := s.allowStep(ctx, step); err != nil {
		return nil, err
	}
	if step.To != Undone {
		if _, err := s.Writer.Check(ctx, s.Importer.Profile.Roles()); err != nil {
			return nil, fmt.Errorf("cannot write to Cerebrum: %w", err)
		}
	}

	run := cerebrum.StepRun{Step: step, PerSecond: request.PerSecond, Progress: request.Progress}
	c := change{Intent: request.Intent, action: stepNames[step.To], detail: describeUnits(step.Prefixes)}
	if run.Operation, err = s.begin(ctx, actor, c); err != nil {
		return nil, err
	}
	applied, err := s.Writer.ApplyStep(ctx, run)
	if err != nil {
		return nil, err
	}
	if step.To != Undone {
		refetch := importer.Run{Cause: c.action + " by " + actor.Name(), Operation: &run.Operation}
		if err := s.drain(ctx, refetch); err != nil {
			return nil, fmt.Errorf("the units are %s, but not everyone is written: %w", step.To, err)
		}
		if _, err := s.Writer.RefreshUnmaintained(ctx); err != nil {
			return nil, err
		}
	}
	result := &StepResult{People: len(applied.People), Leftovers: applied.Leftovers}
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

// PreviewStep returns each value that a step would change.
func (s *Service) PreviewStep(ctx context.Context, actor Actor, step cerebrum.Step) (*cerebrum.Preview, error) {
	step, err := s.completeStep(ctx, actor, step)
	if err != nil {
		return nil, err
	}
	// What an enrolment would write may be seen before any write is permitted.
	if step.To != Enrolled || len(step.Prefixes) == 0 {
		if err := s.allowStep(ctx, step); err != nil {
			return nil, err
		}
	}
	return s.Writer.Preview(ctx, step, true)
}

// CutoverPlan is what an enrolment would do.
type CutoverPlan struct {
	cerebrum.Preview
	Comparisons []LastComparison `json:"comparisons"`
	Warnings    []string         `json:"warnings"`
}

// PlanCutover changes nothing, and the units need not be permitted. If none is, it plans for everyone.
func (s *Service) PlanCutover(ctx context.Context, actor Actor, prefixes []string) (*CutoverPlan, error) {
	step, err := s.completeStep(ctx, actor, cerebrum.Step{To: Enrolled, Prefixes: prefixes})
	if err != nil {
		return nil, err
	}
	if len(step.Prefixes) == 0 {
		step.Prefixes = cerebrum.All
	}
	preview, err := s.Writer.Preview(ctx, step, false)
	if err != nil {
		return nil, err
	}
	// A plan needs none of the grants that the check may miss.
	checked, _ := s.Writer.Check(ctx, nil)
	planned := &CutoverPlan{Preview: *preview, Warnings: checked.Warnings}
	planned.Comparisons, err = s.lastComparisons(ctx, legacyKinds, step.Prefixes)
	return planned, err
}

// completeStep gives a step its default units.
func (s *Service) completeStep(ctx context.Context, actor Actor, step cerebrum.Step) (cerebrum.Step, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return step, err
	}
	if err := s.requireCerebrum(); err != nil {
		return step, err
	}
	if len(step.Prefixes) > 0 {
		return step, nil
	}
	step.Prefixes = slices.Clone(s.Cerebrum.Write)
	if step.To != Undone {
		return step, nil
	}
	units, err := s.Store.CutoverUnits(ctx)
	for _, unit := range units {
		step.Prefixes = append(step.Prefixes, unit.Prefix)
	}
	slices.Sort(step.Prefixes)
	step.Prefixes = slices.Compact(step.Prefixes)
	return step, err
}

// allowStep refuses a step that the configuration or the state of the cutover does not allow.
func (s *Service) allowStep(ctx context.Context, step cerebrum.Step) error {
	permit := s.Cerebrum.Write
	if permit.IsNone() {
		return conflict("cerebrum.write is none, which stops every write")
	}
	if step.To == Undone {
		return s.allowUndo(ctx, step.Prefixes)
	}
	units, err := s.Store.CutoverUnits(ctx)
	if err != nil {
		return err
	}
	for _, prefix := range step.Prefixes {
		if !permit.Covers(prefix) {
			return conflict("cerebrum.write is %s, which does not permit %s", permit, prefix)
		}
		isEnrolled := permit.IsAll() || cerebrum.Units(units).IsEnrolled(intermediate.Stedkode(prefix))
		if step.To == Retired && !isEnrolled {
			return conflict("%s is not enrolled; enrol it first", prefix).Then(hrimport.ApplyUnits.On(prefix))
		}
	}
	return nil
}

func (s *Service) allowUndo(ctx context.Context, prefixes []string) error {
	if s.Cerebrum.Write.IsAll() {
		return conflict("cerebrum.write is all, which enrols everyone; " +
			"set it to a list of prefixes, and restart every copy of the daemon, first")
	}
	isTouched, err := s.Store.HasCutOver(ctx, prefixes)
	if err != nil || isTouched {
		return err
	}
	return conflict("nothing in %s has been enrolled; see what has", describeUnits(prefixes)).
		Then(hrimport.ListUnits.Action())
}

// StepNotices returns what an operator should know before a step.
func (s *Service) StepNotices(ctx context.Context, actor Actor, step cerebrum.Step) ([]Notice, error) {
	step, err := s.completeStep(ctx, actor, step)
	if err != nil {
		return nil, err
	}
	notices, err := s.DaemonNotices(ctx, actor)
	if err != nil || step.To != Enrolled {
		return notices, err
	}
	checked, _ := s.Writer.Check(ctx, nil)
	for _, warning := range checked.Warnings {
		notices = append(notices, Notice{Text: warning})
	}
	comparisons, err := s.lastComparisons(ctx, legacyKinds, step.Prefixes)
	if err != nil {
		return nil, err
	}
	for _, last := range comparisons {
		prefix := last.Unit
		if last.RanAt != nil && !last.Ready {
			text := fmt.Sprintf("The last comparison found that %s is not ready. The plan says why.", unitName(prefix))
			notices = append(notices, Notice{Text: text, Action: hrimport.PlanUnits.On(prefix)})
		}
	}
	return notices, nil
}
