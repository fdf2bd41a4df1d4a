package plan

import (
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// keepUnknownValues leaves alone what the record lacks only because DFØ has never told us. Cerebrum may have
// it from the import before us. With hiddenJob, a gap hides a position that Cerebrum knows of.
func (p Planner) keepUnknownValues(wanted target, record *intermediate.Record, person *Person, hiddenJob bool) {
	if len(record.Problems) == 0 {
		return
	}
	wanted.values.copyFrom(person.values(), func(key slot) bool {
		field, isEmpty := p.Site.origin(key, record)
		followsMainJob := key.Name == WorkTitle || p.Site.isLeadership(key)
		return isEmpty && (field.IsUnknownIn(record) || (hiddenJob && followsMainJob))
	})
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
	switch {
	case key == genderSlot:
		return dfo.Gender, record.Gender == intermediate.UnknownGender
	case key == nameSlot(FirstName):
		return dfo.FirstName, record.FirstName == ""
	case key == nameSlot(LastName):
		return dfo.LastName, record.LastName == ""
	case key == phoneSlot("PHONE"):
		return dfo.Phone, record.Contacts.Phone == ""
	case key == phoneSlot("MOBILE"):
		return dfo.Mobile, record.Contacts.Mobile == ""
	case key == phoneSlot("PRIVATEMOBILE"):
		return dfo.PrivateMobile, record.Contacts.PrivateMobile == ""
	case key.Kind == titleKind && key.Name == PersonalTitle:
		return dfo.PersonalTitle, record.Titles.Personal == intermediate.Title{}
	case key.Kind == titleKind:
		return dfo.PositionCode, record.Titles.Work == intermediate.Title{}
	case s.isLeadership(key):
		return dfo.Leader, len(record.LeaderOf) == 0
	}
	return "", false
}
