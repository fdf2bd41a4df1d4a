package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
	"dfoimport/internal/words"
)

// Holds returns what the brake holds, by kind and then by employee.
func (s *Service) Holds(ctx context.Context, actor Actor, filter HoldFilter) ([]Hold, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	filter.Who = actor.within(filter.Who)
	holds, err := s.Store.Holds(ctx, filter)
	for i, hold := range holds {
		holds[i].Name = intermediate.Scrub(hold.Name)
	}
	return holds, err
}

// ListedHold is a row in a list that someone has confirmed. A zero Kind or Number fits any of the person's holds.
type ListedHold struct {
	ID     intermediate.ID
	Kind   hrimport.Kind
	Number int64
}

func (l ListedHold) fits(hold Hold) bool {
	return (l.Kind == "" || l.Kind == hold.Kind) && (l.Number == 0 || l.Number == hold.Number)
}

// ReleaseRequest selects the holds to release: those that match the filter and, if there is one, the list.
type ReleaseRequest struct {
	RunRequest
	Filter HoldFilter
	List   []ListedHold
	// Confirmed is how many holds were counted for whoever said yes, if any were.
	Confirmed int
}

// Released is how a release ended.
type Released struct {
	importer.Summary
	Notices []Notice
}

// Release fetches held employees afresh, and lets those of their harms pass that have not got worse meanwhile.
// It releases nobody if an employee whom the filter names is not held.
func (s *Service) Release(ctx context.Context, actor Actor, request ReleaseRequest) (Released, error) {
	if err := actor.require(Operator); err != nil {
		return Released{}, err
	}
	holds, err := s.Holds(ctx, actor, request.Filter)
	if err != nil {
		return Released{}, err
	}
	if request.Confirmed > 0 && len(holds) > request.Confirmed {
		return Released{}, conflict("more is held now than was counted, so nothing was released; look again").
			Then(hrimport.ListHolds.Action())
	}
	var released Released
	if request.List != nil {
		holds, released.Notices = chooseListed(holds, request.List)
	} else if err := checkChoice(holds, request.Filter); err != nil {
		return Released{}, err
	}

	run, err := s.newRun(ctx, actor, request.RunRequest, change{action: "release", detail: describeKinds(holds)})
	if err != nil {
		return Released{}, err
	}
	fetch := importer.ImportRequest{Run: run, Release: holds}
	for _, hold := range holds {
		fetch.IDs = append(fetch.IDs, hold.ID)
	}
	released.Summary, err = s.Importer.Import(ctx, fetch)
	return released, err
}

func checkChoice(holds []Hold, filter HoldFilter) error {
	isHeld := map[intermediate.ID]bool{}
	for _, hold := range holds {
		isHeld[hold.ID] = true
	}
	for _, id := range filter.IDs {
		if !isHeld[id] {
			return notFound("employee %s has no such hold, so nothing was released", id)
		}
	}
	// A yes to a wave of leavers must not let a wrong answer about everyone's name through with it.
	if len(filter.IDs) == 0 && len(filter.Kinds) == 0 && len(kindsOf(holds)) > 1 {
		return invalid("several kinds are held (%s), so say which kind to release", describeKinds(holds))
	}
	return nil
}

// chooseListed passes over the rows whose hold has gone or got worse since the list was made, and says so.
func chooseListed(holds []Hold, list []ListedHold) ([]Hold, []Notice) {
	byPerson := map[intermediate.ID][]Hold{}
	for _, hold := range holds {
		byPerson[hold.ID] = append(byPerson[hold.ID], hold)
	}
	var chosen []Hold
	var passedOver []string
	for _, listed := range list {
		fitting := slices.DeleteFunc(slices.Clone(byPerson[listed.ID]), func(hold Hold) bool { return !listed.fits(hold) })
		if len(fitting) == 0 {
			passedOver = append(passedOver, listed.ID.String())
		}
		chosen = append(chosen, fitting...)
	}
	if len(passedOver) == 0 {
		return chosen, nil
	}
	text := fmt.Sprintf("Passed over %s that no longer %s what is held: %s.", words.Count(len(passedOver), "row", "rows"),
		words.Agreeing(len(passedOver), "matches", "match"), words.Some(passedOver, 20))
	return chosen, []Notice{{Text: text}}
}

func kindsOf(holds []Hold) []hrimport.Kind {
	return slices.DeleteFunc(hrimport.Kinds(), func(kind hrimport.Kind) bool {
		return !slices.ContainsFunc(holds, func(hold Hold) bool { return hold.Kind == kind })
	})
}

func describeKinds(holds []Hold) string { return words.Join(kindsOf(holds), ", ") }

// WriteHoldList writes holds as a table for HR, which ReadHoldList reads back.
func WriteHoldList(w io.Writer, holds []Hold) error {
	out := table.NewWriter(w, "id", "name", "units", "kind", "what", "old", "new", "held_since", "cause", "hold")
	for _, h := range holds {
		out.Write(h.ID.String(), h.Name, strings.Join(h.Units, " "), string(h.Kind), h.What, h.Old, h.New,
			calendar.Clock(h.HeldAt), h.Cause, strconv.FormatInt(h.Number, 10))
	}
	return out.Close()
}

// ReadHoldList reads such a table, or a plain list of employee numbers.
func ReadHoldList(text table.Text) ([]ListedHold, error) {
	var list []ListedHold
	err := text.Rows([]string{"id", "kind"}, func(row table.Row) error {
		listed, err := readListedHold(row)
		list = append(list, listed)
		return err
	})
	if errors.Is(err, table.ErrNoHeader) {
		list, err = table.Column(text, func(cell string) (ListedHold, error) {
			id, err := intermediate.ParseID(cell)
			return ListedHold{ID: id}, err
		})
	}
	if err != nil {
		return nil, invalid("%v", err)
	}
	if len(list) == 0 {
		return nil, invalid("%s lists nobody", text.Name)
	}
	return list, nil
}

func readListedHold(row table.Row) (listed ListedHold, err error) {
	if listed.ID, err = intermediate.ParseID(table.PlainNumber(row.Cell("id"))); err != nil {
		return listed, fmt.Errorf("id: %w", err)
	}
	listed.Kind = hrimport.Kind(strings.ToLower(row.Cell("kind")))
	if !slices.Contains(hrimport.Kinds(), listed.Kind) {
		return listed, errors.New("kind: must be one of " + words.Join(hrimport.Kinds(), ", "))
	}
	if number := row.Cell("hold"); number != "" {
		if listed.Number, err = strconv.ParseInt(table.PlainNumber(number), 10, 64); err != nil {
			return listed, errors.New("hold: must be the number that the list was made with")
		}
	}
	return listed, nil
}
