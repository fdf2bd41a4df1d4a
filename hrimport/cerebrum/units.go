package cerebrum

import (
	"context"
	"slices"
	"strings"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Units is how far the cutover has come. For each stedkode, the longest prefix that matches decides.
type Units []store.CutoverUnit

// At returns the unit that decides for a stedkode, or one without a state.
func (u Units) At(stedkode intermediate.Stedkode) store.CutoverUnit {
	var deciding store.CutoverUnit
	for _, unit := range u {
		if strings.HasPrefix(string(stedkode), unit.Prefix) && len(unit.Prefix) >= len(deciding.Prefix) {
			deciding = unit
		}
	}
	return deciding
}

// IsEnrolled reports whether we maintain the people at a unit.
func (u Units) IsEnrolled(stedkode intermediate.Stedkode) bool {
	state := u.At(stedkode).State
	return state == store.Enrolled || state == store.Retired
}

// with returns the units after a step. Enrolling again leaves retired units retired, and retiring leaves
// undone ones undone.
func (u Units) with(step store.CutoverUnit) Units {
	isWithinRetired := step.State == store.Enrolled && u.At(intermediate.Stedkode(step.Prefix)).State == store.Retired
	var next Units
	for _, unit := range u {
		switch {
		case !strings.HasPrefix(unit.Prefix, step.Prefix):
			next = append(next, unit)
		case step.State == store.Enrolled && unit.State == store.Retired:
			next = append(next, unit)
		case step.State == store.Retired && unit.State == store.Undone && unit.Prefix != step.Prefix:
			next = append(next, unit)
		case isWithinRetired && unit.State == store.Undone:
			// It is enrolled again, but not retired like the unit around it: its legacy import is running.
			next = append(next, store.CutoverUnit{Prefix: unit.Prefix, State: store.Enrolled})
		}
	}
	if isWithinRetired {
		return next
	}
	return append(next, step)
}

// IsUndone reports whether a unit has been given back.
func (u Units) IsUndone(stedkode intermediate.Stedkode) bool {
	return u.At(stedkode).State == store.Undone
}

// IsRetired reports whether we end the SAP affiliations at a unit.
func (u Units) IsRetired(stedkode intermediate.Stedkode) bool {
	return u.At(stedkode).State == store.Retired
}

// HasUndone reports whether any unit has been given back.
func (u Units) HasUndone() bool { return u.has(store.Undone) }

func (u Units) has(state store.CutoverState) bool {
	return slices.ContainsFunc(u, func(unit store.CutoverUnit) bool { return unit.State == state })
}

// wholeInstitution is what the prefix "" decides for.
const wholeInstitution intermediate.Stedkode = ""

// Progress is how far the cutover has come, and from where.
type Progress struct {
	Units Units
	store.Takeover
}

// ReadProgress needs only our own database.
func ReadProgress(ctx context.Context, ours *store.Store) (Progress, error) {
	units, err := ours.CutoverUnits(ctx)
	if err != nil {
		return Progress{}, err
	}
	takeover, err := ours.Takeover(ctx)
	return Progress{Units: units, Takeover: takeover}, err
}

// cutover tells the planner how far each of Cerebrum's units has come.
func (p Progress) cutover(site *plan.Site) plan.Cutover {
	cutover := plan.Cutover{FromOwnImport: p.FromOwnImport, RetireAfter: map[int64]int{}}
	for id, stedkode := range site.Units.Stedkoder() {
		if unit := p.Units.At(stedkode); unit.State == store.Retired {
			cutover.RetireAfter[id] = unit.AfterDays
		}
	}
	return cutover
}
