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
	all, valid := map[string][]string{}, map[string][]string{}
	for _, unit := range units {
		from, to, dated := unit.validity()
		stedkoder := unit.stedkoder(keys)
		for _, id := range unit.values(keys.DFOID) {
			all[id.Code()] = append(all[id.Code()], stedkoder...)
			if dated && day.Within(from, to) {
				valid[id.Code()] = append(valid[id.Code()], stedkoder...)
			}
		}
	}
	index := Index{}
	for id, candidates := range all {
		if current, ok := valid[id]; ok {
			candidates = current
		}
		if len(candidates) > 0 && slices.Min(candidates) == slices.Max(candidates) {
			index[id] = candidates[0]
		}
	}
	return index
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
