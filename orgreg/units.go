// Package orgreg reads the register of organisational units, and finds the stedkode of a DFØ unit.
package orgreg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// Unit is what we use of an Orgreg unit, in Orgreg's own JSON form.
type Unit struct {
	ID        lenient.Value             `json:"ouId"`
	ValidFrom lenient.Value             `json:"validFrom,omitzero"`
	ValidTo   lenient.Value             `json:"validTo,omitzero"`
	Name      lenient.List[Name]        `json:"name,omitzero"`
	Keys      lenient.List[ExternalKey] `json:"externalKeys"`
}

// Name is a unit's name by language.
type Name struct {
	Bokmal  lenient.Value `json:"nob,omitzero"`
	Nynorsk lenient.Value `json:"nno,omitzero"`
	English lenient.Value `json:"eng,omitzero"`
}

// ExternalKey is a unit's id in another system.
type ExternalKey struct {
	SourceSystem lenient.Value `json:"sourceSystem"`
	Type         lenient.Value `json:"type"`
	Value        lenient.Value `json:"value"`
}

// Unreadable returns a name in no language.
func (Name) Unreadable() Name { return Name{} }

// Unreadable returns a key that matches nothing.
func (ExternalKey) Unreadable() ExternalKey { return ExternalKey{} }

// maxUnits is about fifty times what the largest university has.
const maxUnits = 100_000

// ReadUnits reads Orgreg's list. A bad unit costs only itself, and is among the faults.
func ReadUnits(r io.Reader) (units []Unit, faults []error, err error) {
	err = lenient.Document(r, func(dec *jsontext.Decoder) error {
		if dec.PeekKind() != '[' {
			return errors.New("is not a JSON array of Orgreg units")
		}
		number := 0
		return lenient.Each(dec, maxUnits, func() error {
			number++
			if dec.PeekKind() != '{' {
				faults = append(faults, fmt.Errorf("unit number %d is skipped: it is not an object", number))
				return dec.SkipValue()
			}
			var unit Unit
			if err := json.UnmarshalDecode(dec, &unit); err != nil {
				return err
			}
			// The dates only settle ties, so a typing error in one must not lock a whole unit out.
			if _, _, ok := unit.validity(); !ok {
				faults = append(faults, fmt.Errorf("unit %s has an unreadable validFrom or validTo, and loses to any valid unit with its DFØ id", unit.ID))
			}
			units = append(units, unit)
			return nil
		})
	})
	return units, faults, err
}

// CheckReplacement refuses a new list that looks like an accident at Orgreg, not a reorganisation.
func CheckReplacement(current, replacement []Unit, keys Keys, day calendar.Date) error {
	if len(replacement) == 0 {
		return errors.New("the list of units is empty")
	}
	present := make(map[string]bool, len(replacement))
	for _, unit := range replacement {
		present[unit.ID.Code()] = true
	}
	lost := 0
	for _, unit := range current {
		if !present[unit.ID.Code()] {
			lost++
		}
	}
	if lost = max(lost, len(current)-len(replacement)); lost*10 > len(current) {
		return fmt.Errorf("the list has lost %d of %d units, which is over a tenth", lost, len(current))
	}
	// A unit that is still listed, but without its keys, is as lost to us.
	before, after := len(NewIndex(current, keys, day)), len(NewIndex(replacement, keys, day))
	if after == 0 {
		return fmt.Errorf("no unit has both %s and %s, which orgreg_keys in the profile names; the list has %s", keys.DFOID, keys.Stedkode, keyTypes(replacement))
	}
	if (before-after)*10 > before && before-after > 1 {
		return fmt.Errorf("%d of %d units have lost their DFØ id or stedkode, which is over a tenth", before-after, before)
	}
	return nil
}

func keyTypes(units []Unit) string {
	var names []string
	for _, count := range CountKeys(units) {
		names = append(names, count.String())
	}
	return cmp.Or(strings.Join(names, ", "), "no keys")
}
