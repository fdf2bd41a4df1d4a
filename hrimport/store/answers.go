package store

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// Answers returns those about some employees or, with no ids, all.
func (q queries) Answers(ctx context.Context, ids []intermediate.ID) ([]hrimport.Answer, error) {
	type row struct {
		Employee        intermediate.ID
		Person          int64
		Same, Withdrawn bool
		About           []byte
		By, Why         string
		At              time.Time
	}
	rows, err := list[row](ctx, q, "read answers", `
		SELECT employee, entity_id AS person, same, withdrawn, about, answered_by AS by, why, answered_at AS at
		FROM answers WHERE $1::bigint[] IS NULL OR employee = ANY ($1) ORDER BY employee, entity_id`, pq.Array(ids))
	if err != nil {
		return nil, err
	}
	var answers []hrimport.Answer
	for _, row := range rows {
		answer := hrimport.Answer{
			Employee: row.Employee, Person: row.Person, Same: row.Same, Withdrawn: row.Withdrawn,
			By: row.By, Why: row.Why, At: row.At,
		}
		// One that cannot be read counts as not given, so its case opens again.
		if json.Unmarshal(row.About, &answer.About) == nil {
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

// SaveAnswers stores answers about one employee, who is then written again.
func (t Tx) SaveAnswers(ctx context.Context, employee intermediate.ID, answers []hrimport.Answer) error {
	var rows postgres.Columns
	for _, a := range answers {
		about, err := json.Marshal(a.About)
		if err != nil {
			return fmt.Errorf("save an answer: %w", err)
		}
		rows.Add(employee, a.Person, a.Same, string(about), storable(a.By), storable(a.Why))
	}
	err := rows.Exec(ctx, t.db, `
		INSERT INTO answers (employee, entity_id, same, about, answered_by, why)
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bool[], $4::text[], $5::text[], $6::text[])
		ON CONFLICT (employee, entity_id) DO UPDATE SET
			same = excluded.same, about = excluded.about, answered_by = excluded.answered_by, why = excluded.why,
			answered_at = now(), withdrawn = false`)
	if err != nil {
		return failed("save an answer", err)
	}
	return t.QueueWrites(ctx, []intermediate.ID{employee}, 0)
}

// WithdrawAnswers marks the answers about an employee, who is then written again.
func (t Tx) WithdrawAnswers(ctx context.Context, employee intermediate.ID) error {
	err := t.exec(ctx, "withdraw an answer", `UPDATE answers SET withdrawn = true WHERE employee = $1`, employee)
	if err != nil {
		return err
	}
	return t.QueueWrites(ctx, []intermediate.ID{employee}, 0)
}
