package cerebrum

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/metrics"
	"dfoimport/internal/postgres"
)

const (
	batchSize = 1000
	// caseRetry is how often a write is tried again while it has a case, which may be mended in Cerebrum
	// without our hearing of it.
	caseRetry = 30 * time.Second
	// lockRetry is shorter, since most locks are gone by then.
	lockRetry = 5 * time.Second
	// enrolmentRetry is long, since a whole faculty may wait, and since an apply has them written at once.
	enrolmentRetry = 5 * time.Minute
	// refetchRetry is how soon we look whether a fetch that we have asked for is done.
	refetchRetry = 2 * time.Second
)

// Writer follows the stored records, as a step of its own.
type Writer struct {
	config Config
	db     *tables.DB
	store  *store.Store
}

// NewWriter returns a writer that connects when first used.
func NewWriter(config Config, ours *store.Store) (*Writer, error) {
	db, err := tables.Open(config.Database, config.Settings)
	if err != nil {
		return nil, err
	}
	return &Writer{config: config, db: db, store: ours}, nil
}

// Close closes the connections.
func (w *Writer) Close() { w.db.Close() }

// Drain writes until nothing is due.
func (w *Writer) Drain(ctx context.Context) error {
	if w.config.Write.IsNone() {
		return nil
	}
	for ctx.Err() == nil {
		due, err := w.store.HasDueWrites(ctx, w.config.Write.String())
		if err != nil || !due {
			return err
		}
		// A batch that is under way is finished, also during a shutdown.
		if err := w.writeBatch(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("cannot write to Cerebrum: %w", err)
		}
	}
	return ctx.Err()
}

// writeBatch reads the records only once it has the writers' lock, so an older one cannot follow a newer one.
// It stores the trails before Cerebrum commits, and takes the records off the queue after. A crash in between
// repeats the batch, which then finds nothing to change.
func (w *Writer) writeBatch(ctx context.Context) error {
	var written []*job
	var finished []store.Finished
	err := w.db.Write(ctx, func(tx *tables.Tx) error {
		writes, err := w.store.DueWrites(ctx, w.config.Write.String(), batchSize)
		if err != nil {
			return err
		}
		// How long we have maintained someone is counted by our database's clock.
		if _, err := w.store.Now(ctx); err != nil {
			return err
		}
		gate, err := w.readGate(ctx, tx, writes)
		if err != nil {
			return err
		}
		var jobs []*job
		jobs, finished = gate.admitAll(writes)
		if written, err = w.write(ctx, tx, gate.cutover(tx.Site), jobs); err != nil {
			return err
		}
		return w.store.SaveTrails(ctx, w.trails(tx, written))
	})
	if err != nil {
		return err
	}

	for _, j := range written {
		j.report()
		if !j.decision.Again {
			finished = append(finished, j.finished())
		}
	}
	return w.store.FinishWrites(ctx, w.config.Write.String(), finished)
}

// write returns the jobs that it has dealt with. One with a rival stays in the queue, and so gets to see
// the rival's result.
func (w *Writer) write(ctx context.Context, tx *tables.Tx, cutover plan.Cutover, jobs []*job) ([]*job, error) {
	planner, err := w.decide(ctx, tx, cutover, jobs, claims{})
	if err != nil {
		return nil, err
	}
	var written []*job
	for _, j := range jobs {
		if j.rival == 0 {
			written = append(written, j)
		}
	}
	if err := tx.NumberNewPersons(ctx, plansOf(written)); err != nil {
		return nil, err
	}
	if err := apply(ctx, tx, planner, written); err != nil {
		return nil, err
	}
	var handedBack []intermediate.ID
	for _, j := range written {
		if j.decision.HandBack {
			handedBack = append(handedBack, j.write.ID)
		}
	}
	return written, tx.HandBack(ctx, handedBack)
}

