package cerebrum

import (
	"context"
	"fmt"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// job is one record on its way to Cerebrum.
type job struct {
	write store.Write
	// unit is the stedkode by which the person is to be enrolled.
	unit intermediate.Stedkode
	undo bool
	// awaited is the case of someone who is not to be written until their unit is enrolled.
	awaited *hrimport.Case

	decision plan.Decision
	// rival is an earlier employee in the batch who writes to the same person, or gives out the same id.
	rival intermediate.ID
}

func employeeOf(write store.Write) plan.Employee {
	employee := plan.Employee{
		Record:         write.Record,
		Source:         write.Source,
		Trail:          write.Trail,
		Answers:        slices.DeleteFunc(slices.Clone(write.Answers), hrimport.Answer.IsAboutRecord),
		FetchedOn:      calendar.Of(write.FetchedAt),
		IsRefetched:    write.IsRefetched,
		IsNews:         write.IsNews,
		MaintainedDays: write.Enrolment.MaintainedDays,
	}
	for _, hold := range write.Holds {
		employee.Holds = append(employee.Holds, hold.Harm)
	}
	return employee
}

func (j *job) employee() plan.Employee {
	employee := employeeOf(j.write)
	employee.Undo = j.undo
	return employee
}

// decide reads what Cerebrum has about the jobs' people, and gives each job its decision. The writer and
// every preview go through it.
func (w *Writer) decide(ctx context.Context, tx *tables.Tx, cutover plan.Cutover, jobs []*job, claimed claims) (plan.Planner, error) {
	var employees []plan.Employee
	for _, j := range jobs {
		if j.write.Err == nil {
			employees = append(employees, j.employee())
		}
	}
	directory, err := w.readDirectory(ctx, tx, employees)
	if err != nil {
		return plan.Planner{}, err
	}

	planner := plan.Planner{Site: tx.Site, Directory: directory, Cutover: cutover}
	for _, j := range jobs {
		if j.write.Err != nil {
			j.decision = plan.Unreadable(j.write.ID, j.write.Err)
			continue
		}
		j.decision = planner.Decide(j.employee())
		j.rival = claimed.take(j)
	}
	return planner, nil
}

func (w *Writer) readDirectory(ctx context.Context, tx *tables.Tx, employees []plan.Employee) (*plan.Directory, error) {
	var ids []plan.ExternalID
	var answered []int64
	for _, e := range employees {
		for kind, value := range w.config.ExternalIDs(e.Record) {
			ids = append(ids, plan.ExternalID{Kind: kind, Value: value})
		}
		for _, answer := range e.Answers {
			answered = append(answered, answer.Person)
		}
	}
	directory := &plan.Directory{}
	var err error
	if directory.Holders, err = tx.Holders(ctx, ids); err != nil {
		return nil, err
	}
	if directory.Namesakes, err = findNamesakes(ctx, tx, directory, employees); err != nil {
		return nil, err
	}

	var persons []int64
	for _, holders := range directory.Holders {
		persons = append(persons, holders...)
	}
	for _, namesakes := range directory.Namesakes {
		persons = append(persons, namesakes...)
	}
	if directory.People, err = tx.PeopleWithAccounts(ctx, slices.Concat(persons, answered)); err != nil {
		return nil, err
	}
	for _, id := range persons {
		if directory.People[id] == nil {
			return nil, fmt.Errorf("person %d was deleted while we read it", id)
		}
	}
	directory.Employees, err = w.readOtherNumbers(ctx, directory, employees)
	return directory, err
}

// findNamesakes returns, for each employee who may be new, the persons who resemble them.
func findNamesakes(
	ctx context.Context, tx *tables.Tx, directory *plan.Directory, employees []plan.Employee,
) (map[intermediate.ID][]int64, error) {
	newcomers := map[calendar.Date][]*intermediate.Record{}
	var days []calendar.Date
	for _, e := range employees {
		if directory.MayBeNew(e) {
			newcomers[e.Record.BirthDate] = append(newcomers[e.Record.BirthDate], e.Record)
			days = append(days, e.Record.BirthDate)
		}
	}
	born, err := tx.BornOn(ctx, days)
	if err != nil {
		return nil, err
	}

	namesakes := map[intermediate.ID][]int64{}
	for _, person := range born {
		identity := intermediate.Identity{Names: []string{person.Name}, BirthDate: person.Born}
		for _, record := range newcomers[person.Born] {
			if identity.Resembles(record.Identity()) {
				namesakes[record.ID] = append(namesakes[record.ID], person.Person)
			}
		}
	}
	for id, persons := range namesakes {
		slices.Sort(persons)
		namesakes[id] = slices.Compact(persons)
	}
	return namesakes, nil
}

// readOtherNumbers returns our side of each employee number that the directory's people have.
func (w *Writer) readOtherNumbers(
	ctx context.Context, directory *plan.Directory, employees []plan.Employee,
) (map[string]plan.Employee, error) {
	known := map[string]plan.Employee{}
	for _, e := range employees {
		known[e.Record.ID.String()] = e
	}
	var others []intermediate.ID
	for _, person := range directory.People {
		id, err := intermediate.ParseID(person.Number())
		if _, isKnown := known[person.Number()]; err == nil && !isKnown {
			others = append(others, id)
		}
	}
	if len(others) == 0 {
		return known, nil
	}

	writes, err := w.store.Writes(ctx, others)
	if err != nil {
		return nil, err
	}
	for _, write := range writes {
		if write.Err == nil {
			known[write.ID.String()] = employeeOf(write)
		}
	}
	return known, nil
}

// claims keeps two records in one batch from both writing to, or both creating, the same person.
type claims map[plan.ExternalID]intermediate.ID

// take returns the employee who has already claimed the job's person or one of its ids, or 0.
func (c claims) take(j *job) intermediate.ID {
	planned := j.decision.Plan
	if planned == nil {
		return 0
	}
	keys := planned.Claims()
	if planned.Person.ID != 0 {
		keys = append(keys, plan.ExternalID{Kind: "entity", Value: fmt.Sprint(planned.Person.ID)})
	}
	for _, key := range keys {
		if rival := c[key]; rival != 0 {
			return rival
		}
	}
	for _, key := range keys {
		c[key] = j.write.ID
	}
	return 0
}
