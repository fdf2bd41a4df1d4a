package console

import (
	"cmp"
	"io"
	"slices"

	"dfoimport/hrimport/ops"
)

const defaultDays = 30

var upcomingKinds = []ops.UpcomingKind{ops.Starts, ops.LosesAccess, ops.Changes}

type upcomingPage struct {
	Days   int
	Counts []upcomingCount
	Rows   []ops.Upcoming
	Pager  pager
}

type upcomingCount struct {
	What  string
	Count int
}

func (v *visit) days() int {
	return int(min(cmp.Or(field(v, "days", parseNumber), defaultDays), 1_000_000))
}

func (v *visit) readUpcoming() (all, chosen []ops.Upcoming, err error) {
	request := ops.UpcomingRequest{Days: v.days(), Units: v.units()}
	what := field(v, "what", oneOf(upcomingKinds))
	if v.mistake != nil {
		return nil, nil, v.mistake
	}
	all, err = v.Service.Upcoming(v.ctx, v.actor, request)
	return all, onlyThose(all, what), err
}

// onlyThose returns all if what is "".
func onlyThose(all []ops.Upcoming, what ops.UpcomingKind) []ops.Upcoming {
	return slices.DeleteFunc(slices.Clone(all), func(u ops.Upcoming) bool { return what != "" && u.What != what })
}

func (v *visit) upcoming() error {
	all, chosen, err := v.readUpcoming()
	if err != nil {
		return err
	}
	page := upcomingPage{Days: v.days()}
	for _, what := range upcomingKinds {
		page.Counts = append(page.Counts, upcomingCount{What: string(what), Count: len(onlyThose(all, what))})
	}
	page.Rows, page.Pager = pageOf(v, chosen)
	return show(v, "upcoming", "Upcoming", page)
}

func (v *visit) upcomingCSV() error {
	_, chosen, err := v.readUpcoming()
	if err != nil {
		return err
	}
	return v.download("upcoming", func(w io.Writer) error { return ops.WriteUpcomingList(w, chosen) })
}