// apply lets a person whom the database refuses, or whose rows are locked, fail alone.
func apply(ctx context.Context, tx *tables.Tx, planner plan.Planner, jobs []*job) error {
	applyAll := func(jobs []*job) error { return tx.Apply(ctx, plansOf(jobs)) }
	err := applyAll(jobs)
	if !postgres.IsRefusal(err) {
		return err
	}
	// Halving the batch takes a wait for each lock, so first find those that can be seen.
	if err := blockLocked(ctx, tx, planner, jobs); err != nil {
		return err
	}
	return postgres.Isolate(jobs, applyAll, func(j *job, refusal error) error {
		// A reservation or an end of access may not need the rows that were refused.
		j.decision = planner.Block(j.employee(), refusalCase(j, refusal))
		err := applyAll([]*job{j})
		if postgres.IsRefusal(err) {
			j.decision.Plan = nil
			j.decision.Trail = nil
			return nil
		}
		return err
	})
}

func blockLocked(ctx context.Context, tx *tables.Tx, planner plan.Planner, jobs []*job) error {
	byPerson := map[int64]*job{}
	for _, j := range jobs {
		if planned := j.decision.Plan; planned != nil && (len(planned.Changes) > 0 || len(planned.Confirm) > 0) {
			byPerson[planned.Person.ID] = j
		}
	}
	locked, err := tx.Locked(ctx, slices.Collect(maps.Keys(byPerson)))
	for _, person := range locked {
		j := byPerson[person]
		j.decision = planner.Block(j.employee(), refusalCase(j, postgres.ErrLocked))
	}
	return err
}

func plansOf(jobs []*job) []*plan.Plan {
	var plans []*plan.Plan
	for _, j := range jobs {
		if j.decision.Plan != nil {
			plans = append(plans, j.decision.Plan)
		}
	}
	return plans
}

func refusalCase(j *job, refusal error) hrimport.Case {
	if errors.Is(refusal, postgres.ErrLocked) {
		return hrimport.Case{Cause: plan.PersonLocked, Subject: j.write.ID.String()}
	}
	return hrimport.Case{Cause: plan.WriteRefused, Subject: j.write.ID.String(), Detail: refusal.Error()}
}

// trails returns what must be stored before Cerebrum commits, since a repeated batch could not find it again.
func (w *Writer) trails(tx *tables.Tx, jobs []*job) []store.Trail {
	var trails []store.Trail
	for _, j := range jobs {
		if j.write.Err != nil {
			continue
		}
		trail := store.Trail{ID: j.write.ID, Unit: j.unit, JSON: j.write.Trail}
		if j.decision.Trail != nil {
			trail.JSON = j.decision.Trail
		}
		if j.decision.Plan != nil && !tx.Site.CanQueueTasks {
			trail.Cases = w.mailCases(j.decision.Plan)
		}
		stored := j.write.Enrolment
		if !stored.IsEnrolled || stored.Unit != j.unit || !bytes.Equal(trail.JSON, j.write.Trail) || len(trail.Cases) > 0 {
			trails = append(trails, trail)
		}
	}
	return trails
}

// mailCases ask a person to do what we cannot queue a task for.
func (w *Writer) mailCases(planned *plan.Plan) []hrimport.Case {
	var cases []hrimport.Case
	for _, account := range planned.Mailboxes {
		if w.config.HasMailbox(account) {
			cases = append(cases, hrimport.Case{Cause: plan.MailAddress, Subject: account.Name})
		}
	}
	return cases
}

func (j *job) finished() store.Finished {
	decision := j.decision
	finished := store.Finished{
		Write:    j.write,
		Deceased: decision.Deceased,
		Cases:    decision.Cases,
		Undone:   decision.Outcome == plan.Undone,
		Tally:    decision.Tally(),
	}
	if decision.Plan != nil && decision.Outcome != plan.Conflict {
		finished.Entity = decision.Plan.Person.ID
	}
	switch {
	case decision.Refetch:
		finished.Refetch = true
		finished.RetryIn = refetchRetry
	case len(decision.Cases) == 0, errors.Is(j.write.Err, store.ErrNoRecord):
	case decision.Cases[0].Cause == plan.PersonLocked:
		finished.RetryIn = lockRetry
	default:
		finished.RetryIn = caseRetry
	}
	return finished
}

func (j *job) report() {
	metrics.CerebrumWrites.WithLabelValues(string(j.decision.Outcome)).Inc()
	if j.write.Err != nil {
		slog.Warn("not written to Cerebrum", "id", j.write.ID.String(), "error", j.write.Err)
	}
}
