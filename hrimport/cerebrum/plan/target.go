package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// target is the state that a person is to be brought to.
type target struct {
	// ids holds our source's ids, by type. A type that is not here is left alone, and "" deletes.
	ids    map[string]string
	values values
	// affiliations are our source's, the main one first.
	affiliations []Affiliation
	employments  []Employment
	// retire and revive are the legacy source's.
	retire, revive []Place
	// display is the name on display if no source has one. With nil, the present one stays.
	display nameRows
}

// asIs is the target that a person already meets.
func asIs(person *Person) target {
	return target{values: person.values(), affiliations: person.Live(OurSource), employments: person.Employments}
}

func (t target) wants(place Place) bool {
	return slices.ContainsFunc(t.affiliations, func(a Affiliation) bool { return a.Place == place })
}

// recordTarget is what the record asks for, less what cannot be written. The cases say what that is.
func (p Planner) recordTarget(e Employee, person *Person, history *trail) (target, []hrimport.Case) {
	if !e.Record.HasGap() {
		history.Unexplained = nil
	}
	unexplained := p.unexplained(e.Record, person, history)

	var wanted target
	var cases []hrimport.Case
	switch {
	case p.isActive(e, person):
		wanted, cases = p.activeTarget(e, person, unexplained)
	case len(unexplained) > 0:
		wanted = target{values: person.values(), affiliations: unexplained}
		p.reserve(wanted, e.Record)
	default:
		wanted = p.leaverTarget(person)
		p.reserveInLegacyGroup(wanted, e.Record)
		wanted.retire = p.retiredAffiliations(e, person, wanted)
	}
	p.leaveToLegacy(wanted, person)

	wanted.ids = p.Site.Settings.ExternalIDs(e.Record)
	removeEmptiedIDs(wanted, e, person)
	p.keepHeldValues(&wanted, e, person)
	p.keepUnstatedReservation(wanted, e, person)
	cases = append(cases, p.employ(&wanted, e.Record, person)...)
	return wanted, append(cases, p.spareOthersIDs(wanted, e, person)...)
}

// blockedTarget adds a reservation, and ends what the record has ended. It starts nothing, and so it leaves an
// active person the affiliations that are to be replaced.
func (p Planner) blockedTarget(e Employee, person *Person, history *trail) target {
	wanted := asIs(person)
	p.reserve(wanted, e.Record)
	unexplained := p.unexplained(e.Record, person, history)
	if !p.isActive(e, person) {
		wanted.affiliations = unexplained
		if len(unexplained) == 0 {
			wanted.employments = nil
		}
		wanted.values.copyFrom(nil, p.Site.isLeadership)
		wanted.retire = p.retiredAffiliations(e, person, wanted)
		return wanted
	}

	if len(e.Record.LeaderOf) == 0 && len(e.Record.Problems) == 0 {
		wanted.values.copyFrom(nil, p.Site.isLeadership)
	}
	writable, unwritable := p.Site.affiliationsOf(e.Record)
	hasAll := !slices.ContainsFunc(writable, func(a Affiliation) bool { return !wanted.wants(a.Place) })
	if hasAll && len(unwritable) == 0 {
		staying := target{affiliations: slices.Concat(writable, unexplained)}
		wanted.affiliations = slices.DeleteFunc(wanted.affiliations, func(a Affiliation) bool { return !staying.wants(a.Place) })
	}
	return wanted
}

// unexplained returns the live affiliations that the record's gap may be hiding the reason for.
func (p Planner) unexplained(record *intermediate.Record, person *Person, history *trail) []Affiliation {
	if !record.HasGap() || person.isDeceased(p.Site.Today) {
		return nil
	}
	return slices.DeleteFunc(person.Live(OurSource), func(a Affiliation) bool {
		return !slices.Contains(history.Unexplained, a.Place) || p.Site.isInRecord(a.Place, record)
	})
}

