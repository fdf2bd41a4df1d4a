package ops

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Dossier is all that we hold about one employee. It is not masked.
type Dossier struct {
	ID intermediate.ID `json:"id"`
	// Tables has the rows of each table that has any.
	Tables map[string][]store.Row `json:"tables"`
	// Compared is the person in each comparison that is kept whole.
	Compared []ComparedPerson `json:"compared"`
}

// ComparedPerson is a person in a stored comparison, with both sides.
type ComparedPerson struct {
	compare.Person
	Legacy map[string]string `json:"legacy"`
	DFO    map[string]string `json:"dfo"`
}

// Dossier is audited, since it shows everything.
func (s *Service) Dossier(ctx context.Context, actor Actor, intent Intent, id intermediate.ID) (*Dossier, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	dossier, _, err := s.gather(ctx, id)
	if err != nil {
		return nil, err
	}
	c := change{Intent: intent, action: "export all", employees: []intermediate.ID{id}}
	return dossier, s.auditLook(ctx, actor, c)
}

// gather also returns the stored comparisons that have the person.
func (s *Service) gather(ctx context.Context, id intermediate.ID) (*Dossier, []keptResult, error) {
	tables, err := s.Store.PersonalRows(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	kept, err := s.keptResults(ctx, store.ComparisonFilter{})
	if err != nil {
		return nil, nil, err
	}
	dossier := &Dossier{ID: id, Tables: tables}
	var withPerson []keptResult
	for _, result := range kept {
		if i := slices.IndexFunc(result.People, func(p *compare.Person) bool { return p.ID == id }); i >= 0 {
			person := result.People[i]
			compared := ComparedPerson{Person: *person, Legacy: byField(person.LegacyValues), DFO: byField(person.DFOValues)}
			dossier.Compared = append(dossier.Compared, compared)
			withPerson = append(withPerson, result)
		}
	}
	if len(tables)+len(withPerson) == 0 {
		return nil, nil, notFound("we hold nothing about employee %s", id)
	}
	return dossier, withPerson, nil
}

func byField(values []string) map[string]string {
	fields := map[string]string{}
	for i, value := range values {
		fields[compare.Fields[i]] = value
	}
	return fields
}

// Forgotten is what an erasure took, and what it could not.
type Forgotten struct {
	// Rows counts them by table.
	Rows map[string]int `json:"rows"`
	// Cerebrum is nil if it has no such person, or is not configured.
	Cerebrum *CerebrumPerson `json:"cerebrum"`
	Remains  []string        `json:"remains"`
}

const forgetAction = "forget"

// Forget erases an employee from every table. Only the audit log's entry for that has the number.
func (s *Service) Forget(ctx context.Context, actor Actor, intent Intent, id intermediate.ID) (*Forgotten, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	if strings.TrimSpace(intent.Why) == "" {
		return nil, invalid("an erasure needs a reason")
	}
	dossier, comparisons, err := s.gather(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := s.requireGoneFromDFO(ctx, id); err != nil {
		return nil, err
	}
	forgotten, err := s.describeErasure(ctx, dossier)
	if err != nil {
		return nil, err
	}
	if err := s.requireSettled(ctx, id); err != nil {
		return nil, err
	}

	c := change{Intent: intent, action: forgetAction, employees: []intermediate.ID{id}}
	return forgotten, s.commit(ctx, actor, c, func(tx store.Tx) error {
		if err := tx.LockPerson(ctx, id); err != nil {
			return err
		}
		// A fetch may have committed since we looked.
		if err := s.requireSettled(ctx, id); err != nil {
			return err
		}
		for _, kept := range comparisons {
			encoded, err := kept.Without(id).Encode()
			if err != nil {
				return err
			}
			if err := tx.ReplaceResult(ctx, kept.id, encoded); err != nil {
				return err
			}
		}
		return tx.Erase(ctx, id)
	})
}

func (s *Service) requireGoneFromDFO(ctx context.Context, id intermediate.ID) error {
	today, err := s.today(ctx)
	if err != nil {
		return err
	}
	snapshot, err := s.Importer.DFO.Fetch(ctx, id, today)
	if err != nil {
		return fmt.Errorf("nothing was erased, since DFØ could not be asked: %w", err)
	}
	if !snapshot.IsGone() {
		return conflict("DFØ still knows employee %s, so the next sync would bring them back", id)
	}
	return nil
}

// requireSettled refuses while we still have something to do about the employee.
func (s *Service) requireSettled(ctx context.Context, id intermediate.ID) error {
	writes, err := s.Store.Writes(ctx, []intermediate.ID{id})
	if err != nil {
		return err
	}
	cases, err := s.casesOf(ctx, id)
	if err != nil {
		return err
	}
	switch write := writes[0]; {
	case len(write.Holds) > 0:
		return conflict("the brake holds a change for employee %s; settle that first", id).Then(hrimport.ListHolds.Action())
	case len(cases) > 0:
		return conflict("the case %s is open; settle that first", cases[0].Name).Then(hrimport.ListCases.On(cases[0].Name))
	case write.Record != nil && write.Record.IsCurrent():
		return conflict("our record still gives employee %s access; fetch them first", id).Then(hrimport.Fetch.On(id.String()))
	case write.Enrolment.IsEnrolled && write.Enrolment.Unwritten:
		return conflict("a change for employee %s is waiting to be written to Cerebrum", id)
	}
	return nil
}

func (s *Service) describeErasure(ctx context.Context, dossier *Dossier) (*Forgotten, error) {
	forgotten := &Forgotten{Rows: map[string]int{}}
	for _, table := range slices.Sorted(maps.Keys(dossier.Tables)) {
		forgotten.Rows[table] = len(dossier.Tables[table])
	}
	forgotten.Remains = []string{
		"The audit log keeps the number, in its entry for this erasure.",
		"Backups, log files, and reports and exports that were saved are not touched.",
	}
	const cerebrumKeeps = "the person, their ids, birth date, name on display, ended affiliations, accounts and change log"
	if s.Writer == nil {
		forgotten.Remains = append(forgotten.Remains, "If they were ever written to Cerebrum, it keeps "+cerebrumKeeps+".")
		return forgotten, nil
	}

	person, err := s.cerebrumPerson(ctx, dossier.ID, nil, mask{})
	if err != nil || person == nil {
		return forgotten, err
	}
	if person.hasLive(ourSource) {
		return nil, conflict("person %d in Cerebrum still has a live affiliation from DFØ, which nothing would end "+
			"after an erasure; end it first", person.ID)
	}
	forgotten.Cerebrum = person
	forgotten.Remains = append(forgotten.Remains, fmt.Sprintf("Cerebrum keeps %s, as person %d.", cerebrumKeeps, person.ID))
	return forgotten, nil
}
