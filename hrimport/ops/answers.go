package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// AnswerRequest settles a case about who an employee is.
type AnswerRequest struct {
	Case string
	// Same is the person in Cerebrum whom the employee is. With 0, the employee is none of those in the case.
	Same    int64
	By, Why string
	DryRun  bool
}

// Answered is what came of an answer, or of withdrawing one.
type Answered struct {
	Answers []hrimport.Answer `json:"answers"`
	// Person is who the employee now is in Cerebrum, or 0.
	Person int64 `json:"person_id,omitzero"`
	// Unwritten means that the write has yet to follow.
	Unwritten bool `json:"write_pending"`
	// Cases are those that the employee now has.
	Cases []store.OpenCase `json:"cases"`
}

// Answer stores an answer for each person that a case names, and writes the employee.
func (s *Service) Answer(ctx context.Context, request AnswerRequest) (Answered, error) {
	if strings.TrimSpace(request.Why) == "" {
		return Answered{}, refuse(Invalid, "an answer needs a reason: say how you know")
	}
	employee, err := s.findQuestion(ctx, request)
	if err != nil {
		return Answered{}, err
	}
	people, err := s.Store.People(ctx, []intermediate.ID{employee.ID})
	if err != nil {
		return Answered{}, err
	}
	if len(people) == 0 {
		return Answered{}, refuse(NotFound, "employee %s has no record", employee.ID)
	}

	var answers []hrimport.Answer
	for _, person := range employee.Persons {
		answers = append(answers, hrimport.Answer{
			Employee: employee.ID, Person: person, Same: person == request.Same,
			About: people[0].Identity(), By: request.By, Why: request.Why,
		})
	}
	if request.DryRun {
		return Answered{Answers: answers}, nil
	}
	if err := s.Store.SaveAnswers(ctx, employee.ID, answers); err != nil {
		return Answered{}, err
	}
	if answers, err = s.Store.Answers(ctx, []intermediate.ID{employee.ID}); err != nil {
		return Answered{}, err
	}
	return s.writeAnswered(ctx, employee.ID, answers)
}

// findQuestion returns the one employee in a case, if the answer fits it.
func (s *Service) findQuestion(ctx context.Context, request AnswerRequest) (store.Affected, error) {
	cases, err := s.Store.Cases(ctx, 0)
	if err != nil {
		return store.Affected{}, err
	}
	i := slices.IndexFunc(cases, func(open store.OpenCase) bool { return open.Name == request.Case })
	if i < 0 {
		return store.Affected{}, refuse(NotFound, "there is no open case %q", request.Case)
	}
	open := cases[i]
	employee := open.Affected[0]
	switch {
	case len(employee.Persons) == 0:
		err = refuse(Invalid, "%s does not ask who someone is. %s", open.Name, open.Remedy)
	case len(open.Affected) > 1:
		err = refuse(Conflict, "%s is about several employees, so one answer cannot settle it. %s", open.Name, open.Remedy)
	case request.Same == 0:
		err = s.requireNoHolderAmong(ctx, employee)
	case !slices.Contains(employee.Persons, request.Same):
		named := strings.Trim(fmt.Sprint([]int64(employee.Persons)), "[]")
		err = refuse(Invalid, "%s is not about person %d, but about %s", open.Name, request.Same, named)
	case open.Cause == hrimport.TwoEmployeeNumbers:
		err = refuse(Conflict, "one person cannot have two active employee numbers, so HR must end one of the employments")
	}
	return employee, err
}

// requireNoHolderAmong keeps "these are different people" from being taken to mean that the employee is none
// of them. That would take the number, and so the access, from the one who has it.
func (s *Service) requireNoHolderAmong(ctx context.Context, employee store.Affected) error {
	if len(employee.Persons) == 1 {
		return nil
	}
	holder, err := s.Writer.Holder(ctx, employee.ID)
	if err != nil {
		return err
	}
	if holder != nil && slices.Contains(employee.Persons, holder.ID) {
		return refuse(Conflict, "person %d has the employee number now, so say which of the persons the employee is", holder.ID)
	}
	return nil
}

// WithdrawAnswers takes back the answers about an employee. A person whom they were answered to be gets back
// what they had, and the case opens again.
func (s *Service) WithdrawAnswers(ctx context.Context, employee intermediate.ID, dryRun bool) (Answered, error) {
	answers, err := s.Store.Answers(ctx, []intermediate.ID{employee})
	if err != nil {
		return Answered{}, err
	}
	answers = slices.DeleteFunc(answers, func(a hrimport.Answer) bool { return a.Withdrawn })
	if len(answers) == 0 {
		return Answered{}, refuse(NotFound, "nothing has been answered about employee %s", employee)
	}
	if dryRun {
		return Answered{Answers: answers}, nil
	}
	if err := s.Store.WithdrawAnswers(ctx, employee); err != nil {
		return Answered{}, err
	}
	return s.writeAnswered(ctx, employee, answers)
}

func (s *Service) writeAnswered(ctx context.Context, employee intermediate.ID, answers []hrimport.Answer) (Answered, error) {
	if s.Writer != nil {
		if err := s.Writer.Drain(ctx); err != nil {
			return Answered{}, fmt.Errorf("it is stored, and the daemon will write it when it can: %w", err)
		}
	}
	writes, err := s.Store.Writes(ctx, []intermediate.ID{employee})
	if err != nil {
		return Answered{}, err
	}
	enrolment := writes[0].Enrolment
	answered := Answered{Answers: answers, Person: enrolment.Entity, Unwritten: enrolment.Unwritten}
	answered.Cases, err = s.Store.Cases(ctx, employee)
	return answered, err
}
