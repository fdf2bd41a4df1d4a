package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// AnswerRequest settles a case about who an employee is.
type AnswerRequest struct {
	Intent
	Case string
	// Same is the person in Cerebrum whom the employee is. With 0, the employee is none of those in the case.
	Same int64
}

// Answered is what came of an answer, or of withdrawing one.
type Answered struct {
	Answers []hrimport.Answer `json:"answers"`
	// Person is who the employee now is in Cerebrum, or 0.
	Person int64 `json:"person_id,omitzero"`
	// Unwritten means that the write has yet to follow.
	Unwritten bool `json:"write_pending"`
	// Cases are those that the employee now has.
	Cases []OpenCase `json:"cases"`
}

// Answers returns those that have been given about some employees or, with no ids, about all.
func (s *Service) Answers(ctx context.Context, actor Actor, ids []intermediate.ID) ([]hrimport.Answer, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	return s.Store.Answers(ctx, ids)
}

// Answer stores an answer for each person that a case names, and writes the employee.
func (s *Service) Answer(ctx context.Context, actor Actor, request AnswerRequest) (Answered, error) {
	cases, err := s.casesToChange(ctx, actor, CaseFilter{Names: []string{request.Case}})
	if err != nil {
		return Answered{}, err
	}
	if strings.TrimSpace(request.Why) == "" {
		return Answered{}, invalid("an answer needs a reason: say how you know")
	}
	if err := s.requireFreshProfile(ctx); err != nil {
		return Answered{}, err
	}
	open := cases[0]
	id := open.Affected[0].ID
	answers, err := s.answersTo(ctx, open, request.Same)
	if err != nil {
		return Answered{}, err
	}
	for i := range answers {
		answers[i].Employee = id
		answers[i].By = actor.Name()
		answers[i].Why = intermediate.Scrub(request.Why)
	}
	if request.DryRun {
		return Answered{Answers: answers}, nil
	}

	c := changeOfCases(request.Intent, "cases answer", cases)
	c.detail += describeAnswer(request.Same)
	err = s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.SaveAnswers(ctx, id, answers) })
	if err != nil {
		return Answered{}, err
	}
	run := importer.Run{Cause: "answer by " + actor.Name()}
	if open.Cause == hrimport.NumberReused {
		if err := s.Importer.Reconsider(ctx, run, id, time.Time{}); err != nil {
			return Answered{}, err
		}
	}
	if answers, err = s.Store.Answers(ctx, []intermediate.ID{id}); err != nil {
		return Answered{}, err
	}
	return s.writeAnswered(ctx, run, answers)
}

// answersTo returns one answer for each person that a case is about.
func (s *Service) answersTo(ctx context.Context, open OpenCase, same int64) ([]hrimport.Answer, error) {
	employee := open.Affected[0]
	if open.Cause == hrimport.NumberReused {
		return s.answersToReuse(ctx, employee.ID, same)
	}
	if err := s.checkAnswer(ctx, open, same); err != nil {
		return nil, err
	}
	record, err := s.record(ctx, employee.ID)
	if err != nil {
		return nil, err
	}
	var answers []hrimport.Answer
	for _, person := range employee.Persons {
		answers = append(answers, hrimport.Answer{Person: person, Same: person == same, About: record.Identity()})
	}
	return answers, nil
}

// answersToReuse answers for our record, and for the person who has the number in Cerebrum. Otherwise the writer
// would ask the same question again.
func (s *Service) answersToReuse(ctx context.Context, id intermediate.ID, same int64) ([]hrimport.Answer, error) {
	claimed, err := s.claimedIdentity(ctx, id)
	if err != nil {
		return nil, err
	}
	answers := []hrimport.Answer{{Same: same != 0, About: claimed}}
	isHolder := false
	if s.Writer != nil {
		found, err := s.Writer.Look(ctx, id, nil)
		if err != nil {
			return nil, err
		}
		holder := found.Person
		if holder != nil && holder.Identity().ContradictsSharedNumber(claimed) {
			answers = append(answers, hrimport.Answer{Person: holder.ID, Same: same != 0, About: claimed})
		}
		isHolder = holder != nil && holder.ID == same
	}
	if same != 0 && same != int64(id) && !isHolder {
		return nil, invalid("to say that it is the same person, give the employee number, %s", id)
	}
	return answers, nil
}

func (s *Service) claimedIdentity(ctx context.Context, id intermediate.ID) (intermediate.Identity, error) {
	source, err := s.Store.Source(ctx, id)
	if err != nil {
		return intermediate.Identity{}, err
	}
	snapshot, err := dfo.DecodeSnapshot(source.JSON)
	if err != nil {
		return intermediate.Identity{}, err
	}
	return hrimport.Rules{Profile: s.Importer.Profile}.Claimed(snapshot), nil
}

