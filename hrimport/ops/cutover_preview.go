package ops

import (
	"context"
	"errors"

	"dfoimport/hrimport/cerebrum"
)

// StepPreview is what a step would do, and what it would be refused for.
type StepPreview struct {
	cerebrum.Preview
	Dangers []Danger `json:"dangers"`
}

// PreviewStep returns each value that a step would change.
func (s *Service) PreviewStep(ctx context.Context, actor Actor, step cerebrum.Step) (*StepPreview, error) {
	step, err := s.completeStep(ctx, actor, step)
	if err != nil {
		return nil, err
	}
	// What an enrolment would write may be seen before any write is permitted.
	if step.To != Enrolled || len(step.Prefixes) == 0 {
		if err := s.permitStep(ctx, step); err != nil {
			return nil, err
		}
	}
	preview, _, err := s.previewStep(ctx, step, true)
	return preview, err
}

func (s *Service) previewStep(
	ctx context.Context, step cerebrum.Step, withChanges bool,
) (*StepPreview, cerebrum.Situation, error) {
	situation, err := s.Writer.Situation(ctx)
	if err != nil {
		return nil, situation, err
	}
	preview, err := s.Writer.Preview(ctx, step, withChanges)
	if err != nil {
		return nil, situation, err
	}
	dangers, err := s.dangersOf(ctx, step, situation, preview)
	// A preview needs none of the grants that the check may miss.
	_, checkErr := s.Writer.Check(ctx, s.Importer.Profile.Roles())
	if unfit, isUnfit := errors.AsType[*cerebrum.UnfitError](checkErr); isUnfit && step.To != Undone {
		dangers = append(dangers, Danger{Name: "unfit", Text: "We cannot write correctly: " + unfit.Error()})
	}
	return &StepPreview{Preview: *preview, Dangers: dangers}, situation, err
}

// CutoverPlan is what an enrolment would do.
type CutoverPlan struct {
	StepPreview
	Comparisons []LastComparison `json:"comparisons"`
	Warnings    []string         `json:"warnings"`
	// SAPReaders is empty unless there are SAP affiliations to retire.
	SAPReaders []SAPReader `json:"sap_readers"`
}

// SAPReader is a job in Cerebrum that may read source SAP. After the switch it goes stale without failing.
type SAPReader struct {
	Job    string `json:"job"`
	Remedy string `json:"remedy"`
}

// SAPReaders are those that we know of. We cannot see which of them a site runs.
var SAPReaders = []SAPReader{
	{"Feide's second factor", "Put DFO_SAP for SAP in norEduPersonAuthnMethod_selector, or a withdrawn number stays valid"},
	{"remove_person_info.py", "Stop it for SAP: it takes everyone whom we retire for a leaver"},
	{"Cristin's export", "Give it --source-system DFO_SAP, and set cerebrum.employments"},
	{"The directories", "Change contact_source_system and affiliation_source_system, and the SAP that OrgLDIF.py names"},
	{"The AD sync, sync_ephorte_persons, send_new_account_notification", "Have them take affiliations of DFO_SAP"},
	{"hr2fs-person.py, populate-automatic-groups.py, export_abc.py", "Give them DFO_SAP as the source"},
	{"The site's own bofh commands and Fronter export", "Change the SAP that they name. bofh hides private mobiles only for SAP"},
	{"Clients of Cerebrum's REST API", "Have them read dfoPersonId: new staff get no employeeNumber"},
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
	preview, situation, err := s.previewStep(ctx, step, false)
	if err != nil {
		return nil, err
	}
	planned := &CutoverPlan{StepPreview: *preview, Warnings: s.warningsIn(situation)}
	if len(situation.NotRetired()) > 0 {
		planned.SAPReaders = SAPReaders
	}
	kinds := legacyKinds
	if situation.IsOwnImportInCharge() {
		kinds = ownImportKinds
	}
	planned.Comparisons, err = s.lastComparisons(ctx, kinds, step.Prefixes)
	return planned, err
}

// Exposed returns those who would be published if the site's jobs were pointed at our reservation group.
func (s *Service) Exposed(ctx context.Context, actor Actor) ([]cerebrum.Exposed, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	if err := s.requireCerebrum(); err != nil {
		return nil, err
	}
	if s.Cerebrum.LegacyReservationGroup == "" {
		return nil, invalid("cerebrum.legacy_reservation_group is off, so there is no group to compare ours with")
	}
	return s.Writer.Exposed(ctx)
}
