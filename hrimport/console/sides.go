package console

import (
	"slices"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// sideRow is one field, as DFØ, we and Cerebrum have it.
type sideRow struct {
	Field               string
	DFO, Ours, Cerebrum []string
	// Differs means that DFØ's answer gives something else than our record has.
	Differs bool
}

var sideFields = []struct {
	name     string
	record   func(*intermediate.Record) []string
	cerebrum func(*ops.CerebrumPerson) []string
}{{
	name:   "Name",
	record: func(r *intermediate.Record) []string { return stated(r.Name()) },
	cerebrum: func(p *ops.CerebrumPerson) []string {
		if p.NameSource == "" {
			return stated(p.Name)
		}
		return stated(p.Name + ", from " + p.NameSource)
	},
}, {
	name:     "Born",
	record:   func(r *intermediate.Record) []string { return stated(r.BirthDate.String()) },
	cerebrum: func(p *ops.CerebrumPerson) []string { return stated(p.BirthDate.String()) },
}, {
	name:     "Title",
	record:   func(r *intermediate.Record) []string { return stated(r.Titles.Work.NB) },
	cerebrum: func(p *ops.CerebrumPerson) []string { return stated(p.WorkTitle) },
}, {
	name: "Phones",
	record: func(r *intermediate.Record) []string {
		return append(stated(r.Contacts.Phone), stated(r.Contacts.Mobile)...)
	},
	cerebrum: func(p *ops.CerebrumPerson) []string { return p.Phones },
}, {
	name:     "Reserved",
	record:   func(r *intermediate.Record) []string { return stated(words.YesNo(r.Reserved)) },
	cerebrum: func(p *ops.CerebrumPerson) []string { return stated(words.YesNo(p.Reserved)) },
}, {
	name:     "Active affiliations",
	record:   activeIn,
	cerebrum: liveIn,
}}

// sidesOf leaves a side empty if it lacks the person.
func sidesOf(e *ops.Explanation) []sideRow {
	var rows []sideRow
	for _, f := range sideFields {
		row := sideRow{Field: f.name, Ours: f.record(e.Record)}
		if e.FromDFO != nil {
			row.DFO = f.record(e.FromDFO)
			row.Differs = !slices.Equal(row.DFO, row.Ours)
		}
		if e.InCerebrum != nil {
			row.Cerebrum = f.cerebrum(e.InCerebrum)
		}
		rows = append(rows, row)
	}
	return rows
}

func stated(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func activeIn(record *intermediate.Record) []string {
	var names []string
	for _, a := range record.ActiveAffiliations() {
		names = append(names, a.String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func liveIn(person *ops.CerebrumPerson) []string {
	var names []string
	for _, a := range person.Affiliations {
		if a.Live {
			names = append(names, a.String()+", from "+a.Source)
		}
	}
	return names
}
