package ops

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// FindRequest looks for a person.
type FindRequest struct {
	// Text is an employee number, a national id, a passport number, an account, an extra field, or parts of a name.
	Text  string
	Limit int
}

// Match is someone who was found. A number that has no record matches too, since it can be explained.
type Match struct {
	ID        intermediate.ID         `json:"id"`
	Name      string                  `json:"name"`
	BirthDate calendar.Date           `json:"birth_date"`
	Active    bool                    `json:"active"`
	Units     []intermediate.Stedkode `json:"units"`
}

// Find returns those whom the text may mean, the owner of an account first. That there is nobody is a refusal.
func (s *Service) Find(ctx context.Context, actor Actor, request FindRequest) (Page[Match], error) {
	if err := actor.require(Viewer); err != nil {
		return Page[Match]{}, err
	}
	text := lenient.Clean(request.Text)
	if strings.Trim(text, " ,") == "" {
		return Page[Match]{}, invalid("say whom to look for")
	}
	found, err := readPage(request.Limit, func(limit int) ([]Match, error) {
		ids, err := s.search(ctx, actor, text, limit)
		if err != nil {
			return nil, err
		}
		return s.describeMatches(ctx, ids)
	})
	if err != nil || len(found.Rows) > 0 {
		return found, err
	}

	if len(actor.Units) > 0 {
		return found, notFound("nobody in your units has that number, account or name")
	}
	if id, err := intermediate.ParseID(text); err == nil {
		return Page[Match]{Rows: []Match{{ID: id}}}, nil
	}
	return found, notFound("no record has that national id, passport, account or name. " +
		"With the employee number, we can say why there is none")
}

// Matches describes those of some employees who are the actor's.
func (s *Service) Matches(ctx context.Context, actor Actor, ids []intermediate.ID) ([]Match, error) {
	if err := actor.require(Viewer); err != nil || len(ids) == 0 {
		return nil, err
	}
	theirs, err := s.searchInTurn(ctx, actor, []store.PeopleFilter{{Who: Who{IDs: ids}}}, 0)
	if err != nil {
		return nil, err
	}
	return s.describeMatches(ctx, theirs)
}

// search tries the most certain reading of the text first.
func (s *Service) search(ctx context.Context, actor Actor, text string, limit int) ([]intermediate.ID, error) {
	var readings []store.PeopleFilter
	if id, err := intermediate.ParseID(text); err == nil {
		readings = append(readings, store.PeopleFilter{Who: Who{IDs: []intermediate.ID{id}}})
	}
	if nationalID, ok := intermediate.NationalIDDigits(text); ok {
		readings = append(readings, store.PeopleFilter{NationalID: nationalID})
	}
	readings = append(readings, store.PeopleFilter{Passport: text})
	if ids, err := s.searchInTurn(ctx, actor, readings, limit); err != nil || len(ids) > 0 {
		return ids, err
	}

	// An account may well be called what a part of someone else's name is.
	var owners, named []intermediate.ID
	var group errgroup.Group
	group.Go(func() (err error) {
		owners, err = s.searchInTurn(ctx, actor, s.ownerOf(ctx, text), limit)
		return err
	})
	group.Go(func() (err error) {
		named, err = s.searchInTurn(ctx, actor, []store.PeopleFilter{{Text: text}}, limit)
		return err
	})
	err := group.Wait()
	named = slices.DeleteFunc(named, func(id intermediate.ID) bool { return slices.Contains(owners, id) })
	return slices.Concat(owners, named), err
}

// ownerOf returns the ways to find the owner of an account. It has none if Cerebrum cannot be read: then the
// explanation says so.
func (s *Service) ownerOf(ctx context.Context, account string) []store.PeopleFilter {
	if s.Writer == nil || strings.ContainsFunc(account, isUnsafeInACommand) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cerebrumPatience)
	defer cancel()
	ids, _ := s.Writer.Owner(ctx, strings.ToLower(account))
	var readings []store.PeopleFilter
	for _, id := range ids {
		switch number, err := intermediate.ParseID(id.Value); {
		case id.Kind == plan.EmployeeNumber && err == nil:
			readings = slices.Insert(readings, 0, store.PeopleFilter{Who: Who{IDs: []intermediate.ID{number}}})
		case id.Kind == plan.NationalID:
			readings = append(readings, store.PeopleFilter{NationalID: id.Value})
		case id.Kind == plan.Passport:
			readings = append(readings, store.PeopleFilter{Passport: id.Value})
		}
	}
	return readings
}

// searchInTurn returns whom the first of the filters finds that finds anyone.
func (s *Service) searchInTurn(
	ctx context.Context, actor Actor, readings []store.PeopleFilter, limit int,
) ([]intermediate.ID, error) {
	for _, filter := range readings {
		filter.Who = actor.within(filter.Who)
		filter.Limit = limit
		ids, err := s.Store.IDs(ctx, filter)
		if err != nil || len(ids) > 0 {
			return ids, err
		}
	}
	return nil, nil
}

func (s *Service) describeMatches(ctx context.Context, ids []intermediate.ID) ([]Match, error) {
	people, err := s.Store.People(ctx, ids)
	places := map[intermediate.ID]int{}
	for i, id := range ids {
		places[id] = i
	}
	slices.SortFunc(people, func(a, b store.Person) int { return places[a.ID] - places[b.ID] })
	matches := make([]Match, len(people))
	for i, person := range people {
		matches[i].ID = person.ID
		if record := person.Record; record != nil {
			matches[i].Name = intermediate.Scrub(record.Name())
			matches[i].BirthDate = record.BirthDate
			matches[i].Active = record.Active
			matches[i].Units = record.Stedkoder()
		}
	}
	return matches, err
}
