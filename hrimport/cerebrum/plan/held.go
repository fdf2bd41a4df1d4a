package plan

import (
	"slices"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// A held value is only what our record happened to have. After a restore it can be older than Cerebrum's.
// So a hold keeps what Cerebrum has, and gives nothing back.

func (e Employee) hold(kind hrimport.Kind) (hrimport.Harm, bool) {
	i := slices.IndexFunc(e.Holds, func(hold hrimport.Harm) bool { return hold.Kind == kind })
	if i < 0 {
		return hrimport.Harm{}, false
	}
	return e.Holds[i], true
}

// withoutHeldAccess returns the employee without the affiliations that only a hold gives, and that are not live.
// The person is nil if Cerebrum has none.
func (p Planner) withoutHeldAccess(e Employee, person *Person) Employee {
	hold, isHeld := e.hold(hrimport.Access)
	if !isHeld {
		return e
	}
	// Until the day of the loss, a held affiliation may be standing in for a shorter one that DFØ gives.
	mayStandIn := func(held intermediate.Affiliation) bool {
		isGiven := func(a intermediate.Affiliation) bool { return !a.Held && a.Type == held.Type }
		return hold.From > max(p.Site.Today, e.Record.Date) && !slices.ContainsFunc(e.Record.ActiveAffiliations(), isGiven)
	}
	record := *e.Record
	record.Affiliations = slices.DeleteFunc(slices.Clone(record.Affiliations), func(a intermediate.Affiliation) bool {
		isLive := person != nil && person.isLiveAt(p.Site.placeOf(a))
		return a.Held && !isLive && !mayStandIn(a)
	})
	e.Record = record.On(record.Date)
	return e
}

// isKeptOutByAnOldEnd reports whether only a hold of gain makes the record inactive, while Cerebrum has been told
// of access after the held end.
func (e Employee) isKeptOutByAnOldEnd(person *Person) bool {
	if _, isHeld := e.hold(hrimport.Gain); !isHeld || e.Record.Active {
		return false
	}
	var lastDay calendar.Date
	for _, a := range e.Record.Affiliations {
		lastDay = max(lastDay, a.ActiveThrough)
	}
	for _, row := range person.Affiliations {
		if row.Source == OurSource && row.Live && row.Confirmed > lastDay {
			return true
		}
	}
	return false
}

// keepHeldValues is for a person who already has values from DFØ. Any other gets those of the record.
func (p Planner) keepHeldValues(wanted *target, e Employee, person *Person) {
	if len(e.Holds) == 0 || person.Number() != e.Record.ID.String() {
		return
	}
	if !p.isActive(e, person) || len(person.Live(OurSource)) == 0 {
		return
	}
	var fields []string
	for _, hold := range e.Holds {
		fields = append(fields, hold.Fields...)
	}
	wanted.values.copyFrom(person.values(), func(key slot) bool {
		return slices.Contains(fields, p.Site.recordField(key))
	})
	if slices.Contains(fields, intermediate.NationalIDField) {
		delete(wanted.ids, NationalID)
	}
	if slices.Contains(fields, intermediate.PassportField) {
		delete(wanted.ids, Passport)
	}
	if _, isHeld := e.hold(hrimport.Gain); isHeld {
		keepTypes(wanted, person)
	}
}

// keepTypes leaves the person what they have at a unit, where the record has another type there.
func keepTypes(wanted *target, person *Person) {
	for _, live := range person.Live(OurSource) {
		i := slices.IndexFunc(wanted.affiliations, func(a Affiliation) bool {
			return a.Unit == live.Unit && !person.isLiveAt(a.Place)
		})
		if i >= 0 && !wanted.wants(live.Place) {
			wanted.affiliations[i] = live
		}
	}
}

// recordField names the record's field that a slot is written from.
func (s *Site) recordField(key slot) string {
	switch {
	case key == nameSlot(FirstName):
		return intermediate.FirstNameField
	case key == nameSlot(LastName):
		return intermediate.LastNameField
	case key == birthDateSlot:
		return intermediate.BirthDateField
	case key == genderSlot:
		return intermediate.GenderField
	case key.Kind == phoneKind:
		return "contacts." + key.Name
	case key.Kind == titleKind:
		return "titles." + key.Name
	case s.isLeadership(key):
		return intermediate.LeaderOfField
	}
	return ""
}

// mayBeBehind reports whether Cerebrum may have been written from a newer record than ours, as after a restore
// of our database.
func (p Planner) mayBeBehind(e Employee, wanted target, plan *Plan) bool {
	if e.IsRefetched || len(plan.Changes) == 0 {
		return false
	}
	for i, row := range plan.Person.Affiliations {
		if row.Source != OurSource {
			continue
		}
		// A record that has not changed has no reason to end or revive anything.
		isTurned := row.Live != plan.Affiliations[i].Live
		if isTurned && !e.IsNews {
			return true
		}
		// Cerebrum dates its rows by the day only, so an ending on the day of the fetch is in doubt too.
		if isTurned && !row.Live && row.Ended >= e.FetchedOn {
			return true
		}
		if max(row.Ended, row.Confirmed) > max(e.FetchedOn, e.Record.Date) {
			return true
		}
	}
	return !e.IsNews && replacesOurValues(wanted, plan.Person)
}

// replacesOurValues leaves out what other imports write too.
func replacesOurValues(wanted target, person *Person) bool {
	if len(person.Live(OurSource)) == 0 {
		return false
	}
	for key, value := range person.values() {
		isOurs := key.Kind == nameKind || key.Kind == phoneKind || key.Kind == groupKind
		if isOurs && wanted.values[key] != value {
			return true
		}
	}
	return false
}

// onlyReserve leaves the person as they are, but for a reservation.
func (p Planner) onlyReserve(e Employee, person *Person, history *trail) Decision {
	wanted := asIs(person)
	if len(wanted.affiliations) > 0 {
		p.reserve(wanted, e.Record)
	}
	return p.partly(person, wanted, history)
}
