package cerebrum

import (
	"context"
	"sync"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
)

const (
	writeInterval  = 500 * time.Millisecond
	surveyInterval = time.Minute
	surveyRetry    = 5 * time.Second
	// mailTaskPatience allows for a job that runs every few minutes, and for its first retries.
	mailTaskPatience = time.Hour
)

// Daemon adds the writer's parts to the board, and returns what runs them until ctx ends. The import does
// not depend on Cerebrum, so none of them is vital.
func (w *Writer) Daemon(board *health.Board) func(context.Context) {
	database := board.Optional("cerebrum")
	writing := board.Optional("cerebrum writer")
	surveying := board.Optional("cerebrum survey")
	return func(ctx context.Context) {
		var group sync.WaitGroup
		group.Go(func() { database.Watch(ctx, w.db.Ping) })
		group.Go(func() { surveying.RepeatOrRetry(ctx, surveyInterval, surveyRetry, w.Survey) })
		writing.Repeat(ctx, writeInterval, w.Drain)
		group.Wait()
	}
}

// Survey brings up to date the cases that come from Cerebrum's own state, and not from a write. It also takes
// the help desk's tasks.
func (w *Writer) Survey(ctx context.Context) error {
	if _, err := w.refreshLeftovers(ctx); err != nil {
		return err
	}
	if _, err := w.RefreshUnmaintained(ctx); err != nil {
		return err
	}
	if err := w.refreshOtherImports(ctx); err != nil {
		return err
	}
	if err := w.refreshMailTasks(ctx); err != nil {
		return err
	}
	return w.takeManualTasks(ctx)
}

func (w *Writer) refreshMailTasks(ctx context.Context) error {
	var tasks []tables.MailTask
	err := w.db.Rehearse(ctx, func(tx *tables.Tx) (err error) {
		tasks, err = tx.OldMailTasks(ctx, mailTaskPatience)
		return err
	})
	if err != nil {
		return err
	}
	cases := store.CasesByPerson{}
	for _, task := range tasks {
		// A job that is not running is one piece of trouble, however many accounts wait for it.
		open := hrimport.Case{Cause: plan.MailTaskOverdue, Subject: "waiting", Detail: "account " + task.Account}
		if task.Attempts > 0 {
			open.Subject = "failing"
		}
		cases[task.Employee] = append(cases[task.Employee], open)
	}
	return w.store.ReplaceCases(ctx, store.MailTaskOrigin, cases)
}
