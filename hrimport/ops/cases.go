package ops

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
)

// advices has every cause, worst first.
var advices = slices.Concat(hrimport.Advices, plan.Advices)

func rankOf(cause hrimport.Cause) int {
	return slices.IndexFunc(advices, func(a hrimport.Advice) bool { return a.Cause == cause })
}

func adviceOn(cause hrimport.Cause) hrimport.Advice {
	if rank := rankOf(cause); rank >= 0 {
		return advices[rank]
	}
	return hrimport.Advice{Cause: cause}
}

// Causes returns them all, worst first.
func Causes() []hrimport.Cause {
	causes := make([]hrimport.Cause, len(advices))
	for i, advice := range advices {
		causes[i] = advice.Cause
	}
	return causes
}

// WriteCaseList writes a table for a spreadsheet, with a row for each person in each case.
func WriteCaseList(w io.Writer, cases []OpenCase) error {
	out := table.NewWriter(w, "case", "cause", "id", "name", "units", "active", "detail", "opened", "taken_by",
		"whose_move", "remedy")
	for _, open := range cases {
		for _, person := range open.Affected {
			out.Write(open.Name, string(open.Cause), person.ID.String(), person.Name, strings.Join(person.Units, " "),
				strconv.FormatBool(person.Active), person.Detail, calendar.Clock(open.OpenedAt), open.Owner, open.Whose, open.Remedy)
		}
	}
	return out.Close()
}

// OpenCase is a case with everyone whom it affects.
type OpenCase struct {
	Name    string         `json:"case"`
	Cause   hrimport.Cause `json:"cause"`
	Subject string         `json:"subject"`
	hrimport.Advice
	Action   hrimport.Action `json:"action,omitzero"`
	OpenedAt time.Time       `json:"opened_at"`
	Owner    string          `json:"owner"`
	Affected []Affected      `json:"affected"`
}

// Candidates are the answers that a case about who someone is can have, besides "none of them".
func (c OpenCase) Candidates() []int64 {
	switch {
	case len(c.Affected) != 1:
		return nil
	case c.Cause == hrimport.NumberReused:
		return []int64{int64(c.Affected[0].ID)}
	}
	return c.Affected[0].Persons
}

func (c OpenCase) key() store.CaseKey { return store.CaseKey{Cause: c.Cause, Subject: c.Subject} }

func (c OpenCase) employees() []intermediate.ID {
	ids := make([]intermediate.ID, len(c.Affected))
	for i, person := range c.Affected {
		ids[i] = person.ID
	}
	return ids
}

// CaseFilter selects cases, and the people in them. A zero field selects all.
type CaseFilter = store.CaseFilter

// Cases returns the open cases: the worst cause first, and within a cause the case with most people.
// Each name in the filter must be that of an open case.
func (s *Service) Cases(ctx context.Context, actor Actor, filter CaseFilter) ([]OpenCase, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	filter.Who = actor.within(filter.Who)
	var err error
	if filter.OrgUnits, err = s.orgUnitsUnder(ctx, filter.Units); err != nil {
		return nil, err
	}
	cases, err := s.cases(ctx, filter)
	if err != nil {
		return nil, err
	}
	isOpen := map[string]bool{}
	for _, open := range cases {
		isOpen[open.Name] = true
	}
	for _, name := range filter.Names {
		if !isOpen[name] {
			return nil, notFound("there is no open case %q; list those that there are", intermediate.Scrub(name)).
				Then(hrimport.ListCases.Action())
		}
	}
	return cases, nil
}

// orgUnitsUnder returns DFØ's ids of the units under some stedkode prefixes.
func (s *Service) orgUnitsUnder(ctx context.Context, prefixes []string) ([]string, error) {
	if len(prefixes) == 0 {
		return nil, nil
	}
	units, err := s.Importer.Units(ctx)
	if errors.Is(err, importer.ErrNoUnits) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var ids []string
	for dfoID, stedkode := range units.Index {
		if id, err := intermediate.ParseID(dfoID); err == nil && intermediate.Stedkode(stedkode).Under(prefixes...) {
			ids = append(ids, id.String())
		}
	}
	return ids, nil
}

func (s *Service) cases(ctx context.Context, filter CaseFilter) ([]OpenCase, error) {
	rows, err := s.Store.Cases(ctx, filter)
	if err != nil {
		return nil, err
	}
	var cases []OpenCase
	for i, row := range rows {
		if i == 0 || row.CaseKey != rows[i-1].CaseKey {
			cases = append(cases, newOpenCase(row))
		}
		open := &cases[len(cases)-1]
		row.Name = intermediate.Scrub(row.Name)
		open.Affected = append(open.Affected, row.Affected)
		if row.OpenedAt.Before(open.OpenedAt) {
			open.OpenedAt = row.OpenedAt
		}
	}
	slices.SortStableFunc(cases, func(a, b OpenCase) int {
		return cmp.Or(cmp.Compare(rankOf(a.Cause), rankOf(b.Cause)), cmp.Compare(len(b.Affected), len(a.Affected)))
	})
	return cases, nil
}

func newOpenCase(row store.CaseRow) OpenCase {
	open := OpenCase{
		Name:     hrimport.Case{Cause: row.Cause, Subject: row.Subject}.Name(),
		Cause:    row.Cause,
		Subject:  row.Subject,
		Advice:   adviceOn(row.Cause),
		OpenedAt: row.OpenedAt,
		Owner:    row.Owner,
	}
	open.Action = open.Verb.Action()
	switch open.Verb {
	case hrimport.AnswerCase, hrimport.CloseCase:
		open.Action.Target = open.Name
	case hrimport.ApplyUnits:
		open.Action.Target = strings.TrimPrefix(open.Subject, plan.Everyone)
	case hrimport.Fetch:
		open.Action.Target = row.ID.String()
	default:
	}
	return open
}

