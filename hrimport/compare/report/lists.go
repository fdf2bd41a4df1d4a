package report

import (
	"slices"

	"dfoimport/hrimport/compare"
)

// list is a set of people that the page can show, beside those of a verdict, reason, field or unit.
type list struct {
	Key, Title string
	People     []*compare.Person
}

// The keys of the lists that are not a concern.
const (
	listAccepted  = "accepted"
	listTooRecent = "too-recent"
	listGrace     = "grace"
	listNew       = "new"
	listFixed     = "fixed"
)

// First returns the people whom a summary names.
func (l list) First() []*compare.Person { return l.People[:min(listed, len(l.People))] }

// listsOf returns every list, also those that have nobody.
func listsOf(r *compare.Report, sections []section) []list {
	var lists []list
	add := func(key, title string, belongs func(*compare.Person) bool) {
		people := slices.DeleteFunc(slices.Clone(r.People), func(p *compare.Person) bool { return !belongs(p) })
		lists = append(lists, list{Key: key, Title: title, People: people})
	}
	for _, s := range sections {
		add(string(s.Concern), s.Title, func(p *compare.Person) bool { return len(p.With(s.Concern)) > 0 })
	}
	add(listAccepted, "Have accepted differences", func(p *compare.Person) bool {
		return p.Has(func(d compare.Difference) bool { return d.Accepted != "" })
	})
	add(listTooRecent, "Changed too recently to judge", func(p *compare.Person) bool { return p.TooRecent })
	add(listGrace, "The graces may explain a loss", func(p *compare.Person) bool {
		return p.Has(compare.Difference.AwaitsGrace)
	})
	if trend := r.Summary.Trend; trend != nil {
		add(listNew, "New faults since the last run", hasAnyOf(trend.New))
		add(listFixed, "Faults fixed since the last run", hasAnyOf(trend.Fixed))
	}
	return lists
}

func hasAnyOf(faults []compare.KeptFault) func(*compare.Person) bool {
	has := map[string]bool{}
	for _, fault := range faults {
		has[fault.Who()] = true
	}
	return func(p *compare.Person) bool { return len(has) > 0 && has[p.Who()] }
}