// leaverTarget takes away all but the birth date, the gender and the place in the legacy reservation group.
func (p Planner) leaverTarget(person *Person) target {
	wanted := target{values: values{birthDateSlot: person.BirthDate.String(), genderSlot: person.Gender}}
	if group := p.Site.Settings.LegacyReservationGroup; slices.Contains(person.Groups, string(group)) {
		wanted.values[groupSlot(group)] = member
	}
	return wanted
}

func (p Planner) activeTarget(e Employee, person *Person, unexplained []Affiliation) (target, []hrimport.Case) {
	record := e.Record
	wanted := p.leaverTarget(person)
	maps.Copy(wanted.values, values{
		birthDateSlot:                         cmp.Or(record.BirthDate, person.BirthDate).String(),
		genderSlot:                            string(record.Gender),
		nameSlot(FirstName):                   record.FirstName,
		nameSlot(LastName):                    record.LastName,
		titleSlot(WorkTitle, "nb"):            record.Titles.Work.NB,
		titleSlot(WorkTitle, "en"):            record.Titles.Work.EN,
		titleSlot(PersonalTitle, "nb"):        record.Titles.Personal.NB,
		titleSlot(PersonalTitle, "en"):        record.Titles.Personal.EN,
		phoneSlot(intermediate.Phone):         record.Contacts.Phone,
		phoneSlot(intermediate.Mobile):        record.Contacts.Mobile,
		phoneSlot(intermediate.PrivateMobile): record.Contacts.PrivateMobile,
	})
	p.reserve(wanted, record)
	cases := p.lead(wanted, record, person)
	p.keepUnknownValues(wanted, e, person, len(unexplained) > 0)

	var unwritable []unwritableAffiliation
	wanted.affiliations, unwritable = p.Site.affiliationsOf(record)
	wanted.affiliations = append(wanted.affiliations, unexplained...)
	wanted.retire = p.retiredAffiliations(e, person, wanted)
	for _, missing := range unwritable {
		cases = append(cases, p.bridge(&wanted, person, missing))
	}
	return wanted, cases
}

// unwritableAffiliation is one that the record has, but for which Cerebrum lacks the unit or the status.
type unwritableAffiliation struct {
	kind string
	why  hrimport.Case
}

func (s *Site) affiliationsOf(record *intermediate.Record) (writable []Affiliation, unwritable []unwritableAffiliation) {
	for _, a := range record.ActiveAffiliations() {
		place := s.placeOf(a)
		if place.Unit == 0 {
			why := hrimport.Case{Cause: MissingUnit, Subject: string(a.Stedkode)}
			unwritable = append(unwritable, unwritableAffiliation{a.Type, why})
		}
		if !s.Roles[a.Role] {
			why := hrimport.Case{Cause: MissingCode, Subject: a.Role.String()}
			unwritable = append(unwritable, unwritableAffiliation{a.Type, why})
		}
		// Two stedkoder can be one unit in Cerebrum. The first wins.
		if place.Unit != 0 && s.Roles[a.Role] && !(target{affiliations: writable}).wants(place) {
			writable = append(writable, Affiliation{Place: place, Source: OurSource, Status: a.Status})
		}
	}
	return writable, unwritable
}

// placeOf gives the unit 0 if Cerebrum lacks it.
func (s *Site) placeOf(a intermediate.Affiliation) Place {
	return Place{Unit: s.Units.find(a.OrgUnit, a.Stedkode), Type: a.Type}
}

func (s *Site) isInRecord(place Place, record *intermediate.Record) bool {
	return slices.ContainsFunc(record.Affiliations, func(a intermediate.Affiliation) bool { return s.placeOf(a) == place })
}

// bridge keeps the person's live affiliations of a type while a wanted one of that type cannot be written.
// Otherwise a move to a unit that Cerebrum has yet to make would lock them out. It returns the case.
func (p Planner) bridge(wanted *target, person *Person, missing unwritableAffiliation) hrimport.Case {
	var kept []string
	for _, a := range person.Live(OurSource) {
		if a.Type != missing.kind {
			continue
		}
		kept = append(kept, p.Site.Describe(a))
		if !wanted.wants(a.Place) {
			wanted.affiliations = append(wanted.affiliations, a)
		}
	}
	wanted.retire = slices.DeleteFunc(wanted.retire, func(place Place) bool { return place.Type == missing.kind })
	if len(kept) > 0 {
		missing.why.Detail = "keeps " + strings.Join(kept, " and ") + " meanwhile"
	}
	return missing.why
}

