package cerebrum

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Preview is what a step would do.
type Preview struct {
	Outcomes map[plan.Outcome]int `json:"outcomes"`
	Tally    hrimport.Tally       `json:"tally"`
	// People leaves out those with nothing to tell.
	People    []Previewed `json:"people"`
	Leftovers []Leftover  `json:"leftovers"`
}

// Previewed is what a step would do to one person.
type Previewed struct {
	ID      intermediate.ID `json:"id"`
	Name    string          `json:"name"`
	Outcome plan.Outcome    `json:"outcome"`
	Person  int64           `json:"person_id,omitzero"`
	Cases   []string        `json:"cases,omitempty"`
	// NearMatches are those in Cerebrum whose likeness keeps the employee from being created.
	NearMatches []string              `json:"near_matches,omitempty"`
	Changes     []intermediate.Change `json:"changes,omitempty"`
	plan.Outlook
}

// previewer gathers a Preview, a page of people at a time.
type previewer struct {
	preview     Preview
	withChanges bool
	// atTheEnd is the cutover once every unit is retired, or nil if the step itself is the end.
	atTheEnd *plan.Cutover
	// retired has the SAP affiliations that the step would end, by person.
	retired map[int64][]plan.Place
}

// Preview plans a step in a read-only transaction, as if the configuration permitted it.
func (w *Writer) Preview(ctx context.Context, step Step, withChanges bool) (*Preview, error) {
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return nil, err
	}
	progress.Units = step.after(progress.Units)
	g := gate{Progress: progress, permit: w.config.Write}
	if step.To == store.Enrolled {
		g.permit = slices.Concat(g.permit, Permit(step.Prefixes))
	}

	p := &previewer{withChanges: withChanges, retired: map[int64][]plan.Place{}}
	p.preview.Outcomes = map[plan.Outcome]int{}
	p.preview.Tally = hrimport.Tally{}
	if err := w.db.Rehearse(ctx, func(tx *tables.Tx) error { return w.rehearse(ctx, tx, g, step, p) }); err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return &p.preview, nil
}

func (w *Writer) rehearse(ctx context.Context, tx *tables.Tx, g gate, step Step, p *previewer) error {
	if err := w.findAwaiting(ctx, tx, &g); err != nil {
		return err
	}
	cutover := g.cutover(tx.Site)
	cutover.AssumesLegacyStopped = step.To == store.Retired
	if step.To == store.Enrolled {
		p.atTheEnd = new(tx.Site.AllRetired())
	}
	claimed := claims{}
	err := w.store.EachWrite(ctx, func(writes []store.Write) error {
		jobs := jobsToPreview(g, step, writes)
		planner, err := w.decide(ctx, tx, cutover, jobs, claimed)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			p.add(j, planner)
		}
		return nil
	})
	if err != nil || step.To != store.Retired {
		return err
	}
	leftovers, err := w.findLeftovers(ctx, tx, cutover)
	p.addLeftovers(leftovers)
	return err
}

func jobsToPreview(g gate, step Step, writes []store.Write) []*job {
	var jobs []*job
	for _, write := range writes {
		if j := g.admit(write); j != nil && j.awaited == nil && step.concerns(write) {
			// What a fresh fetch would bring cannot be known here, so the stored record must do.
			j.write.IsRefetched = true
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (p *previewer) add(j *job, planner plan.Planner) {
	decision := j.decision
	isNewToCerebrum := decision.Outcome == plan.Created || decision.Outcome == plan.Matched
	if j.rival != 0 && isNewToCerebrum {
		// The real run writes the rival first, and then finds the rival's number on the person.
		open := hrimport.Case{Cause: plan.TwoEmployeeNumbers, Subject: j.rival.String()}
		decision = plan.Decision{Outcome: plan.Conflict, Cases: []hrimport.Case{open}}
	}
	p.preview.Outcomes[decision.Outcome]++
	p.preview.Tally.Add(decision.Tally())

	row := Previewed{ID: j.write.ID, Outcome: decision.Outcome, Outlook: p.outlook(j, decision, planner)}
	if decision.Outcome == plan.Unchanged && len(decision.Cases) == 0 && row.Outlook.IsEmpty() {
		return
	}
	if j.write.Record != nil {
		row.Name = intermediate.Scrub(j.write.Record.Name())
	}
	for _, open := range decision.Cases {
		row.Cases = append(row.Cases, strings.TrimSpace(open.Name()+" "+open.Detail))
		if open.Cause == plan.MayExistAlready {
			row.NearMatches = describePersons(planner.Directory, open.Persons)
		}
	}
	if planned := decision.Plan; planned != nil {
		row.Person = planned.Person.ID
		p.noteRetired(planned)
		if p.withChanges {
			row.Changes = planner.Site.DescribeChanges(planned.Changes)
		}
	}
	p.preview.People = append(p.preview.People, row)
}

// outlook looks past an enrolment to the retirement, since what is enrolled now decides what happens then.
func (p *previewer) outlook(j *job, decision plan.Decision, planner plan.Planner) plan.Outlook {
	planned := decision.Plan
	if planned != nil && p.atTheEnd != nil && len(planned.Person.Live(plan.LegacySource)) > 0 {
		planner.Cutover = *p.atTheEnd
		planned = planner.Decide(j.employee()).Plan
	}
	if planned == nil || j.undo {
		return plan.Outlook{}
	}
	return planned.Outlook()
}

func describePersons(directory *plan.Directory, persons []int64) []string {
	var texts []string
	for _, id := range persons {
		texts = append(texts, fmt.Sprintf("person %d %s", id, directory.People[id].NameFrom(plan.CachedSource)))
	}
	return texts
}

func (p *previewer) noteRetired(planned *plan.Plan) {
	for _, change := range planned.Changes {
		if change.Type == plan.AffiliationRemove && change.Affiliation.Source == plan.LegacySource {
			p.retired[planned.Person.ID] = append(p.retired[planned.Person.ID], change.Affiliation.Place)
		}
	}
}

func (p *previewer) addLeftovers(leftovers []Leftover) {
	p.preview.Leftovers = slices.DeleteFunc(leftovers, func(l Leftover) bool {
		return slices.Contains(p.retired[l.Person], l.place)
	})
}
