package console

import (
	"cmp"
	"slices"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
)

type startPage struct {
	*ops.Overview
	Causes  []causeRow
	Columns []column
}

// IsWell means that nobody need do anything today.
func (p startPage) IsWell() bool { return len(p.Problems) == 0 && p.Held == 0 }

// HasMoreParked means that they were not all counted.
func (p startPage) HasMoreParked() bool { return p.Parked >= ops.MostParked }

// causeRow counts the cases of one cause.
type causeRow struct {
	hrimport.Advice
	Cases int
}

// column is one day in the chart.
type column struct {
	ops.DayCount
	// Top and Height are in percent of the highest.
	Top, Height int
}

// Label is the day of the month.
func (c column) Label() string { return c.Day.Midnight().Format("2") }

// Weekday is short.
func (c column) Weekday() string { return c.Day.Midnight().Format("Mon") }

func (v *visit) start() error {
	overview, err := v.Service.Overview(v.ctx, v.actor)
	if err != nil {
		return err
	}
	page := startPage{Overview: overview, Columns: columnsOf(overview.Changes)}
	for i, open := range overview.Cases {
		if i == 0 || open.Cause != overview.Cases[i-1].Cause {
			page.Causes = append(page.Causes, causeRow{Advice: open.Advice})
		}
		page.Causes[len(page.Causes)-1].Cases++
	}
	return show(v, "start", "Start", page)
}

func columnsOf(days []ops.DayCount) []column {
	most := slices.MaxFunc(days, func(a, b ops.DayCount) int { return a.Count - b.Count }).Count
	columns := make([]column, len(days))
	for i, day := range days {
		height := 0
		if day.Count > 0 {
			height = max(100*day.Count/most, 2)
		}
		columns[i] = column{DayCount: day, Top: 100 - height, Height: height}
	}
	return columns
}

type changesPage struct {
	Rows  []ops.NewVersion
	Pager pager
}

func (v *visit) readChanges(limit int) (calendar.Date, []ops.NewVersion, error) {
	day := cmp.Or(field(v, "day", calendar.ParseTyped), calendar.Of(time.Now()))
	if v.mistake != nil {
		return day, nil, v.mistake
	}
	found, err := v.Service.ChangesOn(v.ctx, v.actor, day, limit)
	return day, found.Rows, err
}

func (v *visit) changes() error {
	day, all, err := v.readChanges(v.pageNumber()*pageSize + 1)
	if err != nil {
		return err
	}
	var page changesPage
	page.Rows, page.Pager = pageOf(v, all)
	return show(v, "changes", "Changes on "+day.String(), page)
}

func (v *visit) changesCSV() error {
	_, all, err := v.readChanges(0)
	if err != nil {
		return err
	}
	return downloadRows(v, "changes", []string{"at", "id", "name", "cause"}, all, func(c ops.NewVersion) []string {
		return []string{calendar.Clock(c.At), c.ID.String(), c.Name, c.Cause}
	})
}
