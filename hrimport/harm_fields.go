package hrimport

import (
	"cmp"
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func (c change) isCurrent(record *intermediate.Record) bool { return record.IsCurrentOn(c.today) }

// isLeaving reports whether nothing but the end grace is left.
func (c change) isLeaving() bool {
	lastsUntilToday := func(a intermediate.Affiliation) bool { return !a.EndsBy(c.today.Add(-1)) }
	return len(c.record.RecheckOn) == 0 && !slices.ContainsFunc(c.record.Affiliations, lastsUntilToday)
}

// isPlannedMove reports whether the person has moved on a day that was stored.
func (c change) isPlannedMove() bool {
	hasCome := func(day calendar.Date) bool { return day <= c.today }
	return c.record.MainPosition != c.stored.MainPosition && slices.ContainsFunc(c.stored.RecheckOn, hasCome)
}

// isThroughout is false for a new hire, a rehire and a leaver.
func (c change) isThroughout() bool { return c.isCurrent(c.stored) && c.isCurrent(c.record) }

func (c change) findLostReservation() *Harm {
	if !c.stored.Reserved || c.record.Reserved || !c.isCurrent(c.record) {
		return nil
	}
	return &Harm{What: "the reservation against publication", Old: "reserved", New: "public"}
}

func (c change) holdReservation(Harm) { c.record.Reserved = true }

// findNewIdentity counts a leaver's ids, since Cerebrum keeps those. It counts all of someone who left earlier,
// since they may come back.
func (c change) findNewIdentity() *Harm {
	old, now := c.stored, c.record
	var found fieldHarm
	if c.isCurrent(now) || (!c.stored.IsCurrent() && now.Blocked != intermediate.Gone) {
		found.addIfReplaced(intermediate.FirstNameField, old.FirstName, now.FirstName)
		found.addIfReplaced(intermediate.LastNameField, old.LastName, now.LastName)
		if old.BirthDate != now.BirthDate {
			found.addIfReplaced(intermediate.BirthDateField, old.BirthDate.String(), now.BirthDate.String())
		}
		if old.Gender != intermediate.UnknownGender {
			found.addIfReplaced(intermediate.GenderField, string(old.Gender), string(now.Gender))
		}
	}
	found.addIfReplaced(intermediate.NationalIDField, old.IDs.NationalID, now.IDs.NationalID)
	found.addIfReplaced(intermediate.PassportField, old.IDs.Passport, now.IDs.Passport)
	return found.harm()
}

func (c change) findLeadership() *Harm {
	wasLeader := len(c.stored.LeaderOf) > 0
	isLeader := len(c.record.LeaderOf) > 0
	switch {
	case wasLeader == isLeader, !c.isThroughout(), c.isPlannedMove():
		return nil
	case wasLeader && c.isLeaving():
		return nil
	case isLeader && c.lackedMainUnit():
		return nil // The flag was there before the unit was.
	}
	found := fieldHarm{{
		Field: intermediate.LeaderOfField,
		Old:   words.Join(c.stored.LeaderOf, " "),
		New:   words.Join(c.record.LeaderOf, " "),
	}}
	return found.harm()
}

func (c change) lackedMainUnit() bool {
	return c.stored.HasGap() && !slices.ContainsFunc(c.stored.Affiliations, func(a intermediate.Affiliation) bool {
		return a.Position == c.stored.MainPosition && a.Stedkode != ""
	})
}

func (c change) findLostDetails() *Harm {
	old, now := c.stored, c.record
	if (old.Contacts == now.Contacts && old.Titles == now.Titles) || !c.isThroughout() || c.isLeaving() {
		return nil
	}
	var found fieldHarm
	found.addIfReplaced(intermediate.PhoneField, old.Contacts.Phone, now.Contacts.Phone)
	found.addIfReplaced(intermediate.MobileField, old.Contacts.Mobile, now.Contacts.Mobile)
	found.addIfReplaced(intermediate.PrivateMobileField, old.Contacts.PrivateMobile, now.Contacts.PrivateMobile)
	found.addIfEmptied(intermediate.PersonalTitleField, old.Titles.Personal, now.Titles.Personal)
	if !c.isPlannedMove() {
		found.addIfEmptied(intermediate.WorkTitleField, old.Titles.Work, now.Titles.Work)
	}
	return found.harm()
}

// fieldHarm gathers the plain values that one kind of harm changes.
type fieldHarm []intermediate.Change

func (f *fieldHarm) addIfReplaced(field, old, now string) {
	if old != "" && old != now {
		*f = append(*f, intermediate.Change{Field: field, Old: old, New: now})
	}
}

// addIfEmptied also counts a title that only loses a language. Another title is no harm, in any language.
func (f *fieldHarm) addIfEmptied(field string, old, now intermediate.Title) {
	isSameOrLess := (now.NB == "" || now.NB == old.NB) && (now.EN == "" || now.EN == old.EN)
	if isSameOrLess && old != now {
		*f = append(*f, intermediate.Change{Field: field, Old: old.String(), New: now.String()})
	}
}

func (f fieldHarm) harm() *Harm {
	if len(f) == 0 {
		return nil
	}
	var fields, before, after []string
	for _, masked := range intermediate.MaskChanges(f) {
		fields = append(fields, masked.Field)
		before = append(before, cmp.Or(masked.Old, "(none)"))
		after = append(after, cmp.Or(masked.New, "(none)"))
	}
	return &Harm{
		Fields: fields,
		What:   strings.Join(fields, ", "),
		Old:    strings.Join(before, ", "),
		New:    strings.Join(after, ", "),
	}
}

func (c change) holdFields(harm Harm) {
	old, now := c.stored, c.record
	for _, field := range harm.Fields {
		switch field {
		case intermediate.FirstNameField:
			now.FirstName = old.FirstName
		case intermediate.LastNameField:
			now.LastName = old.LastName
		case intermediate.BirthDateField:
			now.BirthDate = old.BirthDate
		case intermediate.GenderField:
			now.Gender = old.Gender
		case intermediate.NationalIDField:
			now.IDs.NationalID = old.IDs.NationalID
		case intermediate.PassportField:
			now.IDs.Passport = old.IDs.Passport
		case intermediate.PhoneField:
			now.Contacts.Phone = old.Contacts.Phone
		case intermediate.MobileField:
			now.Contacts.Mobile = old.Contacts.Mobile
		case intermediate.PrivateMobileField:
			now.Contacts.PrivateMobile = old.Contacts.PrivateMobile
		case intermediate.WorkTitleField:
			now.Titles.Work = old.Titles.Work
		case intermediate.PersonalTitleField:
			now.Titles.Personal = old.Titles.Personal
		case intermediate.LeaderOfField:
			now.LeaderOf = old.LeaderOf
		}
	}
}
