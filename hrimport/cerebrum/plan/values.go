package plan

import (
	"cmp"
	"slices"
)

// slot is the place of one plain value of a person. It is stored in trails.
type slot struct {
	Kind     slotKind `json:"kind"`
	Name     string   `json:"name,omitzero"`
	Language string   `json:"language,omitzero"`
}

type slotKind string

const (
	birthDateKind slotKind = "birth_date"
	genderKind    slotKind = "gender"
	nameKind      slotKind = "name"
	titleKind     slotKind = "title"
	phoneKind     slotKind = "phone"
	groupKind     slotKind = "group"
)

var (
	birthDateSlot = slot{Kind: birthDateKind}
	genderSlot    = slot{Kind: genderKind}
)

func nameSlot(variant string) slot         { return slot{Kind: nameKind, Name: variant} }
func titleSlot(kind, language string) slot { return slot{titleKind, kind, language} }
func phoneSlot(kind string) slot           { return slot{Kind: phoneKind, Name: kind} }
func groupSlot[S ~string](name S) slot     { return slot{Kind: groupKind, Name: string(name)} }

// member is the value of a group's slot.
const member = "member"

func compareSlots(a, b slot) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Language, b.Language))
}

// values has no entry, or "", for a value that is absent.
type values map[slot]string

// values returns those that we may write: our source's own, and those that have no source.
func (p *Person) values() values {
	present := values{
		birthDateSlot:       p.BirthDate.String(),
		genderSlot:          p.Gender,
		nameSlot(FirstName): p.Names[Sourced{OurSource, FirstName}],
		nameSlot(LastName):  p.Names[Sourced{OurSource, LastName}],
	}
	for _, title := range p.Titles {
		present[titleSlot(title.Kind, title.Language)] = title.Text
	}
	for _, contact := range p.Contacts {
		if contact.Source != OurSource {
			continue
		}
		// Two numbers of one type equal no wanted value, so they are replaced by one.
		key := phoneSlot(contact.Kind)
		if present[key] != "" {
			present[key] += ", "
		}
		present[key] += contact.Value
	}
	for _, group := range p.Groups {
		present[groupSlot(group)] = member
	}
	return present
}

// copyFrom makes the chosen slots equal to those of other.
func (v values) copyFrom(other values, chosen func(slot) bool) {
	for key := range v {
		if chosen(key) {
			delete(v, key)
		}
	}
	for key, value := range other {
		if chosen(key) {
			v[key] = value
		}
	}
}

// difference is a slot whose value is to change.
type difference struct {
	slot
	old, new string
}

func (v values) differences(wanted values) []difference {
	var all []difference
	for key, old := range v {
		if wanted[key] != old {
			all = append(all, difference{key, old, wanted[key]})
		}
	}
	for key, value := range wanted {
		if _, seen := v[key]; !seen && value != "" {
			all = append(all, difference{key, "", value})
		}
	}
	slices.SortFunc(all, func(a, b difference) int { return compareSlots(a.slot, b.slot) })
	return all
}
