package cerebrum

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// target is the state that a person is to be brought to.
type target struct {
	// ids holds the DFO_SAP ids to set, by type. A type that is not here is left alone; "" deletes.
	ids    map[string]string
	values values
	// affiliations are DFO_SAP's, the main one first.
	affiliations []sourceAffiliation
	// retire and revive are SAP's.
	retire, revive []place
}

// unchanged is the target that a person already meets.
func unchanged(p *person) target { return target{values: p.values(), affiliations: p.live(OurSource)} }

// recordTarget is what a record asks for. Someone who is not active loses all but their ids, birth date and gender.
func (s *site) recordTarget(record *intermediate.Record, p *person, active bool) (target, []hrimport.Case) {
	t := target{ids: s.externalIDs(record), values: values{{Kind: birthDateSlot}: p.birthDate.String(), {Kind: genderSlot}: p.gender}}
	if legacyGroup := string(s.LegacyReservationGroup); slices.Contains(p.groups, legacyGroup) {
		t.values[slot{Kind: groupSlot, Name: legacyGroup}] = member
	}
	if !active {
		return t, nil
	}
	maps.Copy(t.values, values{
		{Kind: birthDateSlot}: cmp.Or(record.BirthDate, p.birthDate).String(), {Kind: genderSlot}: string(record.Gender),
		{nameSlot, firstName, ""}: record.FirstName, {nameSlot, lastName, ""}: record.LastName,
		{titleSlot, workTitle, "nb"}: record.Titles.Work.NB, {titleSlot, workTitle, "en"}: record.Titles.Work.EN,
		{titleSlot, personalTitle, "nb"}: record.Titles.Personal.NB, {titleSlot, personalTitle, "en"}: record.Titles.Personal.EN,
		{phoneSlot, "PHONE", ""}: record.Contacts.Phone, {phoneSlot, "MOBILE", ""}: record.Contacts.Mobile,
		{phoneSlot, "PRIVATEMOBILE", ""}: record.Contacts.PrivateMobile,
	})
	s.reserve(t, record)

	var cases []hrimport.Case
	findUnit := func(dfoID intermediate.ID, stedkode intermediate.Stedkode) int64 {
		unit := s.unit(dfoID, stedkode)
		if unit == 0 {
			cases = append(cases, hrimport.Case{Cause: hrimport.MissingUnit, Subject: string(stedkode)})
		}
		return unit
	}
	for _, a := range record.ActiveAffiliations() {
		at := place{findUnit(a.OrgUnit, a.Stedkode), a.Type}
		if s.code(statuses, a.Role.String()) == 0 {
			cases = append(cases, hrimport.Case{Cause: hrimport.MissingCode, Subject: a.Role.String()})
		} else if at.Unit != 0 && !slices.ContainsFunc(t.affiliations, func(b sourceAffiliation) bool { return b.place == at }) {
			t.affiliations = append(t.affiliations, sourceAffiliation{place: at, source: OurSource, status: a.Status})
		}
	}
	for _, stedkode := range record.LeaderOf {
		var dfoID intermediate.ID
		if i := slices.IndexFunc(record.Affiliations, func(a intermediate.Affiliation) bool { return a.Stedkode == stedkode }); i >= 0 {
			dfoID = record.Affiliations[i].OrgUnit
		}
		if s.LeaderGroupPrefix == "" {
			break
		}
		if unit := findUnit(dfoID, stedkode); unit != 0 {
			t.values[slot{Kind: groupSlot, Name: string(s.LeaderGroupPrefix) + string(cmp.Or(s.stedkoder[unit], stedkode))}] = member
		}
	}
	return t, cases
}

// externalIDs has no entry for a national id that the record lacks, so none is deleted by omission.
func (s *site) externalIDs(record *intermediate.Record) map[string]string {
	ids := map[string]string{employeeNumber: record.ID.String(), nationalID: record.IDs.NationalID, passport: record.IDs.Passport}
	maps.DeleteFunc(ids, func(_, value string) bool { return value == "" })
	for field, kind := range s.ExtraIDs {
		ids[kind] = record.Extra[field]
	}
	return ids
}

// reserve adds the memberships of a reserved person. Publishing jobs read the legacy group until the switch is complete.
func (s *site) reserve(t target, record *intermediate.Record) {
	if record.Reserved && s.ReservationGroup != "" {
		t.values[slot{Kind: groupSlot, Name: string(s.ReservationGroup)}] = member
	}
	if record.Reserved && s.LegacyReservationGroup != "" && !s.Write.IsAll() {
		t.values[slot{Kind: groupSlot, Name: string(s.LegacyReservationGroup)}] = member
	}
}

func (c Config) isLeaderGroup(name string) bool {
	return c.LeaderGroupPrefix != "" && strings.HasPrefix(name, string(c.LeaderGroupPrefix)) &&
		name != string(c.ReservationGroup) && name != string(c.LegacyReservationGroup)
}

// leaveToLegacy keeps the values that have no source, or the two imports would overwrite each other every night.
func (s *site) leaveToLegacy(t target, p *person) {
	if s.Write.IsAll() || len(p.live(LegacySource)) == len(t.retire) {
		return
	}
	isShared := func(key slot) bool {
		return key.Kind == titleSlot || key.Kind == birthDateSlot || key.Kind == genderSlot || (key.Kind == groupSlot && s.isLeaderGroup(key.Name))
	}
	maps.DeleteFunc(t.values, func(key slot, _ string) bool { return isShared(key) })
	for key, value := range p.values() {
		if isShared(key) {
			t.values[key] = value
		}
	}
}

// undoTarget ends our affiliations, and restores each value that is still the one that we wrote. Someone
// who has since left gets no access or leadership back, and nobody is left unreserved.
func (s *site) undoTarget(record *intermediate.Record, p *person, written *trail, active bool) target {
	t := unchanged(p)
	// Cerebrum's own import would have made the same affiliations, and nothing would prompt it to do so again.
	if !written.Inherited {
		t.affiliations = nil
	}
	for _, value := range written.Values {
		switch key := value.Slot; {
		case !slices.Contains(value.Wrote, t.values[key]):
		case value.Before == "" && (key.Kind == birthDateSlot || key.Kind == genderSlot):
		case key.Kind == groupSlot && key.Name == string(s.LegacyReservationGroup):
		case key.Kind == groupSlot && s.isLeaderGroup(key.Name) && !active:
		default:
			t.values[key] = value.Before
		}
	}
	if !active {
		return t
	}
	t.revive = written.Retired
	group := s.LegacyReservationGroup
	if written.Inherited || group == "" {
		group = s.ReservationGroup
	}
	if record.Reserved && group != "" {
		t.values[slot{Kind: groupSlot, Name: string(group)}] = member
	}
	return t
}
