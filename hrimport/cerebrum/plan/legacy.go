package plan

import (
	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// retiredAffiliations returns the SAP affiliations in retired units that are to end: those at a place where we
// have or have had one, and a leaver's employments.
func (p Planner) retiredAffiliations(e Employee, person *Person, wanted target) []Place {
	// Ours may be missing only because of the hold.
	if _, isHeld := e.hold(hrimport.Access); isHeld {
		return nil
	}
	var places []Place
	for _, a := range person.Live(LegacySource) {
		afterDays, isRetired := p.Cutover.RetireAfter[a.Unit]
		if !isRetired {
			continue
		}
		isReplaced := wanted.wants(a.Place) || person.HasHadOursAt(a.Place)
		// A record with a gap may be inactive only for want of data.
		hasLeft := !p.isActive(e, person) && !e.Record.HasGap()
		if (isReplaced && e.MaintainedDays >= afterDays) || (hasLeft && a.Type == intermediate.Employed) {
			places = append(places, a.Place)
		}
	}
	return places
}

// leaveToLegacy keeps the values that have no source while the legacy import has the person too. Otherwise
// the two imports would overwrite each other every night.
func (p Planner) leaveToLegacy(wanted target, person *Person) {
	if p.Cutover.Complete || len(person.Live(LegacySource)) == len(wanted.retire) {
		return
	}
	wanted.values.copyFrom(person.values(), func(key slot) bool {
		return key.Kind == titleKind || key == birthDateSlot || key == genderSlot || p.Site.isLeadership(key)
	})
}
