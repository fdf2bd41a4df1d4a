package plan

import (
	"maps"
	"slices"
)

// This file has the targets that take a write back.

// undoTarget ends our affiliations, and restores each value that is still the one that we wrote. Someone
// who has since left gets no access or leadership back, and nobody is left unreserved.
func (p Planner) undoTarget(e Employee, person *Person, history *trail) target {
	settings := p.Site.Settings
	active := p.isActive(e, person)
	wanted := asIs(person)
	// Cerebrum's own import would have made the same affiliations, and nothing would prompt it to do so again.
	if !history.Inherited {
		wanted.affiliations = nil
	}
	for _, value := range history.Values {
		isStillOurs := slices.Contains(value.Wrote, wanted.values[value.Slot])
		if isStillOurs && p.mayRestore(value, active) {
			wanted.values[value.Slot] = value.Before
		}
	}
	if !active {
		return wanted
	}

	wanted.revive = history.Retired
	group := settings.LegacyReservationGroup
	if history.Inherited || group == "" {
		group = settings.ReservationGroup
	}
	if e.Record.Reserved && group != "" {
		wanted.values[groupSlot(group)] = member
	}
	return wanted
}

func (p Planner) mayRestore(value overwritten, active bool) bool {
	switch {
	case value.Slot == birthDateSlot, value.Slot == genderSlot:
		return value.Before != "" // We made the person, and Cerebrum needs both.
	case p.Site.isLeadership(value.Slot):
		return active
	}
	return value.Slot != groupSlot(p.Site.Settings.LegacyReservationGroup)
}

// stateBeforeAnswer is for an answer that is withdrawn. The person gets back what they had before it.
func (p Planner) stateBeforeAnswer(e Employee, person *Person, before *earlierState) target {
	wanted := target{ids: withoutOurIDs(person), values: values{}, display: before.Display}
	maps.Copy(wanted.ids, before.IDs)
	for _, value := range before.Values {
		wanted.values[value.Slot] = value.Value
	}
	// A withdrawn answer publishes nobody, and lets no leaver back in.
	for _, group := range person.Groups {
		if p.Site.Settings.isReservationGroup(group) {
			wanted.values[groupSlot(group)] = member
		}
	}
	if !p.isActive(e, person) {
		wanted.values.copyFrom(nil, p.Site.isLeadership)
		return wanted
	}
	for _, a := range before.Affiliations {
		wanted.affiliations = append(wanted.affiliations, Affiliation{Place: a.Place, Source: OurSource, Status: a.Status})
	}
	return wanted
}

// withoutNumber is for a person whose employee number DFØ has given to someone else. They are no longer in
// DFØ under any number that we know, so they leave.
func (p Planner) withoutNumber(person *Person) target {
	wanted := p.leaverTarget(person)
	wanted.ids = map[string]string{EmployeeNumber: ""}
	for _, kind := range p.Site.Settings.ExtraIDs {
		wanted.ids[kind] = ""
	}
	p.leaveToLegacy(wanted, person)
	return wanted
}

func withoutOurIDs(person *Person) map[string]string {
	ids := map[string]string{}
	for key := range person.IDs {
		if key.Source == OurSource {
			ids[key.Kind] = ""
		}
	}
	return ids
}
