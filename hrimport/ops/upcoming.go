package ops

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/table"
	"dfoimport/internal/words"
)

// UpcomingKind is what happens to someone's access.
type UpcomingKind string

// The kinds.
const (
	Starts      UpcomingKind = "starts"
	LosesAccess UpcomingKind = "loses access"
	// Changes is for someone who has access both before and after.
	Changes UpcomingKind = "changes"
)

// Upcoming is a change in someone's active affiliations that their record already shows.
type Upcoming struct {
	// Day is the first on which it holds, with the graces.
	Day  calendar.Date   `json:"date"`
	What UpcomingKind    `json:"what"`
	ID   intermediate.ID `json:"id"`
	Name string          `json:"name"`
	// Units are those of the affiliations that end or start.
	Units    []intermediate.Stedkode `json:"units"`
	Ending   []string                `json:"ending"`
	Starting []string                `json:"starting"`
}

// maxUpcomingDays is ten years.
const maxUpcomingDays = 3650

// UpcomingRequest looks some days ahead.
type UpcomingRequest struct {
	Days  int
	Units []string
}

// Upcoming returns the soonest first.
func (s *Service) Upcoming(ctx context.Context, actor Actor, request UpcomingRequest) ([]Upcoming, error) {
	if err := actor.require(Viewer); err != nil {
		return nil, err
	}
	if request.Days < 1 || request.Days > maxUpcomingDays {
		return nil, invalid("the number of days must be from 1 to %d", maxUpcomingDays)
	}
	today, err := s.today(ctx)
	if err != nil {
		return nil, err
	}
	lastDay := today.Add(request.Days)
	people, err := s.Store.ChangingBy(ctx, lastDay, actor.within(store.Who{Units: request.Units}))
	if err != nil {
		return nil, err
	}

	var all []Upcoming
	for _, person := range people {
		if person.Record != nil {
			all = append(all, upcomingOf(person.Record.On(today), lastDay)...)
		}
	}
	all = slices.DeleteFunc(all, func(u Upcoming) bool {
		isThere := func(unit intermediate.Stedkode) bool { return unit.Under(request.Units...) }
		return len(request.Units) > 0 && !slices.ContainsFunc(u.Units, isThere)
	})
	slices.SortFunc(all, func(a, b Upcoming) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

func upcomingOf(before *intermediate.Record, lastDay calendar.Date) []Upcoming {
	var all []Upcoming
	for !before.NextChange.IsZero() && before.NextChange <= lastDay {
		after := before.On(before.NextChange)
		u := Upcoming{Day: after.Date, What: Changes, ID: after.ID, Name: intermediate.Scrub(after.Name())}
		u.Ending = u.addOnlyIn(before, after)
		u.Starting = u.addOnlyIn(after, before)
		switch {
		case !before.Active:
			u.What = Starts
		case !after.Active:
			u.What = LosesAccess
		}
		if len(u.Units) > 0 {
			all = append(all, u)
		}
		before = after
	}
	return all
}

// addOnlyIn returns the affiliations that are active in one record and not in the other, and adds their units.
func (u *Upcoming) addOnlyIn(record, other *intermediate.Record) []string {
	var names []string
	for _, a := range record.ActiveAffiliations() {
		isSame := func(b intermediate.Affiliation) bool { return b.Active && b.Role == a.Role && b.Stedkode == a.Stedkode }
		if slices.ContainsFunc(other.Affiliations, isSame) {
			continue
		}
		names = append(names, a.String())
		if !slices.Contains(u.Units, a.Stedkode) {
			u.Units = append(u.Units, a.Stedkode)
		}
	}
	return names
}

// WriteUpcomingList writes a table for a spreadsheet.
func WriteUpcomingList(w io.Writer, all []Upcoming) error {
	out := table.NewWriter(w, "date", "what", "id", "name", "units", "ending", "starting")
	for _, u := range all {
		out.Write(u.Day.String(), string(u.What), u.ID.String(), u.Name, words.Join(u.Units, " "),
			strings.Join(u.Ending, " "), strings.Join(u.Starting, " "))
	}
	return out.Close()
}
