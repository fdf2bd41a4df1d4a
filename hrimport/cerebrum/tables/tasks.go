package tables

import (
	"context"
	"fmt"
	"time"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// mailQueue is the queue that deploy/cerebrum/update_mail_addresses.py works off. Its keys are account ids.
const mailQueue = "dfoimport-mail"

// CanQueueTasks reports whether the site has the task queue, and has granted it to us.
func (t *Tx) CanQueueTasks() bool { return t.writing.canQueueTasks }

// queueMailTasks updates a task that is there already. That locks it, so the job cannot take it before our
// change has committed.
func (t *Tx) queueMailTasks(ctx context.Context, plans []*plan.Plan) error {
	if !t.CanQueueTasks() {
		return nil
	}
	var accounts postgres.Columns
	for _, p := range plans {
		for _, account := range p.Mailboxes {
			accounts.Add(account.ID)
		}
	}
	return accounts.Exec(ctx, t.tx, `
		INSERT INTO task_queue (queue, key, reason) SELECT $2, unnest($1::text[]), 'dfoimport: a name or account type changed'
		ON CONFLICT (queue, sub, key) DO UPDATE SET nbf = now(), attempts = 0`, mailQueue)
}

// MailTask is a task to recompute an account's mail addresses.
type MailTask struct {
	Account string
	// Employee is the number of the account's owner, or 0.
	Employee intermediate.ID
	Attempts int
}

// OldMailTasks returns the tasks that have waited for longer than age.
func (t *Tx) OldMailTasks(ctx context.Context, age time.Duration) ([]MailTask, error) {
	if !t.CanQueueTasks() {
		return nil, nil
	}
	tasks, err := postgres.Select[MailTask](ctx, t.tx, `
		WITH old AS MATERIALIZED (
			SELECT key, attempts FROM task_queue
			WHERE queue = $1 AND key ~ '^[0-9]+$' AND iat < now() - make_interval(secs => $2)
		)
		SELECT entity_name AS account, attempts, coalesce(external_id, '0') AS employee
		FROM old JOIN account_info ON account_id = key::numeric
		JOIN entity_name n ON (n.entity_id, value_domain) = (account_id, $3)
		LEFT JOIN entity_external_id i
		       ON (i.entity_id, id_type, source_system) = (owner_id, $4, $5) AND external_id ~ '^[0-9]{1,9}$'`,
		mailQueue, age.Seconds(), t.code(domains, accountNames),
		t.code(idTypes, plan.EmployeeNumber), t.code(sources, plan.OurSource))
	if err != nil {
		return nil, fmt.Errorf("read the task queue: %w", err)
	}
	return tasks, nil
}