func describeAnswer(same int64) string {
	if same == 0 {
		return ": different"
	}
	return fmt.Sprint(": same as ", same)
}

func (s *Service) record(ctx context.Context, id intermediate.ID) (*intermediate.Record, error) {
	people, err := s.Store.People(ctx, []intermediate.ID{id})
	if err != nil {
		return nil, err
	}
	if len(people) == 0 {
		return nil, notFound("employee %s has no record", id)
	}
	return people[0].Record, people[0].Err
}

// checkAnswer refuses an answer that does not fit the case.
func (s *Service) checkAnswer(ctx context.Context, open OpenCase, same int64) error {
	employee := open.Affected[0]
	switch {
	case len(employee.Persons) == 0:
		return invalid("%s does not ask who someone is. %s", open.Name, open.Remedy).Then(open.Action)
	case len(open.Affected) > 1:
		return conflict("%s is about several employees, so one answer cannot settle it", open.Name)
	case same == 0:
		return s.requireNoHolderAmong(ctx, employee)
	case !slices.Contains(employee.Persons, same):
		named := strings.Trim(fmt.Sprint([]int64(employee.Persons)), "[]")
		return invalid("%s is not about person %d, but about %s", open.Name, same, named)
	case open.Cause == plan.TwoEmployeeNumbers:
		return conflict("one person cannot have two active employee numbers, so HR must end one of the employments")
	}
	return nil
}

// requireNoHolderAmong keeps "these are different people" from being taken to mean that the employee is none
// of them. That would take the number, and so the access, from the one who has it.
func (s *Service) requireNoHolderAmong(ctx context.Context, employee Affected) error {
	if len(employee.Persons) == 1 {
		return nil
	}
	if err := s.requireCerebrum(); err != nil {
		return err
	}
	found, err := s.Writer.Look(ctx, employee.ID, nil)
	if err != nil {
		return err
	}
	if holder := found.Person; holder != nil && slices.Contains(employee.Persons, holder.ID) {
		return conflict("person %d has the employee number now, so say which of the persons the employee is", holder.ID)
	}
	return nil
}

// WithdrawRequest takes back the answers about an employee.
type WithdrawRequest struct {
	Intent
	ID intermediate.ID
}

// WithdrawAnswers opens the case again. A person whom the employee was answered to be gets back what they had.
func (s *Service) WithdrawAnswers(ctx context.Context, actor Actor, request WithdrawRequest) (Answered, error) {
	if err := s.requireFor(ctx, actor, Operator, request.ID); err != nil {
		return Answered{}, err
	}
	if err := s.requireFreshProfile(ctx); err != nil {
		return Answered{}, err
	}
	employees := []intermediate.ID{request.ID}
	answers, err := s.Store.Answers(ctx, employees)
	if err != nil {
		return Answered{}, err
	}
	answers = slices.DeleteFunc(answers, func(a hrimport.Answer) bool { return a.Withdrawn })
	if len(answers) == 0 {
		return Answered{}, notFound("nothing has been answered about employee %s", request.ID)
	}
	if request.DryRun {
		return Answered{Answers: answers}, nil
	}
	c := change{Intent: request.Intent, action: "cases withdraw", employees: employees}
	err = s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.WithdrawAnswers(ctx, request.ID) })
	if err != nil {
		return Answered{}, err
	}
	run := importer.Run{Cause: "withdrawal by " + actor.Name()}
	if i := slices.IndexFunc(answers, hrimport.Answer.IsAboutRecord); i >= 0 {
		if err := s.Importer.Reconsider(ctx, run, request.ID, answers[i].At); err != nil {
			return Answered{}, err
		}
	}
	return s.writeAnswered(ctx, run, answers)
}

func (s *Service) writeAnswered(ctx context.Context, run importer.Run, answers []hrimport.Answer) (Answered, error) {
	id := answers[0].Employee
	if err := s.drain(ctx, run); err != nil {
		return Answered{}, fmt.Errorf("it is stored, and the daemon will write it when it can: %w", err)
	}
	writes, err := s.Store.Writes(ctx, []intermediate.ID{id})
	if err != nil {
		return Answered{}, err
	}
	enrolment := writes[0].Enrolment
	answered := Answered{Answers: answers, Person: enrolment.Entity, Unwritten: enrolment.Unwritten}
	answered.Cases, err = s.casesOf(ctx, id)
	return answered, err
}
