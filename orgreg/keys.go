package orgreg

import (
	"cmp"
	"slices"
)

// KeyCount is one kind of external key, with the value that each unit has for it.
type KeyCount struct {
	KeyType
	Values []string
}

// CountKeys returns every kind of key that the units have, by name.
func CountKeys(units []Unit) []KeyCount {
	values := map[KeyType][]string{}
	for _, unit := range units {
		for _, key := range unit.Keys {
			kind := KeyType{SourceSystem: key.SourceSystem.String(), Type: key.Type.String()}
			values[kind] = append(values[kind], key.Value.String())
		}
	}
	var counts []KeyCount
	for kind, all := range values {
		counts = append(counts, KeyCount{KeyType: kind, Values: all})
	}
	slices.SortFunc(counts, func(a, b KeyCount) int { return cmp.Compare(a.String(), b.String()) })
	return counts
}
