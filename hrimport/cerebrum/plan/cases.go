package plan

import (
	"fmt"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

func conflict(why hrimport.Case) Decision {
	return Decision{Outcome: Conflict, Cases: []hrimport.Case{why}}
}

// Unreadable is the decision for an employee whose stored data cannot be read.
func Unreadable(id intermediate.ID, err error) Decision {
	return conflict(hrimport.Case{Cause: UnreadableRecord, Subject: id.String(), Detail: err.Error()})
}

func (p Planner) doubt(e Employee, link string, person int64) hrimport.Case {
	open := p.question(MayBeSomeoneElse, e, []int64{person})
	open.Detail += ", and " + link
	return open
}

func (p Planner) idsConflict(e Employee, persons []int64) hrimport.Case {
	return p.question(IDsConflict, e, persons)
}

func (p Planner) possibleDuplicate(e Employee, candidates []int64) hrimport.Case {
	return p.question(MayExistAlready, e, candidates)
}

func (p Planner) twoNumbers(e Employee, person *Person) hrimport.Case {
	open := p.question(TwoEmployeeNumbers, e, []int64{person.ID})
	open.Subject = person.Number()
	return open
}

// question is a case about who the employee is. It shows both sides.
func (p Planner) question(cause hrimport.Cause, e Employee, persons []int64) hrimport.Case {
	sides := []string{fmt.Sprintf("DFØ has %s", e.Record.Identity())}
	for _, person := range persons {
		sides = append(sides, fmt.Sprintf("person %d is %s", person, p.Directory.People[person].Identity()))
	}
	return hrimport.Case{Cause: cause, Subject: e.Record.ID.String(), Detail: strings.Join(sides, "; "), Persons: persons}
}
