package plan

import (
	"slices"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// QuietDays is how many days a nightly import must have confirmed nothing before we believe that it is stopped.
const QuietDays = 2

// Cutover is how far the switch from the import before us has come.
type Cutover struct {
	// FromOwnImport means that this was Cerebrum's own DFØ import, and not a legacy one.
	FromOwnImport bool
	// RetireAfter has the retired units. For each it gives how many days we must have maintained a person
	// before their SAP affiliation there ends.
	RetireAfter map[int64]int
	// AssumesLegacyStopped is for a look ahead.
	AssumesLegacyStopped bool
}

// AllRetired is the cutover as it will be in the end.
func (s *Site) AllRetired() Cutover {
	cutover := Cutover{RetireAfter: map[int64]int{}, AssumesLegacyStopped: true}
	for unit := range s.Units.Stedkoder() {
		cutover.RetireAfter[unit] = -1 // Also for someone whom we have yet to write.
	}
	return cutover
}

// IsLegacyRunning reports whether the legacy import has lately confirmed one of its affiliations. It would undo
// every night what we did about that one.
func (c Cutover) IsLegacyRunning(a Affiliation, today calendar.Date) bool {
	return !c.AssumesLegacyStopped && today < a.Confirmed.Add(QuietDays)
}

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
		if !isRetired || p.Cutover.IsLegacyRunning(a, p.Site.Today) {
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

// reserveInLegacyGroup is also for someone who is not active. The jobs that read that group publish those who are
// coming, and those who have left.
func (p Planner) reserveInLegacyGroup(wanted target, record *intermediate.Record) {
	if group := p.Site.Settings.LegacyReservationGroup; record.Reserved && group != "" {
		wanted.values[groupSlot(group)] = member
	}
}

// reserveUnmatched is for someone who is not active, and whom the legacy import may have let in before us.
func (p Planner) reserveUnmatched(e Employee) Decision {
	unchanged := Decision{Outcome: Unchanged}
	persons := p.Directory.pointedTo(e)
	if len(persons) != 1 {
		return unchanged
	}
	person := p.Directory.People[persons[0]]
	if len(person.Live(LegacySource)) == 0 || person.Identity().ContradictsSharedID(e.Record.Identity()) {
		return unchanged
	}
	wanted := asIs(person)
	p.reserveInLegacyGroup(wanted, e.Record)
	decision := p.partly(person, wanted, &trail{})
	if decision.Outcome == Unchanged {
		return unchanged
	}
	decision.Trail = nil // An undo takes no reservation back.
	return decision
}

// leaveToLegacy keeps the values that have no source while the legacy import has the person too. Otherwise
// the two imports would overwrite each other every night.
func (p Planner) leaveToLegacy(wanted target, person *Person) {
	isLegacys := func(a Affiliation) bool {
		_, isRetired := p.Cutover.RetireAfter[a.Unit]
		return p.Cutover.IsLegacyRunning(a, p.Site.Today) || (!isRetired && !p.Cutover.FromOwnImport)
	}
	if !slices.ContainsFunc(person.Live(LegacySource), isLegacys) {
		return
	}
	wanted.values.copyFrom(person.values(), func(key slot) bool {
		return key.Kind == titleKind || key == birthDateSlot || key == genderSlot || p.Site.isLeadership(key)
	})
}
