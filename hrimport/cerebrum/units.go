package cerebrum

import (
	"slices"
	"strings"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Units is how far the cutover has come. For each stedkode, the longest prefix that matches decides.
type Units []store.CutoverUnit

func (u Units) at(stedkode string) (deciding store.CutoverUnit) {
	for _, unit := range u {
		if strings.HasPrefix(stedkode, unit.Prefix) && len(unit.Prefix) >= len(deciding.Prefix) {
			deciding = unit
		}
	}
	return deciding
}

// with returns the units after a step. Enrolling again leaves retired units retired, and retiring leaves undone ones undone.
func (u Units) with(step store.CutoverUnit) Units {
	var next Units
	for _, unit := range u {
		spared := (step.State == store.Enrolled && unit.State == store.Retired) || (step.State == store.Retired && unit.State == store.Undone && unit.Prefix != step.Prefix)
		if spared || !strings.HasPrefix(unit.Prefix, step.Prefix) {
			next = append(next, unit)
		}
	}
	if step.State == store.Enrolled && u.at(step.Prefix).State == store.Retired {
		// Those that were undone are enrolled again, not retired: their legacy import is running.
		for _, unit := range u {
			if unit.State == store.Undone && strings.HasPrefix(unit.Prefix, step.Prefix) {
				next = append(next, store.CutoverUnit{Prefix: unit.Prefix, State: store.Enrolled})
			}
		}
		return next
	}
	return append(next, step)
}

func (u Units) isEnrolled(stedkode intermediate.Stedkode) bool {
	state := u.at(string(stedkode)).State
	return state == store.Enrolled || state == store.Retired
}

// admit returns the job for a record, or nil if this configuration is not to touch the person.
func (u Units) admit(write store.Write, permit Permit) *job {
	var enrolled, permitted intermediate.Stedkode
	for _, a := range slices.Backward(write.ActiveAffiliations()) {
		if permit.IsAll() || u.isEnrolled(a.Stedkode) {
			if enrolled = a.Stedkode; permit.Covers(string(a.Stedkode)) {
				permitted = a.Stedkode
			}
		}
	}
	j := &job{Write: write}
	undone := write.IsEnrolled && !permit.IsAll() && u.at(string(write.Unit)).State == store.Undone
	switch {
	case permitted != "": // The person is filed under where they are now, so that an undo of that unit finds them.
		j.Unit = permitted
	case permit.IsAll(), write.IsEnrolled && !undone && permit.Covers(string(write.Unit)):
	case undone && enrolled == "":
		j.undo = true
	default:
		return nil
	}
	return j
}

// replaced returns the SAP affiliations in retired units that are to end: those at a place where we have or
// have had one, and a leaver's employments.
func (u Units) replaced(s *site, p *person, t target, active bool, maintainedDays int) (places []place) {
	for _, a := range p.live(LegacySource) {
		unit := u.at(string(s.stedkoder[a.Unit]))
		ours := sourceAffiliation{place: a.place, source: OurSource}
		isReplaced := slices.ContainsFunc(p.affiliations, sameRow(ours)) || slices.ContainsFunc(t.affiliations, sameRow(ours))
		if unit.State == store.Retired && ((isReplaced && maintainedDays >= unit.AfterDays) || (!active && a.Type == intermediate.Employed)) {
			places = append(places, a.place)
		}
	}
	return places
}
