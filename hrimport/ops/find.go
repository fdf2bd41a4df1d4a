package ops

import (
	"context"
	"strings"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// FindRequest looks for a person.
type FindRequest struct {
	// Text is an employee number, a national id, a passport number, or parts of a name.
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

// Find returns those whom the text may mean, in order of id. That there is nobody is a refusal.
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

	if id, err := intermediate.ParseID(text); err == nil && len(actor.Units) == 0 {
		return Page[Match]{Rows: []Match{{ID: id}}}, nil
	}
	return found, notFound("no record has that national id, passport or name. " +
		"With the employee number, we can say why there is none")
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
	readings = append(readings, store.PeopleFilter{Passport: text}, store.PeopleFilter{Name: text})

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
