package plan

import (
	"slices"

	"dfoimport/hrimport"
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
	Conflict  Outcome = "conflict" // Nothing is written but, at most, a reservation or an end of access.
	Undone    Outcome = "undone"
)

// Decision is what is to be done for one employee.
type Decision struct {
	Outcome Outcome
	// Plan is nil if there is no person to write to.
	Plan *Plan
	// Trail is to be stored before the plan commits. It is nil if the stored one is to stay.
	Trail []byte
	// Cases say what keeps all or a part from being written.
	Cases []hrimport.Case
	// Deceased means that the record is active, but that Cerebrum has the person as dead.
	Deceased bool
	// Again means that the plan only clears the way, and that the employee must then be decided anew.
	Again bool
	// Refetch means that the record may be older than Cerebrum's rows. It must be fetched afresh, and decided anew.
	Refetch bool
	// HandBack means that Cerebrum's own DFØ import is to get a task for the employee.
	HandBack bool
}

// Planner decides for the employees of one batch.
type Planner struct {
	Site      *Site
	Directory *Directory
	Cutover   Cutover
}

// Decide finds the employee's person, and plans the difference between that person and the record.
func (p Planner) Decide(e Employee) Decision {
	holder := p.Directory.Holder(e.Record.ID)
	switch {
	case e.Undo:
		return p.undo(e, holder)
	case holder != nil:
		return p.decideForHolder(e, holder)
	}
	return p.decideForNewcomer(e)
}

// decideForHolder is for an employee whose number a person in Cerebrum has.
func (p Planner) decideForHolder(e Employee, holder *Person) Decision {
	history, err := p.openTrail(e, holder)
	if err != nil {
		return Unreadable(e.Record.ID, err)
	}
	if history.BeforeAnswer != nil && wasWithdrawn(e, holder) {
		back := p.Site.plan(holder, p.stateBeforeAnswer(e, holder, history.BeforeAnswer))
		if len(back.Changes) > 0 {
			return Decision{Outcome: Updated, Plan: back, Again: true}
		}
		history.BeforeAnswer = nil
	}

	if e.Record.IsInDoubt() { // The import has opened the case.
		return p.partly(holder, p.blockedTarget(e, holder, history), history)
	}
	if e.isAnsweredToBe(holder.ID) {
		return p.write(e, holder, history)
	}
	if _, answeredOther := e.answerAbout(holder.ID); answeredOther {
		return p.takeNumberFrom(e, holder)
	}
	if others := p.Directory.noLongerRuledOut(e, holder); len(others) > 0 {
		return p.block(e, holder, history, p.question(AnswerWithdrawn, e, append(others, holder.ID)))
	}
	if holder.Identity().ContradictsSharedNumber(e.Record.Identity()) {
		return p.block(e, holder, history, p.doubt(e, "has this employee number", holder.ID))
	}
	if persons := p.Directory.pointedTo(e); len(persons) > 1 && p.isActive(e, holder) {
		return p.block(e, holder, history, p.idsConflict(e, persons))
	}
	return p.write(e, holder, history)
}

// takeNumberFrom is for a holder who is answered to be someone else.
func (p Planner) takeNumberFrom(e Employee, holder *Person) Decision {
	if holder.Number() == "" {
		return p.decideForNewcomer(e) // They have it from another source, which is not ours to change.
	}
	return Decision{Outcome: Updated, Plan: p.Site.plan(holder, p.withoutNumber(holder)), Again: true}
}

func wasWithdrawn(e Employee, holder *Person) bool {
	return slices.ContainsFunc(e.Answers, func(a hrimport.Answer) bool { return a.Person == holder.ID && a.Withdrawn })
}

// decideForNewcomer is for an employee whose number nobody in Cerebrum has.
func (p Planner) decideForNewcomer(e Employee) Decision {
	e = p.withoutHeldAccess(e, nil)
	if e.Record.IsInDoubt() {
		return Decision{Outcome: Unchanged}
	}
	// Someone who is not active is never created, and never matched by a national id.
	if !e.Record.Active {
		return p.reserveUnmatched(e)
	}
	if person := p.Directory.answeredPerson(e); person != nil {
		return p.match(e, person)
	}
	persons := p.Directory.pointedTo(e)
	if len(persons) > 1 {
		return conflict(p.idsConflict(e, persons))
	}
	if len(persons) == 1 {
		person := p.Directory.People[persons[0]]
		if person.Identity().ContradictsSharedID(e.Record.Identity()) {
			return conflict(p.doubt(e, "has this national id or passport", person.ID))
		}
		return p.match(e, person)
	}

	if lacking := e.Record.LacksForCreation(); lacking != "" {
		return conflict(hrimport.Case{Cause: CannotCreate, Subject: e.Record.ID.String(), Detail: "no " + lacking})
	}
	if candidates := p.Directory.candidates(e); len(candidates) > 0 {
		return conflict(p.possibleDuplicate(e, candidates))
	}
	decision := p.write(e, NewPerson(0), &trail{})
	decision.Outcome = Created
	return decision
}

