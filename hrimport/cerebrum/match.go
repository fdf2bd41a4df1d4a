package cerebrum

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Outcome is what a record comes to in Cerebrum.
type Outcome string

// The outcomes.
const (
	Created   Outcome = "created"
	Matched   Outcome = "matched" // A person from another source gains the employee number.
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Conflict  Outcome = "conflict" // Nothing is written but, at most, a reservation.
	Undone    Outcome = "undone"
)

// job is one record on its way to Cerebrum.
type job struct {
	store.Write
	undo bool

	outcome Outcome
	// plan is nil if there is no person to write to.
	plan  *plan
	trail *trail
	cases []hrimport.Case
}

type externalID struct{ kind, value string }

// directory is the people that a batch's ids point to, under any source.
type directory struct {
	*site
	holders map[externalID][]int64
	people  map[int64]*person
	// employees has our records for the employee numbers that those people have.
	employees map[string]store.Write
}

func (s *site) lookUp(ctx context.Context, tx *sqlx.Tx, ours *store.Store, jobs []*job) (*directory, error) {
	var wanted postgres.Columns
	for _, j := range jobs {
		for kind, value := range s.externalIDs(j.Record) {
			wanted.Add(s.code(idTypes, kind), value)
		}
	}
	var hits []struct {
		Person int64  `db:"entity_id"`
		Kind   int    `db:"id_type"`
		Value  string `db:"external_id"`
	}
	// OFFSET 0 holds the planner to the index on external_id, which it may not trust while the table grows fast.
	err := wanted.Select(ctx, tx, &hits, `
		SELECT DISTINCT entity_id, id_type, external_id FROM unnest($1::numeric[], $2::text[]) AS wanted (kind, value),
		LATERAL (SELECT * FROM entity_external_id WHERE external_id = value OFFSET 0) AS hit
		WHERE id_type = kind AND entity_type = $3 ORDER BY 1`, s.code(entityTypes, "person"))
	if err != nil {
		return nil, err
	}
	d := &directory{site: s, holders: map[externalID][]int64{}, employees: map[string]store.Write{}}
	var ids []int64
	for _, hit := range hits {
		key := externalID{s.name(idTypes, hit.Kind), hit.Value}
		d.holders[key], ids = append(d.holders[key], hit.Person), append(ids, hit.Person)
	}
	if d.people, err = s.readPeople(ctx, tx, ids, true); err != nil {
		return nil, err
	}

	for _, j := range jobs {
		d.employees[j.ID.String()] = j.Write
	}
	var others []intermediate.ID
	for _, p := range d.people {
		number := p.ids[sourced{OurSource, employeeNumber}]
		if _, known := d.employees[number]; !known {
			if id, err := intermediate.ParseID(number); err == nil {
				others = append(others, id)
			}
		}
	}
	if len(others) == 0 {
		return d, nil
	}
	writes, err := ours.Writes(ctx, others)
	for _, write := range writes {
		d.employees[write.ID.String()] = write
	}
	return d, err
}

// find returns the holder of the employee number, if any, and everyone whom any of the record's ids points to.
func (d *directory) find(record *intermediate.Record) (holder *person, all []int64) {
	numbered := d.holders[externalID{employeeNumber, record.ID.String()}]
	for _, id := range numbered {
		if len(numbered) == 1 || d.people[id].ids[sourced{OurSource, employeeNumber}] == record.ID.String() {
			holder = d.people[id]
		}
	}
	all = slices.Concat(numbered, d.holders[externalID{nationalID, record.IDs.NationalID}], d.holders[externalID{passport, record.IDs.Passport}])
	slices.Sort(all)
	return holder, slices.Compact(all)
}

// decide chooses the person and the target for a job, and plans the difference.
func (d *directory) decide(j *job, units Units) error {
	holder, all := d.find(j.Record)
	p := holder
	if p == nil && len(all) == 1 && j.Active && !j.undo {
		p = d.people[all[0]]
	}
	active := j.Active && (p == nil || p.deceased.IsZero() || p.deceased >= d.today)
	j.outcome = Unchanged

	switch conflict := d.conflict(j.Record, p, all); {
	case j.undo && (holder == nil || j.Trail == nil):
		j.outcome = Undone
		return nil
	case j.undo:
		j.outcome = Undone
		return d.planJob(j, holder, func() target { return d.undoTarget(j.Record, holder, j.trail, active) })
	case !active && holder == nil:
		j.Deceased = j.Active
		return nil
	case active && conflict != nil:
		return d.block(j, holder, *conflict)
	case p == nil:
		j.outcome, p = Created, newPerson(0)
	case holder == nil:
		j.outcome = Matched
	}

	j.Deceased = j.Active && !active
	err := d.planJob(j, p, func() (t target) {
		t, j.cases = d.recordTarget(j.Record, p, active)
		d.spareOthersIDs(j, p, t)
		t.retire = units.replaced(d.site, p, t, active, j.MaintainedDays)
		d.leaveToLegacy(t, p)
		return t
	})
	if err == nil && j.outcome == Unchanged && len(j.plan.changes) > 0 {
		j.outcome = Updated
	}
	return err
}

