package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// Danger is a known reason not to take a step. The step is refused for it.
type Danger struct {
	// Name is short, for the audit log.
	Name string `json:"name"`
	// Text ends with the remedy.
	Text string `json:"text"`
	// Override is the action that goes ahead all the same, if there is one.
	Override hrimport.Verb `json:"override,omitzero"`
}

// passage is how a step got past its dangers.
type passage struct {
	// remarks end the audit log's detail.
	remarks  string
	takeover *store.Takeover
}

// passDangers refuses an apply or a retire for each danger that the request does not override.
func (s *Service) passDangers(ctx context.Context, request StepRequest) (passage, error) {
	if request.Anyway && strings.TrimSpace(request.Why) == "" {
		return passage{}, invalid("going ahead anyway needs a reason")
	}
	if _, err := s.Writer.Check(ctx, s.Importer.Profile.Roles()); err != nil {
		return passage{}, fmt.Errorf("cannot write to Cerebrum: %w", err)
	}
	situation, err := s.Writer.Situation(ctx)
	if err != nil {
		return passage{}, err
	}
	dangers, err := s.dangersOf(ctx, request.Step, situation, nil)
	if err != nil {
		return passage{}, err
	}

	isOverridden := map[hrimport.Verb]bool{hrimport.ApplyAnyway: request.Anyway, hrimport.ApplyStopped: request.OwnImportStopped}
	var passed passage
	var standing []Danger
	for _, danger := range dangers {
		if isOverridden[danger.Override] {
			passed.remarks += "; despite " + danger.Name
		} else {
			standing = append(standing, danger)
		}
	}
	if len(standing) > 0 {
		return passage{}, refusalFor(standing, request.Prefixes)
	}

	isFirst := situation.IsOwnImportInCharge()
	if request.To == Enrolled && (isFirst || request.OwnImportStopped) {
		passed.takeover = &store.Takeover{FromOwnImport: isFirst || situation.FromOwnImport, AppliedAt: situation.Now}
	}
	return passed, nil
}

// refusalFor offers an override only if that is all it takes.
func refusalFor(dangers []Danger, prefixes []string) error {
	lines := []string{"the step is refused, and nothing was written."}
	override := dangers[0].Override
	for _, danger := range dangers {
		lines = append(lines, "- "+danger.Text)
		if danger.Override != override {
			override = ""
		}
	}
	text := strings.Join(lines, "\n")
	switch override {
	case hrimport.ApplyAnyway:
		text += "\nTo go ahead all the same"
	case hrimport.ApplyStopped:
		text += "\nIf it is stopped"
	default:
		return conflict("%s", text)
	}
	return conflict("%s", text).Then(override.On(strings.Join(prefixes, " ")))
}

// dangersOf makes its own preview if it needs one, and is given none.
func (s *Service) dangersOf(
	ctx context.Context, step cerebrum.Step, situation cerebrum.Situation, preview *cerebrum.Preview,
) ([]Danger, error) {
	switch step.To {
	case Retired:
		return s.dangersOfRetiring(step, situation), nil
	case Undone:
		return nil, nil
	default:
	}
	dangers := overwritingDangers(situation)
	if situation.IsOwnImportInCharge() {
		more, err := s.dangersFromOwnImport(ctx, step)
		dangers = append(dangers, more...)
		if err != nil || !situation.Legacy.IsRunning {
			return dangers, err
		}
	}
	more, err := s.dangersFromLegacy(ctx, step, situation, preview)
	return append(dangers, more...), err
}

// overwritingDangers is for a change by Cerebrum's own import that no apply has answered for.
func overwritingDangers(situation cerebrum.Situation) []Danger {
	at := situation.OwnImportChange
	if at == nil || (!situation.IsOwnImportInCharge() && !at.After(situation.AppliedAt)) {
		return nil
	}
	return []Danger{{
		Name: "a change by Cerebrum's own import at " + calendar.Clock(*at),
		Text: "Cerebrum's own DFØ import made a change at " + calendar.Clock(*at) +
			", and the two would overwrite each other. Stop it.",
		Override: hrimport.ApplyStopped,
	}}
}

func (s *Service) dangersFromLegacy(
	ctx context.Context, step cerebrum.Step, situation cerebrum.Situation, preview *cerebrum.Preview,
) ([]Danger, error) {
	var legacyUnits []string
	for _, prefix := range step.Prefixes {
		legacyUnits = append(legacyUnits, situation.NotEnrolled(prefix)...)
	}
	if len(legacyUnits) == 0 {
		return nil, nil
	}

	dangers, err := s.unreadyUnits(ctx, legacyUnits)
	if err != nil {
		return nil, err
	}
	if situation.LacksLegacyGroup {
		dangers = append(dangers, Danger{Name: "no legacy group", Text: s.describeMissingGroup(), Override: hrimport.ApplyAnyway})
	}
	if preview == nil {
		if preview, err = s.Writer.Preview(ctx, step, false); err != nil {
			return nil, err
		}
	}
	return append(dangers, primaryDangers(preview)...), nil
}

