package hrimport

import (
	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// Survey counts the people whom each problem would affect, if the census were imported into an empty store.
func (r Rules) Survey(census *dfo.Census) map[intermediate.Problem]int {
	affected := map[intermediate.Problem]int{}
	for _, id := range census.IDs() {
		snapshot, _ := census.Snapshot(id)
		if record := r.Decide(Input{ID: id, Source: snapshot}).Record; record != nil {
			for _, problem := range record.Problems {
				affected[problem]++
			}
		}
	}
	return affected
}