// lead adds the leader groups. If Cerebrum lacks the unit, the person keeps those that they have.
func (p Planner) lead(wanted target, record *intermediate.Record, person *Person) []hrimport.Case {
	prefix := string(p.Site.Settings.LeaderGroupPrefix)
	if prefix == "" {
		return nil
	}
	var cases []hrimport.Case
	for _, stedkode := range record.LeaderOf {
		isThere := func(a intermediate.Affiliation) bool { return a.Stedkode == stedkode }
		var dfoID intermediate.ID
		if i := slices.IndexFunc(record.Affiliations, isThere); i >= 0 {
			dfoID = record.Affiliations[i].OrgUnit
		}
		if unit := p.Site.Units.find(dfoID, stedkode); unit != 0 {
			name := prefix + string(cmp.Or(p.Site.Units.Stedkode(unit), stedkode))
			wanted.values[groupSlot(name)] = member
			continue
		}
		wanted.values.copyFrom(person.values(), p.Site.isLeadership)
		// An affiliation there opens the same case.
		if !slices.ContainsFunc(record.ActiveAffiliations(), isThere) {
			cases = append(cases, hrimport.Case{Cause: MissingUnit, Subject: string(stedkode)})
		}
	}
	return cases
}

func (s *Site) isLeadership(key slot) bool {
	return key.Kind == groupKind && s.Settings.IsLeaderGroup(key.Name)
}

// reserve adds the memberships of a reserved person. We cannot see when the site's jobs stop reading the legacy group.
func (p Planner) reserve(wanted target, record *intermediate.Record) {
	if group := p.Site.Settings.ReservationGroup; record.Reserved && group != "" {
		wanted.values[groupSlot(group)] = member
	}
	p.reserveInLegacyGroup(wanted, record)
}

// removeEmptiedIDs deletes a national id or passport that HR has emptied, so that its true owner can have it.
// One that DFØ's answer merely lacks stays, and so does a leaver's.
func removeEmptiedIDs(wanted target, e Employee, person *Person) {
	nationalID := person.IDs[Sourced{OurSource, NationalID}]
	losesNationalID := nationalID != "" && e.Record.IDs.NationalID == ""
	losesPassport := person.IDs[Sourced{OurSource, Passport}] != "" && e.Record.IDs.Passport == ""
	if (!losesNationalID && !losesPassport) || !e.Record.IsCurrent() {
		return
	}
	source, err := dfo.DecodeSnapshot(e.Source)
	if err != nil {
		return // What is not known takes nothing away.
	}
	if losesNationalID && source.WithdrawsNationalID(nationalID) {
		wanted.ids[NationalID] = ""
	}
	if losesPassport && source.WithdrawsPassport() {
		wanted.ids[Passport] = ""
	}
}

// spareOthersIDs leaves out the ids that someone else holds, so that they stop nothing else.
func (p Planner) spareOthersIDs(wanted target, e Employee, person *Person) []hrimport.Case {
	var cases []hrimport.Case
	for _, kind := range slices.Sorted(maps.Keys(wanted.ids)) {
		holders := p.Directory.Holders[ExternalID{kind, wanted.ids[kind]}]
		other := slices.IndexFunc(holders, func(holder int64) bool { return holder != person.ID })
		if other < 0 || kind == EmployeeNumber {
			continue
		}
		delete(wanted.ids, kind)
		if e.Record.Active {
			detail := fmt.Sprintf("person %d has it", holders[other])
			cases = append(cases, hrimport.Case{Cause: IDTaken, Subject: kind, Detail: detail})
		}
	}
	return cases
}
