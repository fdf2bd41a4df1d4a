package cerebrum

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// slot is the place of one plain value of a person. It is stored in trails.
type slot struct {
	Kind     slotKind `json:"kind"`
	Name     string   `json:"name,omitzero"`
	Language string   `json:"language,omitzero"`
}

type slotKind string

const (
	birthDateSlot slotKind = "birth_date"
	genderSlot    slotKind = "gender"
	nameSlot      slotKind = "name"
	titleSlot     slotKind = "title"
	phoneSlot     slotKind = "phone"
	groupSlot     slotKind = "group"
)

// member is the value of a groupSlot.
const member = "member"

func compareSlots(a, b slot) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Language, b.Language))
}

// values has no entry, or "", for a value that is absent.
type values map[slot]string

// values returns those that we may write: DFO_SAP's own, and those that have no source.
func (p *person) values() values {
	present := maps.Clone(p.titles)
	present[slot{Kind: birthDateSlot}], present[slot{Kind: genderSlot}] = p.birthDate.String(), p.gender
	for _, variant := range []string{firstName, lastName} {
		present[slot{Kind: nameSlot, Name: variant}] = p.names[sourced{OurSource, variant}]
	}
	for _, c := range p.contacts {
		if key := (slot{Kind: phoneSlot, Name: c.kind}); c.source == OurSource {
			present[key] = strings.TrimPrefix(present[key]+", "+c.value, ", ")
		}
	}
	for _, group := range p.groups {
		present[slot{Kind: groupSlot, Name: group}] = member
	}
	return present
}

// difference is a slot whose value is to change.
type difference struct {
	slot
	old, new string
}

func (v values) differences(wanted values) (all []difference) {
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

// trail is what an undo needs. It is stored, as JSON, before the write that it describes commits.
type trail struct {
	Values []overwritten `json:"values"`
	// Inherited means that Cerebrum's own DFØ import maintained the person before us.
	Inherited bool `json:"inherited"`
	// Retired are the SAP affiliations that we have ended.
	Retired []place `json:"retired"`
}

type overwritten struct {
	Slot   slot   `json:"slot"`
	Before string `json:"before"`
	// Wrote ends with our last value. It also has the one before, in case that write never committed.
	Wrote []string `json:"wrote"`
}

// openTrail reads a stored trail, or begins one.
func openTrail(stored []byte, p *person) (*trail, error) {
	var t trail
	if len(stored) > 0 {
		return &t, json.Unmarshal(stored, &t)
	}
	t.Inherited = len(p.live(OurSource)) > 0
	return &t, nil
}

func (t *trail) note(d difference) {
	i := slices.IndexFunc(t.Values, func(o overwritten) bool { return o.Slot == d.slot })
	switch {
	case i < 0:
		t.Values = append(t.Values, overwritten{d.slot, d.old, []string{d.new}})
	case slices.Contains(t.Values[i].Wrote, d.old):
		t.Values[i].Wrote = []string{d.old, d.new}
	default: // Someone else has written since, so theirs is the value to go back to.
		t.Values[i] = overwritten{d.slot, d.old, []string{d.new}}
	}
}