func (d *directory) conflict(record *intermediate.Record, p *person, all []int64) *hrimport.Case {
	if len(all) > 1 {
		detail := "persons " + strings.Trim(fmt.Sprint(all), "[]")
		return &hrimport.Case{Cause: hrimport.IDsConflict, Subject: record.ID.String(), Detail: detail}
	}
	if p == nil {
		if lacking := record.LacksForCreation(); lacking != "" {
			return &hrimport.Case{Cause: hrimport.CannotCreate, Subject: record.ID.String(), Detail: "no " + lacking}
		}
		return nil
	}
	other := p.ids[sourced{OurSource, employeeNumber}]
	// Of a number that we have never fetched, only Cerebrum can tell.
	isActive := len(p.live(OurSource)) > 0
	if employee, known := d.employees[other]; known {
		isActive = employee.Active
	}
	if other != "" && other != record.ID.String() && isActive {
		return &hrimport.Case{Cause: hrimport.TwoEmployeeNumbers, Subject: other, Detail: fmt.Sprint("person ", p.id)}
	}
	return nil
}

// block writes nothing but a reservation, which no case may hold up.
func (d *directory) block(j *job, holder *person, why hrimport.Case) error {
	j.outcome, j.cases, j.plan, j.trail = Conflict, []hrimport.Case{why}, nil, nil
	if holder == nil {
		return nil
	}
	err := d.planJob(j, holder, func() target {
		t := unchanged(holder)
		d.reserve(t, j.Record)
		return t
	})
	if err == nil {
		j.plan.unconfirmed = false
	}
	return err
}

// spareOthersIDs leaves out the ids that someone else holds, so that they stop neither a leaver nor, if they
// are only extra ids, anything at all.
func (d *directory) spareOthersIDs(j *job, p *person, t target) {
	for _, kind := range slices.Sorted(maps.Keys(t.ids)) {
		holders := d.holders[externalID{kind, t.ids[kind]}]
		if other := slices.IndexFunc(holders, func(id int64) bool { return id != p.id }); other >= 0 {
			delete(t.ids, kind)
			if j.Active {
				j.cases = append(j.cases, hrimport.Case{Cause: hrimport.IDTaken, Subject: kind, Detail: fmt.Sprint("person ", holders[other])})
			}
		}
	}
}

func (d *directory) planJob(j *job, p *person, choose func() target) (err error) {
	stored := j.Trail
	// A rehire takes over the person, and with them what was overwritten under the old number.
	if number := p.ids[sourced{OurSource, employeeNumber}]; number != j.ID.String() {
		stored = d.employees[number].Trail
	}
	if j.trail, err = openTrail(stored, p); err != nil {
		return err
	}
	t := choose()
	j.plan = d.plan(p, t)
	if j.undo {
		return nil
	}
	for _, difference := range j.plan.differences {
		j.trail.note(difference)
	}
	for _, retired := range t.retire {
		if !slices.Contains(j.trail.Retired, retired) {
			j.trail.Retired = append(j.trail.Retired, retired)
		}
	}
	return nil
}

// claims keeps two records in one batch from both writing to, or both creating, the same person.
type claims map[externalID]intermediate.ID

// take returns the employee who has already claimed the person or one of the ids, or 0.
func (c claims) take(j *job) intermediate.ID {
	if j.plan == nil {
		return 0
	}
	var keys []externalID
	if id := j.plan.person.id; id != 0 {
		keys = append(keys, externalID{"entity", fmt.Sprint(id)})
	}
	for kind, value := range j.plan.target.ids {
		if value != "" {
			keys = append(keys, externalID{kind, value})
		}
	}
	for _, key := range keys {
		if c[key] != 0 {
			return c[key]
		}
	}
	for _, key := range keys {
		c[key] = j.ID
	}
	return 0
}
