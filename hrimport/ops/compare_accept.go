package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// AcceptedDays is how long an acceptance holds unless it says otherwise.
const AcceptedDays = 90

// Differences selects those of some people, those with a reason, or some people's with a reason.
type Differences struct {
	// People are as compare.ParsePerson gives them.
	People []string
	Reason string
	Units  []string
}

// exceptions has one for each person.
func (d Differences) exceptions() ([]compare.Exception, error) {
	if len(d.People) == 0 && d.Reason == "" {
		return nil, invalid("give people, a reason or both")
	}
	if len(d.People) == 0 {
		return []compare.Exception{{Reason: d.Reason}}, nil
	}
	var exceptions []compare.Exception
	for _, person := range d.People {
		exceptions = append(exceptions, compare.Exception{Person: person, Reason: d.Reason})
	}
	return exceptions, nil
}

// AcceptRequest accepts differences with the values that a stored comparison last showed.
type AcceptRequest struct {
	Intent
	Differences
	Expires calendar.Date
	// Seen is the number of the comparison that the actor was shown, if they were shown one. Only it is used.
	Seen int64
}

// AcceptDifferences returns what it has accepted.
func (s *Service) AcceptDifferences(
	ctx context.Context, actor Actor, request AcceptRequest,
) ([]hrimport.Acceptance, error) {
	units, err := actor.requireUnits(Operator, request.Units)
	if err != nil {
		return nil, err
	}
	selection, err := request.exceptions()
	if err != nil {
		return nil, err
	}
	now, err := s.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	today := calendar.Of(now)
	expires := cmp.Or(request.Expires, today.Add(AcceptedDays))
	switch {
	case strings.TrimSpace(request.Why) == "":
		return nil, invalid("say why the difference is accepted")
	case expires < today:
		return nil, invalid("%s has passed, so the acceptance would never hold", expires)
	}

	kept, err := s.keptResults(ctx, store.ComparisonFilter{})
	if err != nil {
		return nil, err
	}
	if request.Seen != 0 {
		kept = slices.DeleteFunc(kept, func(k keptResult) bool { return k.id != request.Seen })
		if len(kept) == 0 {
			return nil, conflict("a newer comparison has replaced the one that you saw; look at the difference again")
		}
	}
	if len(kept) == 0 {
		return nil, notFound("no stored comparison has the differences to accept").Then(hrimport.Compare.Action())
	}
	var results []*compare.Result
	for _, k := range kept {
		results = append(results, k.Result)
	}
	acceptances, err := compare.Acceptances(results, selection, units)
	if err != nil {
		return nil, invalid("%v", err)
	}
	for i := range acceptances {
		acceptances[i].Why = intermediate.Scrub(request.Why)
		acceptances[i].Expires = expires
		acceptances[i].By = actor.Name()
		acceptances[i].At = now
	}
	c := acceptanceChange(request.Intent, "compare accept", acceptances)
	c.detail += ", until " + expires.String()
	return acceptances, s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.SaveAcceptances(ctx, acceptances) })
}

// acceptanceChange names in its detail those who have no employee number for the audit log to go by.
func acceptanceChange(intent Intent, action string, acceptances []hrimport.Acceptance) change {
	c := change{Intent: intent, action: action}
	var reasons, legacyOnly []string
	for _, a := range acceptances {
		c.employees = append(c.employees, a.ID)
		if !slices.Contains(reasons, a.Reason) {
			reasons = append(reasons, a.Reason)
		}
		if a.ID == 0 {
			legacyOnly = append(legacyOnly, a.LegacyID)
		}
	}
	c.detail = strings.Join(reasons, ", ")
	if len(legacyOnly) > 0 {
		c.detail += fmt.Sprintf(" (legacy %s)", words.Some(slices.Compact(legacyOnly), 20))
	}
	return c
}

// Acceptances returns the stored ones, oldest first.
func (s *Service) Acceptances(ctx context.Context, actor Actor, units []string) ([]hrimport.Acceptance, error) {
	units, err := actor.requireUnits(Viewer, units)
	if err != nil {
		return nil, err
	}
	return s.Store.Acceptances(ctx, units)
}

// WithdrawAcceptances returns what it has withdrawn.
func (s *Service) WithdrawAcceptances(
	ctx context.Context, actor Actor, intent Intent, differences Differences,
) ([]hrimport.Acceptance, error) {
	units, err := actor.requireUnits(Operator, differences.Units)
	if err != nil {
		return nil, err
	}
	selection, err := differences.exceptions()
	if err != nil {
		return nil, err
	}
	stored, err := s.Store.Acceptances(ctx, units)
	if err != nil {
		return nil, err
	}
	var withdrawn []hrimport.Acceptance
	for _, exception := range selection {
		selected := exception.Select(stored)
		if len(selected) == 0 {
			return nil, notFound("nothing is accepted for %s; see what is", exception).Then(hrimport.ListAccepted.Action())
		}
		for _, a := range selected {
			if !slices.ContainsFunc(withdrawn, a.IsAboutTheSame) {
				withdrawn = append(withdrawn, a)
			}
		}
	}
	c := acceptanceChange(intent, "compare withdraw", withdrawn)
	return withdrawn, s.commit(ctx, actor, c, func(tx store.Tx) error { return tx.DeleteAcceptances(ctx, withdrawn) })
}
