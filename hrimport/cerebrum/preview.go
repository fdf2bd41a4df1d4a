package cerebrum

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Preview is what a step would do.
type Preview struct {
	Outcomes map[Outcome]int `json:"outcomes"`
	// People leaves out those with nothing to tell.
	People    []Previewed `json:"people"`
	Leftovers []Leftover  `json:"leftovers"`
}

// Previewed is what a step would do to one person.
type Previewed struct {
	ID      intermediate.ID `json:"id"`
	Name    string          `json:"name"`
	Outcome Outcome         `json:"outcome"`
	Person  int64           `json:"person_id,omitzero"`
	Cases   []string        `json:"cases,omitempty"`
	// NearMatches are those in Cerebrum with the same birth date and nearly the same name as someone who would be created.
	NearMatches []string              `json:"near_matches,omitempty"`
	Changes     []intermediate.Change `json:"changes,omitempty"`
}

type previewer struct {
	*site
	Preview
	units       Units
	withChanges bool
	claimed     claims
	retired     map[Leftover]bool
}

// Preview plans a step in a read-only transaction, as if the configuration permitted it.
func (w *Writer) Preview(ctx context.Context, step Step, withChanges bool) (*Preview, error) {
	units, err := w.store.CutoverUnits(ctx)
	if err != nil {
		return nil, err
	}
	config := w.config
	if step.To == store.Enrolled {
		config.Write = slices.Concat(config.Write, Permit(step.Prefixes))
	}
	p := &previewer{units: step.after(units, config.Write), withChanges: withChanges, claimed: claims{}, retired: map[Leftover]bool{}}
	p.Outcomes = map[Outcome]int{}
	err = readOnly(ctx, w.db, func(tx *sqlx.Tx) (err error) {
		if p.site, err = readSiteForWriting(ctx, tx, config); err != nil {
			return err
		}
		err = w.store.EachWrite(ctx, func(writes []store.Write) error {
			var jobs []*job
			for _, write := range writes {
				if j := p.units.admit(write, config.Write); j != nil && step.concerns(write) {
					jobs = append(jobs, j)
				}
			}
			directory, err := p.lookUp(ctx, tx, w.store, jobs)
			if err != nil {
				return err
			}
			return p.add(ctx, tx, directory, jobs)
		})
		if err == nil && step.To == store.Retired {
			p.Leftovers, err = p.leftovers(ctx, tx, p.units)
			p.Leftovers = slices.DeleteFunc(p.Leftovers, func(l Leftover) bool { return p.retired[Leftover{Person: l.Person, place: l.place}] })
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return &p.Preview, nil
}

func (p *previewer) add(ctx context.Context, tx *sqlx.Tx, d *directory, jobs []*job) error {
	var birthDates []calendar.Date
	for _, j := range jobs {
		if err := d.decide(j, p.units); err != nil {
			return err
		}
		// The real run writes the other first, and then finds its number on the person.
		if j.Active && j.outcome != Conflict {
			if other := p.claimed.take(j); other != 0 && !j.undo {
				j.outcome, j.plan, j.cases = Conflict, nil, []hrimport.Case{{Cause: hrimport.TwoEmployeeNumbers, Subject: other.String()}}
			}
		}
		if j.outcome == Created {
			birthDates = append(birthDates, j.BirthDate)
		}
	}
	namesakes, err := p.bornOn(ctx, tx, birthDates)
	for _, j := range jobs {
		p.Outcomes[j.outcome]++
		row := Previewed{ID: j.ID, Name: j.Name(), Outcome: j.outcome}
		for _, open := range j.cases {
			row.Cases = append(row.Cases, strings.TrimSpace(open.Name()+" "+open.Detail))
		}
		for _, other := range namesakes[j.BirthDate] {
			if j.outcome == Created && j.Identity().Resembles(intermediate.Identity{Names: []string{other.name}, BirthDate: j.BirthDate}) {
				row.NearMatches = append(row.NearMatches, fmt.Sprintf("person %d %s", other.id, other.name))
			}
		}
		if j.plan != nil {
			if row.Person = j.plan.person.id; p.withChanges {
				row.Changes = p.describe(j.plan.changes)
			}
			for _, retired := range j.plan.target.retire {
				p.retired[Leftover{Person: row.Person, place: retired}] = true
			}
		}
		if j.outcome != Unchanged || len(j.cases) > 0 {
			p.People = append(p.People, row)
		}
	}
	return err
}

func (s *site) bornOn(ctx context.Context, tx *sqlx.Tx, dates []calendar.Date) (map[calendar.Date][]entity, error) {
	people := map[calendar.Date][]entity{}
	if len(dates) == 0 {
		return people, nil
	}
	var born calendar.Date
	var p entity
	return people, each(ctx, tx, `
		SELECT birth_date, person_id, name FROM person_info JOIN person_name USING (person_id)
		WHERE birth_date = ANY ($1::date[]) AND (source_system, name_variant) = ($2, $3)`,
		[]any{pq.Array(dates), s.code(sources, cachedSource), s.code(nameVariants, fullName)}, []any{&born, &p.id, &p.name},
		func() { people[born] = append(people[born], p) })
}
