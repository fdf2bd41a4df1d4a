package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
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
	open := cases[0]
	if err := s.checkAnswer(ctx, open, request.Same); err != nil {
		return Answered{}, err
	}
	employee := open.Affected[0]
	record, err := s.record(ctx, employee.ID)
	if err != nil {
		return Answered{}, err
	}

	var answers []hrimport.Answer
	for _, person := range employee.Persons {
		answers = append(answers, hrimport.Answer{
			Employee: employee.ID, Person: person, Same: person == request.Same,
			About: record.Identity(), By: actor.Name(), Why: intermediate.Scrub(request.Why),
		})
	}
	if request.DryRun {
		return Answered{Answers: answers}, nil
	}
	c := changeOfCases(request.Intent, "cases answer", cases)
	c.detail += describeAnswer(request.Same)
	err = s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.SaveAnswers(ctx, employee.ID, answers) })
	if err != nil {
		return Answered{}, err
	}
	if answers, err = s.Store.Answers(ctx, []intermediate.ID{employee.ID}); err != nil {
		return Answered{}, err
	}
	return s.writeAnswered(ctx, employee.ID, answers)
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
	holder, err := s.Writer.Holder(ctx, employee.ID)
	if err != nil {
		return err
	}
	if holder != nil && slices.Contains(employee.Persons, holder.ID) {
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
	return s.writeAnswered(ctx, request.ID, answers)
}

func (s *Service) writeAnswered(ctx context.Context, id intermediate.ID, answers []hrimport.Answer) (Answered, error) {
	if err := s.drain(ctx); err != nil {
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
