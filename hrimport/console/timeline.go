package console

import (
	"fmt"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const (
	// A time line shows at least nearDays to each side of today. It grows to show a start or an end within farDays.
	nearDays = 30
	farDays  = 365
)

// timeline draws affiliations between two days.
type timeline struct {
	First, Last calendar.Date
	Today       percent
	Bars        []bar
}

// bar is one affiliation. Access is its period with the graces.
type bar struct {
	intermediate.Affiliation
	Access, Employment span
}

// HasGrace reports whether access lasts longer than the position.
func (b bar) HasGrace() bool { return b.ActiveFrom != b.Start || b.ActiveThrough != b.End }

type span struct{ Left, Width percent }

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func timelineOf(affiliations []intermediate.Affiliation, today calendar.Date) timeline {
	t := timeline{First: today.Add(-nearDays), Last: today.Add(nearDays)}
	for _, a := range affiliations {
		for _, day := range []calendar.Date{a.ActiveFrom, a.Start, a.End, a.ActiveThrough} {
			if today.Add(-farDays) <= day && day <= today.Add(farDays) {
				t.First = min(t.First, day.Add(-nearDays/2))
				t.Last = max(t.Last, day.Add(nearDays/2))
			}
		}
	}
	t.Today = (t.place(today) + t.place(today.Add(1))) / 2
	for _, a := range affiliations {
		t.Bars = append(t.Bars, bar{Affiliation: a, Access: t.span(a.ActiveFrom, a.ActiveThrough), Employment: t.span(a.Start, a.End)})
	}
	return t
}

// place is where a day begins, or the nearest edge.
func (t timeline) place(day calendar.Date) percent {
	return min(max(100*percent(day-t.First)/percent(t.Last.Add(1)-t.First), 0), 100)
}

// span takes a missing start or end for an open one.
func (t timeline) span(from, through calendar.Date) span {
	left, right := percent(0), percent(100)
	if !from.IsZero() {
		left = t.place(from)
	}
	if !through.IsZero() {
		right = t.place(through.Add(1))
	}
	return span{Left: left, Width: max(right-left, 0)}
}