// match gives the employee number to a person who lacks it.
func (p Planner) match(e Employee, person *Person) Decision {
	if !p.isActive(e, person) {
		return Decision{Outcome: Unchanged, Deceased: true}
	}
	if p.Directory.hasOtherActiveNumber(person, e.Record.ID) {
		return conflict(p.twoNumbers(e, person))
	}
	history, err := p.openTrail(e, person)
	if err != nil {
		return Unreadable(e.Record.ID, err)
	}
	decision := p.write(e, person, history)
	decision.Outcome = Matched
	return decision
}

// write brings a person to what the record says.
func (p Planner) write(e Employee, person *Person, history *trail) Decision {
	if history.BeforeAnswer == nil && e.isAnsweredToBe(person.ID) {
		history.BeforeAnswer = stateOf(person)
	}
	unheld := p.withoutHeldAccess(e, person)
	if (e.Record.Active && !unheld.Record.Active) || e.isKeptOutByAnOldEnd(person) {
		return p.onlyReserve(e, person, history)
	}
	wanted, cases := p.recordTarget(unheld, person, history)
	plan := p.Site.plan(person, wanted)
	if p.mayBeBehind(e, wanted, plan) {
		decision := p.onlyReserve(e, person, history)
		decision.Refetch = true
		return decision
	}
	history.note(plan)

	decision := Decision{Outcome: Unchanged, Plan: plan, Trail: history.encode(), Cases: cases}
	decision.Deceased = e.Record.Active && !p.isActive(e, person)
	if len(plan.Changes) > 0 {
		decision.Outcome = Updated
	}
	return decision
}

// block writes only what no case may hold up: a reservation, and an end of access.
func (p Planner) block(e Employee, holder *Person, history *trail, why hrimport.Case) Decision {
	decision := p.partly(holder, p.blockedTarget(e, holder, history), history)
	decision.Outcome = Conflict
	// Once the employment is over, and all of it is written, nobody needs to answer.
	if e.Record.IsCurrent() || len(why.Persons) == 0 {
		decision.Cases = []hrimport.Case{why}
	}
	return decision
}

// partly plans a target that is not the whole record. So it confirms nothing, and makes no group that it need not.
func (p Planner) partly(person *Person, wanted target, history *trail) Decision {
	plan := p.Site.plan(person, wanted)
	plan.Confirm = nil
	plan.Groups = plan.joinedGroups()
	history.note(plan)
	decision := Decision{Outcome: Unchanged, Plan: plan, Trail: history.encode()}
	if len(plan.Changes) > 0 {
		decision.Outcome = Updated
	}
	return decision
}

// Block is the decision for an employee whose plan Cerebrum's database has refused.
func (p Planner) Block(e Employee, why hrimport.Case) Decision {
	holder := p.Directory.Holder(e.Record.ID)
	if holder == nil {
		return conflict(why)
	}
	history, err := p.openTrail(e, holder)
	if err != nil {
		return conflict(why)
	}
	return p.block(e, holder, history, why)
}

func (p Planner) isActive(e Employee, person *Person) bool {
	return e.Record.Active && !person.isDeceased(p.Site.Today)
}

// openTrail returns the trail of the writes to a person, or begins one.
func (p Planner) openTrail(e Employee, person *Person) (*trail, error) {
	stored := e.Trail
	// A rehire takes over the person, and with them what was overwritten under the old number.
	isRehire := person.Number() != e.Record.ID.String()
	if isRehire {
		stored = p.Directory.Employees[person.Number()].Trail
	}
	if len(stored) == 0 {
		return p.beginTrail(e.Record, person), nil
	}
	history, err := decodeTrail(stored)
	if err == nil && isRehire {
		history.BeforeAnswer = nil
	}
	return history, err
}

func (p Planner) beginTrail(record *intermediate.Record, person *Person) *trail {
	history := &trail{}
	for _, a := range person.Live(OurSource) {
		if record.HasGap() && !p.Site.isInRecord(a.Place, record) {
			history.Unexplained = append(history.Unexplained, a.Place)
		}
	}
	return history
}
