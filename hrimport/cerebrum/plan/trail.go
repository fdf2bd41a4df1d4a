package plan

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"dfoimport/internal/lenient"
)

// trail is what we must remember of our writes to a person, chiefly for an undo. It is stored as JSON before
// the write that it describes commits. Add fields; rename none.
type trail struct {
	Values []overwritten `json:"values"`
	// Retired are the SAP affiliations that we have ended.
	Retired []Place `json:"retired"`
	// Unexplained are affiliations that the person had when we first met them, while their record had a gap.
	// The gap may hide what gives them, so they stay until it is mended.
	Unexplained []Place `json:"unexplained,omitempty"`
	// BeforeAnswer is the person as they were before someone answered that they are the employee.
	BeforeAnswer *earlierState `json:"before_answer,omitzero"`
}

type overwritten struct {
	Slot   slot   `json:"slot"`
	Before string `json:"before"`
	// Wrote ends with our last value. It also has the one before, in case that write never committed.
	Wrote []string `json:"wrote"`
}

// earlierState is all that we could overwrite on a person.
type earlierState struct {
	Values       []earlierValue       `json:"values"`
	IDs          map[string]string    `json:"ids"`
	Display      nameRows             `json:"display"`
	Affiliations []earlierAffiliation `json:"affiliations"`
}

type earlierValue struct {
	Slot  slot   `json:"slot"`
	Value string `json:"value"`
}

type earlierAffiliation struct {
	Place  Place  `json:"place"`
	Status string `json:"status"`
}

func decodeTrail(stored []byte) (*trail, error) {
	var t trail
	if err := json.Unmarshal(stored, &t); err != nil {
		return nil, fmt.Errorf("what is stored for an undo cannot be read: %w", err)
	}
	return &t, nil
}

func (t *trail) encode() []byte {
	encoded, _ := json.Marshal(t, json.Deterministic(true), lenient.Options) // It cannot fail on these types.
	return encoded
}

// note remembers what a plan overwrites and ends.
func (t *trail) note(plan *Plan) {
	for _, d := range plan.differences {
		t.noteValue(d)
	}
	for _, place := range plan.target.retire {
		if !slices.Contains(t.Retired, place) {
			t.Retired = append(t.Retired, place)
		}
	}
}

func (t *trail) noteValue(d difference) {
	first := overwritten{Slot: d.slot, Before: d.old, Wrote: []string{d.new}}
	i := slices.IndexFunc(t.Values, func(o overwritten) bool { return o.Slot == d.slot })
	switch {
	case i < 0:
		t.Values = append(t.Values, first)
	case slices.Contains(t.Values[i].Wrote, d.old):
		t.Values[i].Wrote = []string{d.old, d.new}
	default: // Someone else has written since, so theirs is the value to go back to.
		t.Values[i] = first
	}
}

func stateOf(p *Person) *earlierState {
	state := &earlierState{IDs: map[string]string{}, Display: nameRows{}}
	for key, name := range p.Names {
		if key.Source == CachedSource {
			state.Display[key.Kind] = name
		}
	}
	for _, d := range (values{}).differences(p.values()) {
		state.Values = append(state.Values, earlierValue{d.slot, d.new})
	}
	for key, id := range p.IDs {
		if key.Source == OurSource {
			state.IDs[key.Kind] = id
		}
	}
	for _, a := range p.Live(OurSource) {
		state.Affiliations = append(state.Affiliations, earlierAffiliation{a.Place, a.Status})
	}
	return state
}
