package orgreg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// KeyType is one kind of external key. Both parts must match: test and production ids sit on the same unit.
type KeyType struct{ SourceSystem, Type string }

func (k KeyType) String() string { return k.SourceSystem + "/" + k.Type }

// ParseKeyType reads sourceSystem/type.
func ParseKeyType(text string) (KeyType, error) {
	system, kind, _ := strings.Cut(text, "/")
	key := KeyType{strings.TrimSpace(system), strings.TrimSpace(kind)}
	if key.SourceSystem == "" || key.Type == "" {
		return key, errors.New("must be sourceSystem/type, such as dfo_sap/dfo_org_id")
	}
	return key, nil
}

// Keys says which external keys an institution uses.
type Keys struct{ DFOID, Stedkode KeyType }

// Index gives the stedkode of each DFØ unit that has exactly one on some day. DFØ ids have no leading zeros.
type Index map[string]string

// NewIndex returns the index for a day. Of the units that share a DFØ id, those valid on the day win.
func NewIndex(units []Unit, keys Keys, day calendar.Date) Index {
	byID := map[string][]Unit{}
	for _, unit := range units {
		for _, id := range unit.values(keys.DFOID) {
			byID[id.Code()] = append(byID[id.Code()], unit)
		}
	}
	index := Index{}
	for id, sharing := range byID {
		var stedkoder []string
		for _, unit := range inForce(sharing, day) {
			stedkoder = append(stedkoder, unit.stedkoder(keys)...)
		}
		if len(stedkoder) > 0 && slices.Min(stedkoder) == slices.Max(stedkoder) {
			index[id] = stedkoder[0]
		}
	}
	return index
}

// inForce returns the units that are valid on a day, or all of them if none is. A unit's last day may also be
// its successor's first, and the successor then has that day.
func inForce(units []Unit, day calendar.Date) []Unit {
	var valid, lasting []Unit
	hasSuccessor := false
	for _, unit := range units {
		from, to, isDated := unit.validity()
		if !isDated || !day.Within(from, to) {
			continue
		}
		valid = append(valid, unit)
		if to != day {
			lasting = append(lasting, unit)
			hasSuccessor = hasSuccessor || from == day
		}
	}
	switch {
	case hasSuccessor:
		return lasting
	case len(valid) > 0:
		return valid
	}
	return units
}

// Changed returns the DFØ units whose stedkode differs in the other index.
func (x Index) Changed(other Index) []string {
	var changed []string
	for id, stedkode := range x {
		if other[id] != stedkode {
			changed = append(changed, id)
		}
	}
	for id := range other {
		if x[id] == "" {
			changed = append(changed, id)
		}
	}
	return changed
}

// Names returns the name of each unit by stedkode.
func Names(units []Unit, keys Keys) map[string]string {
	names := map[string]string{}
	for _, unit := range units {
		for _, stedkode := range unit.stedkoder(keys) {
			for _, name := range unit.Name {
				names[stedkode] = cmp.Or(name.Bokmal.String(), name.Nynorsk.String(), name.English.String())
			}
		}
	}
	return names
}

func (u Unit) validity() (from, to calendar.Date, ok bool) {
	from, fromOK := u.ValidFrom.Date()
	to, toOK := u.ValidTo.Date()
	return from, to, fromOK && toOK
}

func (u Unit) values(kind KeyType) []lenient.Value {
	var values []lenient.Value
	for _, key := range u.Keys {
		if key.SourceSystem.String() == kind.SourceSystem && key.Type.String() == kind.Type && key.Value.String() != "" {
			values = append(values, key.Value)
		}
	}
	return values
}

func (u Unit) stedkoder(keys Keys) []string {
	var stedkoder []string
	for _, value := range u.values(keys.Stedkode) {
		if number, err := strconv.ParseUint(value.String(), 10, 32); err == nil && number <= 999999 {
			stedkoder = append(stedkoder, fmt.Sprintf("%06d", number))
		}
	}
	return stedkoder
}
