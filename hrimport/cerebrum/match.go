package cerebrum

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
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