func (s *Service) casesOf(ctx context.Context, id intermediate.ID) ([]OpenCase, error) {
	return s.cases(ctx, CaseFilter{Who: Who{IDs: []intermediate.ID{id}}})
}

// CaseRequest selects the cases to change.
type CaseRequest struct {
	Intent
	Filter CaseFilter
	// Confirmed is how many people were counted in the cases for whoever said yes, if any were.
	Confirmed int
}

// CountAffected counts each person once for each case.
func CountAffected(cases []OpenCase) int {
	count := 0
	for _, open := range cases {
		count += len(open.Affected)
	}
	return count
}

// TakeCases puts the actor's name on cases, so that colleagues see it.
func (s *Service) TakeCases(ctx context.Context, actor Actor, request CaseRequest) ([]OpenCase, error) {
	return s.setOwner(ctx, actor, request, "cases take", actor.Name())
}

// TakeNextCase takes the worst case that nobody has. Two who ask at once get one each.
func (s *Service) TakeNextCase(ctx context.Context, actor Actor, filter CaseFilter) (OpenCase, error) {
	if err := actor.require(Operator); err != nil {
		return OpenCase{}, err
	}
	cases, err := s.Cases(ctx, actor, filter)
	if err != nil {
		return OpenCase{}, err
	}
	for _, open := range slices.DeleteFunc(cases, func(open OpenCase) bool { return open.Owner != "" }) {
		err := s.commit(ctx, actor, changeOfCases(Intent{}, "cases take", []OpenCase{open}), func(tx store.Tx) error {
			isClaimed, err := tx.ClaimCase(ctx, open.key(), actor.Name())
			if err == nil && !isClaimed {
				return errTaken
			}
			return err
		})
		if !errors.Is(err, errTaken) {
			open.Owner = actor.Name()
			return open, err
		}
	}
	return OpenCase{}, notFound("no such case is left that nobody has taken").Then(hrimport.ListCases.Action())
}

var errTaken = errors.New("someone else has taken the case")

// LeaveCases takes the name off cases.
func (s *Service) LeaveCases(ctx context.Context, actor Actor, request CaseRequest) ([]OpenCase, error) {
	return s.setOwner(ctx, actor, request, "cases leave", "")
}

func (s *Service) setOwner(
	ctx context.Context, actor Actor, request CaseRequest, action, owner string,
) ([]OpenCase, error) {
	cases, err := s.casesToChange(ctx, actor, request.Filter)
	if err != nil {
		return nil, err
	}
	// A colleague's case is taken from them only by name.
	if len(request.Filter.Names) == 0 {
		cases = slices.DeleteFunc(cases, func(open OpenCase) bool { return open.Owner != "" && open.Owner != actor.Name() })
	}
	if len(cases) == 0 {
		return nil, conflict("others have taken all of those cases")
	}
	for i := range cases {
		cases[i].Owner = owner
	}
	return cases, s.commit(ctx, actor, changeOfCases(request.Intent, action, cases), func(tx store.Tx) error {
		for _, open := range cases {
			if err := tx.SetOwner(ctx, open.key(), owner); err != nil {
				return err
			}
		}
		return nil
	})
}

// CloseCases closes cases whose end we cannot see for ourselves. It closes none if one that is named is of another
// kind. A filter passes over those.
func (s *Service) CloseCases(ctx context.Context, actor Actor, request CaseRequest) ([]OpenCase, error) {
	cases, err := s.casesToChange(ctx, actor, request.Filter)
	if err != nil {
		return nil, err
	}
	closesByItself := func(open OpenCase) bool { return !open.IsClosedByHand }
	closable := slices.DeleteFunc(slices.Clone(cases), closesByItself)
	if len(request.Filter.Names) == 0 && len(closable) > 0 {
		cases = closable
	}
	for _, open := range cases {
		if closesByItself(open) {
			return nil, invalid("%s closes by itself when its cause is gone. %s", open.Name, open.Remedy).Then(open.Action)
		}
	}
	if request.Confirmed > 0 && CountAffected(cases) > request.Confirmed {
		return nil, conflict("more is open now than was counted, so nothing was closed; look again").Then(hrimport.ListCases.Action())
	}
	return cases, s.commit(ctx, actor, changeOfCases(request.Intent, "cases close", cases), func(tx store.Tx) error {
		for _, open := range cases {
			if err := tx.CloseCase(ctx, open.key(), open.employees()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) casesToChange(ctx context.Context, actor Actor, filter CaseFilter) ([]OpenCase, error) {
	if err := actor.require(Operator); err != nil {
		return nil, err
	}
	if len(filter.Names)+len(filter.Causes)+len(filter.Units)+len(filter.IDs) == 0 {
		return nil, invalid("say which cases")
	}
	cases, err := s.Cases(ctx, actor, filter)
	if err == nil && len(cases) == 0 {
		return nil, notFound("no open case matches")
	}
	return cases, err
}

func changeOfCases(intent Intent, action string, cases []OpenCase) change {
	c := change{Intent: intent, action: action}
	var names []string
	for _, open := range cases {
		c.employees = append(c.employees, open.employees()...)
		// This subject is the name of someone's account, and the audit log holds only numbers.
		if open.Cause == plan.MailAddress {
			names = append(names, string(open.Cause))
		} else {
			names = append(names, open.Name)
		}
	}
	c.detail = strings.Join(slices.Compact(names), " ")
	return c
}
