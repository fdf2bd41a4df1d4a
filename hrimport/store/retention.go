package store

import "context"

// Retention says for how many days things are kept.
type Retention struct {
	JournalDays int `yaml:"journal_days"`
	VersionDays int `yaml:"version_days"`
	PeopleDays  int `yaml:"people_days"`
}

// comparedDays is how long a whole comparison is kept, and an acceptance after it has expired. Both hold names.
const comparedDays = 30

// Each of the pruning statements deletes at most $2 rows from before the time $1.
const (
	pruneJournal = `
		DELETE FROM journal WHERE id IN (
			SELECT j.id FROM ` + journalWithWork + `
			WHERE j.received_at < $1 AND ` + shownState + ` NOT IN ('parked', 'pending', 'waiting')
			LIMIT $2)`
	pruneVersions = `
		DELETE FROM versions WHERE (person, id) IN (
			SELECT person, id FROM versions v
			WHERE created_at < $1
			  AND EXISTS (SELECT FROM versions WHERE person = v.person AND id > v.id AND created_at < $1)
			LIMIT $2)`
	pruneComparisons = `
		DELETE FROM comparisons WHERE id IN (SELECT id FROM comparisons WHERE ran_at < $1 LIMIT $2)`
	pruneResults = `
		UPDATE comparisons SET result = NULL
		WHERE id IN (SELECT id FROM comparisons WHERE result IS NOT NULL AND ran_at < $1 LIMIT $2)`
	pruneAcceptances = `
		DELETE FROM acceptances WHERE ctid IN (SELECT ctid FROM acceptances WHERE expires < $1::timestamptz LIMIT $2)`
	pruneAudit = `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 LIMIT $2)`

	// A sync fetches everyone whom DFØ lists, so an old fetch means that DFØ has forgotten the person too.
	// Enrolments and answers follow their person.
	prunePeople = `
		WITH gone AS MATERIALIZED (
			SELECT id FROM fetches f
			WHERE fetched_at < $1
			  AND NOT EXISTS (SELECT FROM people WHERE id = f.id AND current)
			  AND NOT EXISTS (SELECT FROM work WHERE kind = 'dfo:ansatte' AND subject = f.id)
			  AND NOT EXISTS (SELECT FROM wakeups WHERE kind = 'dfo:ansatte' AND subject = f.id)
			  AND NOT EXISTS (SELECT FROM holds WHERE person = f.id)
			  AND NOT EXISTS (SELECT FROM cerebrum_queue JOIN enrolments USING (person) WHERE person = f.id)
			LIMIT $2 FOR UPDATE SKIP LOCKED
		),
		records AS (DELETE FROM people WHERE id IN (SELECT id FROM gone)),
		history AS (DELETE FROM versions WHERE person IN (SELECT id FROM gone)),
		closed AS (DELETE FROM cases WHERE person IN (SELECT id FROM gone)),
		unqueued AS (DELETE FROM cerebrum_queue WHERE person IN (SELECT id FROM gone)),
		accepted AS (DELETE FROM acceptances WHERE employee IN (SELECT id FROM gone)),
		counted AS (DELETE FROM passed_losses WHERE person IN (SELECT id FROM gone))
		DELETE FROM fetches WHERE id IN (SELECT id FROM gone)`
)

// Prune deletes what is past its time, and returns the number of rows. It spares whatever is parked,
// pending, planned or held, and each version that has been in force within its time.
func (s *Store) Prune(ctx context.Context, keep Retention) (int, error) {
	steps := []struct {
		what, statement string
		days            int
	}{
		{"the journal", pruneJournal, keep.JournalDays},
		{"versions", pruneVersions, keep.VersionDays},
		{"comparisons", pruneComparisons, keep.VersionDays},
		{"whole comparisons", pruneResults, comparedDays},
		{"acceptances", pruneAcceptances, comparedDays},
		{"the audit log", pruneAudit, keep.VersionDays},
		{"people", prunePeople, keep.PeopleDays},
	}
	now, err := s.Now(ctx)
	if err != nil {
		return 0, err
	}
	const batchSize = 10000
	total := 0
	for _, step := range steps {
		for {
			deleted, err := s.count(ctx, "prune "+step.what, step.statement, now.AddDate(0, 0, -step.days), batchSize)
			if err != nil {
				return total, err
			}
			total += deleted
			if deleted < batchSize {
				break
			}
		}
	}
	return total, nil
}
