package plan

import (
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// keepUnknownValues leaves alone what the record lacks only because DFØ has never told us. Cerebrum may have
// it from the import before us. With hiddenJob, a gap hides a position that Cerebrum knows of.
func (p Planner) keepUnknownValues(wanted target, e Employee, person *Person, hiddenJob bool) {
	present := person.values()
	wanted.values.copyFrom(present, func(key slot) bool {
		if present[key] == wanted.values[key] {
			return false
		}
		field, isEmpty := p.Site.origin(key, e.Record)
		followsMainJob := key.Name == WorkTitle || p.Site.isLeadership(key)
		return isEmpty && (field.IsUnknownIn(e.Record) || (hiddenJob && followsMainJob) || e.lacks(field))
	})
}

// lacks reports whether DFØ's answer had no key for a field.
func (e Employee) lacks(field dfo.Field) bool {
	source, err := dfo.DecodeSnapshot(e.Source)
	return err != nil || source.Lacks(field)
}

// keepUnstatedReservation ends an active person's reservation only if DFØ says so.
func (p Planner) keepUnstatedReservation(wanted target, e Employee, person *Person) {
	group := p.Site.Settings.ReservationGroup
	if e.Record.Reserved || !p.isActive(e, person) || !slices.Contains(person.Groups, string(group)) {
		return
	}
	source, err := dfo.DecodeSnapshot(e.Source)
	if err != nil || !source.WithdrawsReservation() {
		wanted.values[groupSlot(group)] = member
	}
}

// origin returns the field in DFØ that a slot comes from, and whether the record has no value for it.
func (s *Site) origin(key slot, record *intermediate.Record) (field dfo.Field, isEmpty bool) {
	switch s.recordField(key) {
	case intermediate.GenderField:
		return dfo.Gender, record.Gender == intermediate.UnknownGender
	case intermediate.FirstNameField:
		return dfo.FirstName, record.FirstName == ""
	case intermediate.LastNameField:
		return dfo.LastName, record.LastName == ""
	case intermediate.PhoneField:
		return dfo.Phone, record.Contacts.Phone == ""
	case intermediate.MobileField:
		return dfo.Mobile, record.Contacts.Mobile == ""
	case intermediate.PrivateMobileField:
		return dfo.PrivateMobile, record.Contacts.PrivateMobile == ""
	case intermediate.PersonalTitleField:
		return dfo.PersonalTitle, record.Titles.Personal.IsEmpty()
	case intermediate.WorkTitleField:
		return dfo.PositionCode, record.Titles.Work.IsEmpty()
	case intermediate.LeaderOfField:
		return dfo.Leader, len(record.LeaderOf) == 0
	}
	return "", false
}
