package store

import (
	"context"
	"time"
)

// Retention says for how many days things are kept.
type Retention struct {
	JournalDays int `yaml:"journal_days"`
	VersionDays int `yaml:"version_days"`
	PeopleDays  int `yaml:"people_days"`
}

// Prune deletes what is past its time, and returns the number of rows. It spares whatever is parked,
// pending, planned or held, and each person's latest version.
func (s *Store) Prune(ctx context.Context, keep Retention) (int, error) {
	const batch = 10000
	const cutoff = `now() - make_interval(days => $1)`
	steps := []struct {
		days      int
		statement string
	}{
		{keep.JournalDays, `
			DELETE FROM journal WHERE id IN (
				SELECT j.id FROM ` + journalWithWork + `
				WHERE j.received_at < ` + cutoff + ` AND ` + shownState + ` NOT IN ('parked', 'pending', 'waiting') LIMIT $2)`},
		{keep.VersionDays, `
			DELETE FROM versions WHERE (person, id) IN (
				SELECT person, id FROM versions v
				WHERE created_at < ` + cutoff + ` AND EXISTS (SELECT FROM versions WHERE person = v.person AND id > v.id) LIMIT $2)`},
		{keep.VersionDays, `DELETE FROM comparisons WHERE id IN (SELECT id FROM comparisons WHERE ran_at < ` + cutoff + ` LIMIT $2)`},
		// A sync fetches everyone whom DFØ lists, so an old fetch means that DFØ has forgotten the person too.
		{keep.PeopleDays, `
			WITH gone AS MATERIALIZED (
				SELECT id FROM fetches f
				WHERE fetched_at < ` + cutoff + `
				  AND NOT EXISTS (SELECT FROM people WHERE id = f.id AND current)
				  AND NOT EXISTS (SELECT FROM work WHERE kind = 'dfo:ansatte' AND subject = f.id)
				  AND NOT EXISTS (SELECT FROM wakeups WHERE kind = 'dfo:ansatte' AND subject = f.id)
				  AND NOT EXISTS (SELECT FROM holds WHERE person = f.id)
				  AND NOT EXISTS (SELECT FROM cerebrum_queue JOIN enrolments USING (person) WHERE person = f.id)
				LIMIT $2 FOR UPDATE SKIP LOCKED
			), records AS (DELETE FROM people WHERE id IN (SELECT id FROM gone)
			), history AS (DELETE FROM versions WHERE person IN (SELECT id FROM gone)
			), closed AS (DELETE FROM cases WHERE person IN (SELECT id FROM gone)
			), unqueued AS (DELETE FROM cerebrum_queue WHERE person IN (SELECT id FROM gone)
			), counted AS (DELETE FROM passed_losses WHERE person IN (SELECT id FROM gone))
			DELETE FROM fetches WHERE id IN (SELECT id FROM gone)`},
	}
	total := 0
	for _, step := range steps {
		for deleted := batch; deleted == batch; total += deleted {
			var err error
			if deleted, err = s.exec(ctx, step.statement, step.days, batch); err != nil {
				return total, err
			}
		}
	}
	return total, nil
}

// ClaimSync reports whether this copy is to run the sync that fell due at a time. One that fails, or whose
// copy dies, can be claimed again a quarter of an hour after its last ExtendSync.
func (s *Store) ClaimSync(ctx context.Context, due time.Time) (bool, error) {
	claimed, err := s.exec(ctx, `
		UPDATE installation SET sync_claimed_at = now()
		WHERE coalesce(sync_finished_at < $1, true) AND coalesce(sync_claimed_at < now() - interval '15 minutes', true)`, due)
	return claimed > 0, err
}

// ExtendSync tells the other copies that the sync is still running.
func (s *Store) ExtendSync(ctx context.Context) error {
	_, err := s.exec(ctx, `UPDATE installation SET sync_claimed_at = now()`)
	return err
}

// FinishSync records that all of DFØ has been gone through, and queues everyone who is enrolled, so that
// drift in Cerebrum is mended too.
func (s *Store) FinishSync(ctx context.Context) error {
	_, err := s.exec(ctx, `
		WITH finished AS (UPDATE installation SET sync_finished_at = now())
		INSERT INTO cerebrum_queue (person) SELECT person FROM enrolments ORDER BY 1 ON CONFLICT DO NOTHING`)
	return err
}
