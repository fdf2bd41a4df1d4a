package importer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// patience is how long a fetch may fail before a person is told, and before stored dates take effect without it.
const patience = 24 * time.Hour

type chores struct {
	importer  *Importer
	outage    *outage
	retention store.Retention
}

func (c *chores) keepHouse(ctx context.Context) error {
	if err := c.importer.Store.PullBackFutureTimes(ctx); err != nil {
		return err
	}
	if err := c.advanceOverdue(ctx); err != nil {
		return err
	}
	if err := c.importer.Survey(ctx); err != nil {
		return err
	}
	return c.importer.Store.ForgetOwners(ctx)
}

// advanceOverdue lets stored dates take effect for people whose wake-up has failed for a day, so that a
// leaver does not stay in for as long as DFØ is down.
func (c *chores) advanceOverdue(ctx context.Context) error {
	now, err := c.importer.Store.Now(ctx)
	if err != nil {
		return err
	}
	overdue, err := c.importer.Store.OverduePeople(ctx, now.Add(-patience), calendar.Of(now))
	if err != nil {
		return err
	}
	var ids []intermediate.ID
	for _, person := range overdue {
		// During an outage nobody is tried, so everyone counts as failing.
		if person.IsFailing || c.outage.isOn() {
			ids = append(ids, person.ID)
		}
	}

	for batch := range slices.Chunk(ids, commitBatch) {
		results, err := c.importer.newCommitter().commit(ctx, advances(batch, now, "advanced without DFØ"))
		if err != nil {
			return err
		}
		for _, result := range results {
			logResult(result)
		}
	}
	return nil
}

func (c *chores) prune(ctx context.Context) error {
	rows, err := c.importer.Store.Prune(ctx, c.retention)
	if rows > 0 {
		slog.Info("pruned", "rows", rows)
	}
	return err
}

// Survey brings up to date the cases that no one record shows.
func (im *Importer) Survey(ctx context.Context) error {
	now, err := im.Store.Now(ctx)
	if err != nil {
		return err
	}
	failing, err := im.Store.Pending(ctx, store.WorkFilter{FailingSince: now.Add(-patience)})
	if err != nil {
		return err
	}
	sharers, err := im.Store.Sharers(ctx)
	if err != nil {
		return err
	}

	cases := store.CasesByPerson{}
	for _, work := range failing {
		var employee intermediate.ID
		if work.Kind == dfo.Employees {
			employee = work.ID
		}
		open := hrimport.Case{Cause: hrimport.FailingForADay, Subject: string(work.Kind), Detail: work.LastError}
		cases[employee] = append(cases[employee], open)
	}
	for _, sharer := range sharers {
		open := hrimport.Case{Cause: hrimport.SharedNationalID, Subject: sharer.First.String()}
		cases[sharer.ID] = append(cases[sharer.ID], open)
	}
	return im.Store.ReplaceCases(ctx, store.SurveyOrigin, cases)
}
