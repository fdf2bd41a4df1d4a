package hrimport

import (
	"cmp"
	"fmt"
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// ProblemCounts says how many people each problem affects.
type ProblemCounts map[intermediate.Problem]int

// Survey decides everyone in the census as if the store were empty. It hands each record to visit, in order of
// id, and stops at its first error.
func (r Rules) Survey(census *dfo.Census, visit func(*intermediate.Record) error) (ProblemCounts, error) {
	counts := ProblemCounts{}
	for _, id := range census.IDs() {
		snapshot, _ := census.Snapshot(id)
		decision, err := r.Decide(Input{ID: id, Fetched: snapshot})
		if err != nil {
			return counts, err
		}
		record := decision.Record
		if record == nil {
			continue
		}
		if err := visit(record); err != nil {
			return counts, err
		}
		for _, problem := range record.Problems {
			counts[problem]++
		}
	}
	return counts, nil
}

// Describe lists the details of one kind of problem, those that affect most people first.
func (c ProblemCounts) Describe(code intermediate.ProblemCode) string {
	var problems []intermediate.Problem
	for problem := range c {
		if problem.Code == code {
			problems = append(problems, problem)
		}
	}
	slices.SortFunc(problems, func(a, b intermediate.Problem) int {
		return cmp.Or(cmp.Compare(c[b], c[a]), cmp.Compare(a.Detail, b.Detail))
	})

	var parts []string
	for _, problem := range problems {
		parts = append(parts, fmt.Sprintf("%s (%s)", problem.Detail, words.People(c[problem])))
	}
	return words.Some(parts, 20)
}
