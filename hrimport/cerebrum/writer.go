package cerebrum

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jmoiron/sqlx"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
	"dfoimport/internal/lenient"
	"dfoimport/internal/metrics"
	"dfoimport/internal/postgres"
)

const (
	batchSize = 500
	// writerLock is an advisory lock in Cerebrum's database. Writers take turns, or two could each create the same person.
	writerLock = 0xdf0_1001
)

// Writer follows the stored records, as a step of its own.
type Writer struct {
	config Config
	db     *sqlx.DB
	store  *store.Store
}

// NewWriter returns a writer that connects when first used.
func NewWriter(config Config, ours *store.Store) (*Writer, error) {
	db, err := postgres.Open(config.Database)
	return &Writer{config, db, ours}, err
}

// Close closes the connections.
func (w *Writer) Close() { _ = w.db.Close() }

// Daemon adds the writer's parts to the board, and returns what runs them until ctx ends. The import does
// not depend on Cerebrum, so none of them is vital.
func (w *Writer) Daemon(board *health.Board) func(context.Context) {
	database, writing, leftovers := board.Optional("cerebrum"), board.Optional("cerebrum writer"), board.Optional("cerebrum leftovers")
	return func(ctx context.Context) {
		defer w.Close()
		var group sync.WaitGroup
		group.Go(func() { database.Watch(ctx, w.db.PingContext) })
		group.Go(func() {
			var last time.Time
			leftovers.Repeat(ctx, 5*time.Second, func(ctx context.Context) (err error) {
				if time.Since(last) > time.Minute {
					if _, err = w.listLeftovers(ctx); err == nil {
						last = time.Now()
					}
				}
				return err
			})
		})
		writing.Repeat(ctx, 500*time.Millisecond, w.Drain)
		group.Wait()
	}
}

// Drain writes until nothing is due.
func (w *Writer) Drain(ctx context.Context) error {
	if w.config.Write.IsNone() {
		return nil
	}
	for ctx.Err() == nil {
		due, err := w.store.HasDueWrites(ctx, w.config.Write.String())
		if !due {
			return err
		}
		// A batch that is under way is finished, also during a shutdown.
		if err := w.writeBatch(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("cannot write to Cerebrum: %w", err)
		}
	}
	return ctx.Err()
}

func (w *Writer) locked(ctx context.Context, work func(*sqlx.Tx) error) error {
	return postgres.Transact(ctx, w.db, func(tx *sqlx.Tx) error {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writerLock); err != nil {
			return err
		}
		return work(tx)
	})
}

// writeBatch reads the records only once it has the lock, so an older one cannot follow a newer one. It
// stores the trails before Cerebrum commits, and takes the records off the queue after. A crash in between
// repeats the batch, which then finds nothing to change.
func (w *Writer) writeBatch(ctx context.Context) error {
	var jobs []*job
	var declined []store.Write
	err := w.locked(ctx, func(tx *sqlx.Tx) error {
		writes, err := w.store.DueWrites(ctx, w.config.Write.String(), batchSize)
		if err != nil {
			return err
		}
		units, err := w.store.CutoverUnits(ctx)
		if err != nil {
			return err
		}
		for _, write := range writes {
			if j := Units(units).admit(write, w.config.Write); j != nil {
				jobs = append(jobs, j)
			} else {
				declined = append(declined, write)
			}
		}
		if len(jobs) == 0 {
			return nil
		}
		if jobs, err = w.write(ctx, tx, jobs, units); err != nil {
			return err
		}
		return w.store.SaveTrails(ctx, trails(jobs))
	})
	if err != nil {
		return err
	}
	written := make([]store.Written, len(jobs))
	for i, j := range jobs {
		written[i] = store.Written{Write: j.Write, Undone: j.outcome == Undone, Cases: j.cases}
		if j.plan != nil && j.outcome != Conflict {
			written[i].Entity = j.plan.person.id
		}
		if metrics.CerebrumWrites.WithLabelValues(string(j.outcome)).Inc(); j.outcome == Conflict {
			slog.Debug("not written to Cerebrum", "id", j.ID.String(), "case", j.cases[0].Name())
		}
	}
	return w.store.FinishWrites(ctx, written, declined, w.config.Write.String())
}

// write returns the jobs that it has dealt with. The others stay in the queue, and see their result.
func (w *Writer) write(ctx context.Context, tx *sqlx.Tx, jobs []*job, units Units) (done []*job, err error) {
	s, err := readSiteForWriting(ctx, tx, w.config)
	if err != nil {
		return nil, err
	}
	directory, err := s.lookUp(ctx, tx, w.store, jobs)
	if err != nil {
		return nil, err
	}
	var planned, created []*job
	claimed := claims{}
	for _, j := range jobs {
		if err := directory.decide(j, units); err != nil {
			return nil, err
		}
		if claimed.take(j) != 0 {
			continue
		}
		if done = append(done, j); j.plan != nil {
			planned = append(planned, j)
		}
		if j.outcome == Created {
			created = append(created, j)
		}
	}
	var ids []int64
	if err := tx.SelectContext(ctx, &ids, `SELECT nextval('entity_id_seq') FROM generate_series(1, $1)`, len(created)); err != nil {
		return nil, err
	}
	for i, j := range created {
		j.plan.person.id = ids[i]
	}
	return done, directory.applyJobs(ctx, tx, planned)
}

// applyJobs lets a person whom the database refuses fail alone.
func (d *directory) applyJobs(ctx context.Context, tx *sqlx.Tx, jobs []*job) error {
	attempt := func(jobs []*job) error {
		if _, err := tx.ExecContext(ctx, `SAVEPOINT attempt`); err != nil {
			return err
		}
		plans := make([]*plan, len(jobs))
		for i, j := range jobs {
			plans[i] = j.plan
		}
		groups, err := d.ensureGroups(ctx, tx, jobs)
		if err == nil {
			err = d.apply(ctx, tx, plans, groups)
		}
		if postgres.IsBadData(err) {
			_, rollbackErr := tx.ExecContext(ctx, `ROLLBACK TO attempt`)
			return cmp.Or(rollbackErr, err)
		}
		return err
	}
	return postgres.Isolate(jobs, attempt, func(j *job, refusal error) error {
		holder, _ := d.find(j.Record)
		err := d.block(j, holder, hrimport.Case{Cause: hrimport.WriteRefused, Subject: j.ID.String(), Detail: refusal.Error()})
		if err == nil && j.plan != nil {
			if err = attempt([]*job{j}); postgres.IsBadData(err) {
				j.plan, j.trail, err = nil, nil, nil
			}
		}
		return err
	})
}

// trails returns what must be stored before Cerebrum commits, since a repeated batch could not find it again.
func trails(jobs []*job) (stored []store.Trail) {
	for _, j := range jobs {
		t := store.Trail{ID: j.ID, Unit: j.Unit, JSON: j.Trail}
		if j.plan != nil {
			t.JSON, _ = json.Marshal(j.trail, lenient.Options)
			for _, account := range j.plan.mailboxes {
				t.Cases = append(t.Cases, hrimport.Case{Cause: hrimport.MailAddress, Subject: account})
			}
		}
		if !j.IsEnrolled || j.Unit != j.StoredUnit || !slices.Equal(t.JSON, j.Trail) || len(t.Cases) > 0 {
			stored = append(stored, t)
		}
	}
	return stored
}