func (s *Service) unreadyUnits(ctx context.Context, units []string) ([]Danger, error) {
	comparisons, err := s.lastComparisons(ctx, legacyKinds, units)
	var dangers []Danger
	var uncompared []string
	for _, last := range comparisons {
		switch {
		case last.RanAt == nil:
			uncompared = append(uncompared, last.Unit)
		case !last.Ready:
			dangers = append(dangers, unready(last))
		}
	}
	if len(uncompared) > 0 {
		dangers = append(dangers, Danger{
			Name:     "no comparison of " + describeUnits(uncompared),
			Text:     "No comparison with the legacy import has covered " + describeUnits(uncompared) + ". Compare first.",
			Override: hrimport.ApplyAnyway,
		})
	}
	return dangers, err
}

func unready(last LastComparison) Danger {
	return Danger{
		Name: fmt.Sprintf("%s not ready (%d in the way)", unitName(last.Unit), len(last.Faults)),
		Text: fmt.Sprintf("The comparison at %s is not ready for %s. %s Mend or accept what is in the way.",
			calendar.Clock(*last.RanAt), unitName(last.Unit), last.Answer),
		Override: hrimport.ApplyAnyway,
	}
}

func (s *Service) describeMissingGroup() string {
	return fmt.Sprintf("Cerebrum has no group %s, so new reservations would not reach the publishing jobs. "+
		"Set cerebrum.legacy_reservation_group to the one that they read, or to off.", s.Cerebrum.LegacyReservationGroup)
}

func primaryDangers(preview *cerebrum.Preview) []Danger {
	var outranked, unreplaced []string
	for _, person := range preview.People {
		switch {
		case person.IsLegacyFirst:
			unreplaced = append(unreplaced, person.ID.String())
		case person.Primary != nil:
			outranked = append(outranked, person.ID.String())
		}
	}
	return slices.Concat(
		primaryDanger(outranked, "Set cerebrum.precedence to the ranges that the site gives SAP. "+
			"A precedence that is written is never renumbered."),
		primaryDanger(unreplaced, "Each has a SAP affiliation that DFØ does not give them today, and that would come "+
			"first after retire. Wait until it has begun or ended, or end it in bofh before you retire."))
}

func primaryDanger(people []string, remedy string) []Danger {
	if len(people) == 0 {
		return nil
	}
	return []Danger{{
		Name: "another primary affiliation for " + words.People(len(people)),
		Text: fmt.Sprintf("%s would end up with another primary affiliation: %s. %s",
			words.People(len(people)), words.Some(people, 10), remedy),
		Override: hrimport.ApplyAnyway,
	}}
}

// dangersFromOwnImport does not ask for a comparison, since both imports read DFØ. But one that was made counts.
func (s *Service) dangersFromOwnImport(ctx context.Context, step cerebrum.Step) ([]Danger, error) {
	var dangers []Danger
	if !step.IsForEveryone() {
		dangers = append(dangers, Danger{
			Name: "only some units",
			Text: "The site has Cerebrum's own DFØ import, which must stop for everyone, so leavers in the other " +
				"units would stay in. Set cerebrum.write to all, and enrol everyone at once.",
		})
	}
	comparisons, err := s.lastComparisons(ctx, ownImportKinds, cerebrum.All)
	for _, last := range comparisons {
		if len(last.Faults) > 0 && !last.Ready {
			dangers = append(dangers, unready(last))
		}
	}
	return dangers, err
}

func (s *Service) dangersOfRetiring(step cerebrum.Step, situation cerebrum.Situation) []Danger {
	var dangers []Danger
	for _, prefix := range step.Prefixes {
		if !s.isEnrolled(prefix, situation) {
			dangers = append(dangers, Danger{Name: "not enrolled", Text: unitName(prefix) + " is not enrolled. Enrol it first."})
		}
	}
	if others := situation.NotEnrolled(""); len(dangers) == 0 && len(others) > 0 {
		dangers = append(dangers, Danger{
			Name: "not all are enrolled",
			Text: "The legacy import stops for everyone, and " + describeUnits(others) + " would have no import. Enrol them first.",
		})
	}
	if legacy := situation.Legacy; legacy.IsRunning {
		dangers = append(dangers, Danger{
			Name: "the legacy import is running",
			Text: fmt.Sprintf("The legacy import confirmed affiliations on %s, and would bring back what we end. "+
				"Stop all of it once every faculty is enrolled. If it has run for the last time, retire from %s.",
				legacy.Confirmed, legacy.QuietFrom()),
		})
	}
	return dangers
}

// isEnrolled also counts a unit that a permit of all has enrolled by itself.
func (s *Service) isEnrolled(prefix string, situation cerebrum.Situation) bool {
	unit := intermediate.Stedkode(prefix)
	if situation.Units.IsEnrolled(unit) {
		return true
	}
	overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
	isAwaited := slices.ContainsFunc(situation.AwaitingApply(cerebrum.All), overlaps)
	return s.Cerebrum.Write.IsAll() && !isAwaited && !situation.Units.IsUndone(unit)
}

// warningsIn returns what will be a danger when the time comes to enrol.
func (s *Service) warningsIn(situation cerebrum.Situation) []string {
	var warnings []string
	if len(overwritingDangers(situation)) > 0 {
		warnings = append(warnings,
			"Cerebrum's own DFØ import has made changes in the last day. It must be stopped before anyone is enrolled.")
	}
	if situation.LacksLegacyGroup && len(situation.NotRetired()) > 0 {
		warnings = append(warnings, s.describeMissingGroup())
	}
	return warnings
}
