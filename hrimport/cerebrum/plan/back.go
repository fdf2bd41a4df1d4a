package plan

import (
	"maps"
	"slices"

	"dfoimport/hrimport"
)

// This file takes writes back.

// undo gives a person back to the import before us. Whoever that would lock out stays with us.
func (p Planner) undo(e Employee, holder *Person) Decision {
	if p.Cutover.FromOwnImport {
		return p.handBack(e, holder)
	}
	if holder == nil || e.Trail == nil {
		return Decision{Outcome: Undone}
	}
	history, err := p.openTrail(e, holder)
	if err != nil {
		return Unreadable(e.Record.ID, err)
	}
	back := p.Site.plan(holder, p.undoTarget(e, holder, history))
	undone := Decision{Outcome: Undone, Plan: back}

	staying := p.decideForHolder(e, holder)
	if len(holder.Live(OurSource)) == 0 || staying.Plan == nil || staying.Plan.Person != holder {
		return undone
	}
	for _, a := range staying.Plan.Affiliations {
		if a.Live && a.Source == OurSource && !back.leavesLive(a.Type) {
			staying.Cases = append(staying.Cases, hrimport.Case{Cause: AwaitsLegacy, Subject: a.Type})
			return staying
		}
	}
	return undone
}

// leavesLive reports whether any source will have a live affiliation of a type.
func (p *Plan) leavesLive(kind string) bool {
	return slices.ContainsFunc(p.Affiliations, func(a Affiliation) bool { return a.Live && a.Type == kind })
}

// handBack leaves the present values, since Cerebrum's own import writes the same ones. It needs a task for each
// person, or it would never notice their next start or end.
func (p Planner) handBack(e Employee, holder *Person) Decision {
	needsTask := e.Record.IsCurrent() || (holder != nil && len(holder.Live(OurSource)) > 0)
	if needsTask && !p.Site.CanQueueTasks {
		e.Undo = false
		staying := p.Decide(e)
		staying.Cases = append(staying.Cases, hrimport.Case{Cause: CannotHandBack, Subject: "task_queue"})
		return staying
	}
	decision := Decision{Outcome: Undone, HandBack: needsTask}
	if holder != nil {
		wanted := asIs(holder)
		wanted.employments = nil // That import would not maintain them.
		decision.Plan = p.partly(holder, wanted, &trail{}).Plan
	}
	return decision
}

// undoTarget ends our affiliations, and restores each value that is still the one that we wrote. Someone
// who has since left gets no access or leadership back, and nobody is left unreserved.
func (p Planner) undoTarget(e Employee, person *Person, history *trail) target {
	active := p.isActive(e, person)
	wanted := target{values: person.values()}
	for _, value := range history.Values {
		isStillOurs := slices.Contains(value.Wrote, wanted.values[value.Slot])
		if isStillOurs && p.mayRestore(value, active) {
			wanted.values[value.Slot] = value.Before
		}
	}
	if active {
		wanted.revive = history.Retired
		p.reserve(wanted, e.Record) // In both groups, since the site's jobs may read either by now.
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
		if p.Site.Settings.IsReservationGroup(group) {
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
