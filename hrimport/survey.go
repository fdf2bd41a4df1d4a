package hrimport

import (
	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// Survey decides everyone in the census as if the store were empty, and counts the people whom each problem
// affects. It hands each record to visit, in order of id, and stops at its first error.
func (r Rules) Survey(census *dfo.Census, visit func(*intermediate.Record) error) (map[intermediate.Problem]int, error) {
	affected := map[intermediate.Problem]int{}
	for _, id := range census.IDs() {
		snapshot, _ := census.Snapshot(id)
		record := r.Decide(Input{ID: id, Source: snapshot}).Record
		if record == nil {
			continue
		}
		if err := visit(record); err != nil {
			return affected, err
		}
		for _, problem := range record.Problems {
			affected[problem]++
		}
	}
	return affected, nil
}
