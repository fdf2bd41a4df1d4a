package intermediate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dfoimport/internal/calendar"
)

// Identity is what tells one human being from another. Its methods are the one place that decides whether two
// descriptions are of the same person. How much may differ depends on what else links the two.
// A value that either side lacks is no sign of anything.
type Identity struct {
	// Names are full names. Cerebrum has one from each source.
	Names     []string      `json:"names"`
	BirthDate calendar.Date `json:"birth_date"`
	// IDs are national ids and passports.
	IDs []string `json:"ids"`
}

// Identity returns who the record says that the person is.
func (r *Record) Identity() Identity {
	identity := Identity{BirthDate: r.BirthDate}
	if name := r.Name(); name != "" {
		identity.Names = []string{name}
	}
	for _, id := range []string{r.IDs.NationalID, r.IDs.Passport} {
		if id != "" {
			identity.IDs = append(identity.IDs, id)
		}
	}
	return identity
}

// String gives the first name and the birth date, and no id.
func (i Identity) String() string {
	name := "no name"
	if len(i.Names) > 0 {
		name = Scrub(i.Names[0])
	}
	return fmt.Sprintf("%s, born %s", name, cmp.Or(i.BirthDate.String(), "on an unknown day"))
}

// ContradictsSharedID is for two who are linked only by a national id or passport, which may be mistyped.
// Another birth date is enough for doubt, and so is a name with no part in common.
func (i Identity) ContradictsSharedID(other Identity) bool {
	if i.hasOtherBirthDate(other) {
		return true
	}
	return i.canCompareNames(other) && !i.hasNameLike(other) && !i.sharesNamePart(other)
}

// ContradictsSharedNumber is for two who have the same employee number. People marry, and HR corrects birth
// dates and ids, so only another birth date together with another name is a sign of someone else. While an id
// stays the same, a part of the name is enough.
func (i Identity) ContradictsSharedNumber(other Identity) bool {
	if !i.hasOtherBirthDate(other) || !i.canCompareNames(other) {
		return false
	}
	if i.sharesID(other) {
		return !i.hasNameLike(other) && !i.sharesNamePart(other)
	}
	return !i.anyNames(other, nameParts.agreesWith)
}

// Resembles is for two whom no id links. The same birth date and nearly the same name make it worth asking.
func (i Identity) Resembles(other Identity) bool {
	return !i.BirthDate.IsZero() && i.BirthDate == other.BirthDate && i.hasNameLike(other)
}

func (i Identity) hasOtherBirthDate(other Identity) bool {
	return !i.BirthDate.IsZero() && !other.BirthDate.IsZero() && i.BirthDate != other.BirthDate
}

func (i Identity) canCompareNames(other Identity) bool {
	return len(i.Names) > 0 && len(other.Names) > 0
}

func (i Identity) sharesID(other Identity) bool {
	return slices.ContainsFunc(i.IDs, func(id string) bool { return slices.Contains(other.IDs, id) })
}

func (i Identity) hasNameLike(other Identity) bool {
	return i.anyNames(other, nameParts.resembles)
}

func (i Identity) sharesNamePart(other Identity) bool {
	return i.anyNames(other, func(a, b nameParts) bool { return a.countShared(b) > 0 })
}

func (i Identity) anyNames(other Identity, match func(a, b nameParts) bool) bool {
	for _, name := range i.Names {
		for _, otherName := range other.Names {
			if strings.EqualFold(name, otherName) || match(partsOf(name), partsOf(otherName)) {
				return true
			}
		}
	}
	return false
}
