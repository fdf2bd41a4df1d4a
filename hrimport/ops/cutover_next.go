package ops

import (
	"context"
	"fmt"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/internal/words"
)

// UnitProgress is how far one unit has come.
type UnitProgress struct {
	CutoverUnit
	// People counts those whom we maintain there.
	People int `json:"people"`
	// Unfinished counts those of them whom an undo has yet to reach. The rest of an undone unit have a case.
	Unfinished int `json:"unfinished"`
}

// CutoverUnits returns the units that a step has touched.
func (s *Service) CutoverUnits(ctx context.Context, actor Actor) ([]UnitProgress, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	units, err := s.Store.CutoverUnits(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := s.Store.CountEnrolled(ctx)
	progress := make([]UnitProgress, len(units))
	for i, unit := range units {
		progress[i].CutoverUnit = unit
		for _, count := range counts {
			if cerebrum.Units(units).At(count.Unit) != unit {
				continue
			}
			progress[i].People += count.People
			if unit.State == Undone {
				progress[i].Unfinished += count.People - count.WithCase
			}
		}
	}
	return progress, err
}

// NextStep says what to do now, in the safe order.
func (s *Service) NextStep(ctx context.Context, actor Actor) (Notice, error) {
	units, err := s.CutoverUnits(ctx, actor)
	if err != nil {
		return Notice{}, err
	}
	if notice, isUndoing := s.nextInUndo(units); isUndoing {
		return notice, nil
	}
	if s.Writer == nil {
		return Notice{Text: "Add the cerebrum section to the configuration, and test it.", Action: hrimport.Check.Action()}, nil
	}
	situation, err := s.Writer.Situation(ctx)
	if err != nil {
		return Notice{}, err
	}
	if situation.IsOverwrittenByOwnImport() {
		text := "Cerebrum's own DFØ import has made a change since we took over. Stop it, and have everyone written again."
		return Notice{Text: text, Action: hrimport.Sync.Action()}, nil
	}
	if situation.IsOwnImportInCharge() {
		return nextFromOwnImport(situation), nil
	}
	return s.nextFromLegacy(situation), nil
}

func (s *Service) nextInUndo(units []UnitProgress) (notice Notice, isUndoing bool) {
	remedy := "A daemon finishes it, and so can you."
	for _, unit := range units {
		if unit.State != Undone && !s.Cerebrum.Write.Covers(unit.Prefix) {
			remedy = "Some may also be active in " + unitName(unit.Prefix) + ", so let cerebrum.write permit that. Then finish it."
		}
	}
	for _, unit := range units {
		if unit.Unfinished > 0 {
			text := fmt.Sprintf("The undo of %s is unfinished for %s. %s", unitName(unit.Prefix), words.People(unit.Unfinished), remedy)
			return Notice{Text: text, Action: hrimport.UndoUnits.On(unit.Prefix)}, true
		}
	}
	var prefixes []string
	people := 0
	for _, unit := range units {
		if unit.State == Undone && unit.People > 0 {
			prefixes = append(prefixes, unit.Prefix)
			people += unit.People
		}
	}
	text := fmt.Sprintf("See that the import before us runs, whole, and keep our daemon running. "+
		"We still maintain %s in %s. See why.", words.People(people), describeUnits(prefixes))
	return Notice{Text: text, Action: hrimport.ListCases.Action()}, people > 0
}

func nextFromOwnImport(situation cerebrum.Situation) Notice {
	text := "To take over from Cerebrum's own DFØ import, see that cerebrum.write is all, and stop that import. " +
		"Then enrol everyone at once."
	if situation.Units.IsUndone("") {
		text = "See that Cerebrum's own DFØ import runs again: a task waits for each person. " + text
	}
	return Notice{Text: text, Action: hrimport.ApplyUnits.Action()}
}

func (s *Service) nextFromLegacy(situation cerebrum.Situation) Notice {
	notEnrolled := situation.NotEnrolled("")
	switch {
	case len(notEnrolled) > 0:
		text := fmt.Sprintf("The legacy import must run whole until every faculty is enrolled, and it last confirmed "+
			"anyone on %s. Left to enrol: %s. Begin with a plan.", situation.Legacy.Confirmed, describeUnits(notEnrolled))
		return Notice{Text: text, Action: hrimport.PlanUnits.On(notEnrolled[0])}
	case situation.Legacy.IsRunning:
		text := fmt.Sprintf("Every faculty is enrolled. Stop all of the legacy import: retire is refused until %s. "+
			"Meanwhile, repoint the jobs that read source SAP. The plan lists them.", situation.Legacy.QuietFrom())
		return Notice{Text: text, Action: hrimport.PlanUnits.Action()}
	case len(situation.NotRetired()) > 0:
		text := "Once the legacy import is stopped, and no job reads source SAP, retire " +
			describeUnits(situation.NotRetired()) + "."
		return Notice{Text: text, Action: hrimport.RetireUnits.Action()}
	case !s.Cerebrum.Write.IsAll():
		return Notice{Text: "Set cerebrum.write to all, and restart the daemon, so that no new unit is left out."}
	case len(situation.AwaitingApply(cerebrum.All)) > 0 || situation.Units.HasUndone():
		return Notice{Text: "Enrol the rest.", Action: hrimport.ApplyUnits.Action()}
	case situation.Legacy.Total() > 0:
		text := fmt.Sprintf("Every unit is retired, and %s still live. The daemon ends those that ours replace when "+
			"their days have passed. See the rest.", words.Count(situation.Legacy.Total(), "SAP affiliation is", "SAP affiliations are"))
		return Notice{Text: text, Action: hrimport.ListCases.Action()}
	case s.Cerebrum.LegacyReservationGroup != "" && !situation.LacksLegacyGroup:
		text := "The cutover is done. Before any job stops reading the legacy reservation group, see whom that exposes."
		return Notice{Text: text, Action: hrimport.ListExposed.Action()}
	}
	return Notice{Text: "The cutover is done."}
}
