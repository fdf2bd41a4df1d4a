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

// ownQueue is that of Cerebrum's own DFØ import. Its keys are employee numbers.
const ownQueue = "dfo-employee"

// HandBack queues a task for Cerebrum's own DFØ import for each employee, as an event from DFØ would.
func (t *Tx) HandBack(ctx context.Context, employees []intermediate.ID) error {
	var keys postgres.Columns
	for _, id := range employees {
		keys.Add(id.String())
	}
	err := keys.Exec(ctx, t.tx, `
		INSERT INTO task_queue (queue, key, reason, payload)
		SELECT $2, key, 'dfoimport: handed back', jsonb_build_object(
			'format', 'dfo-event', 'version', 1, 'data', jsonb_build_object('id', key, 'uri', 'dfo:ansatte'))
		FROM unnest($1::text[]) AS key
		ON CONFLICT (queue, sub, key) DO UPDATE SET nbf = now(), attempts = 0`, ownQueue)
	if err != nil {
		return fmt.Errorf("queue tasks for Cerebrum's own import: %w", err)
	}
	return nil
}

// CanTakeTasks reports whether we may delete from the task queue too.
func (t *Tx) CanTakeTasks(ctx context.Context) (bool, error) {
	lacking, err := t.lackingGrants(ctx, grants{"task_queue": "DELETE"})
	return t.Site.CanQueueTasks && len(lacking) == 0, err
}

// manualTasks are those of bofh's `person dfo_import`. HandBack gives its tasks another sub.
const manualTasks = `task_queue WHERE queue = '` + ownQueue + `' AND sub = 'manual' AND nbf <= now()
	AND key ~ '^0*[1-9][0-9]{0,8}$'`

// HasManualTasks reports whether the help desk has asked for anyone to be imported.
func (t *Tx) HasManualTasks(ctx context.Context) (has bool, err error) {
	if t.Site.CanQueueTasks {
		err = t.tx.GetContext(ctx, &has, `SELECT EXISTS (SELECT FROM `+manualTasks+`)`)
	}
	return has, err
}

// TakeManualTasks deletes those tasks, and returns their employees.
func (t *Tx) TakeManualTasks(ctx context.Context) ([]intermediate.ID, error) {
	ids, err := postgres.Select[intermediate.ID](ctx, t.tx, `DELETE FROM `+manualTasks+` RETURNING key::bigint`)
	if err != nil {
		return nil, fmt.Errorf("take the help desk's tasks: %w", err)
	}
	return ids, nil
}

// queueMailTasks updates a task that is there already. That locks it, so the job cannot take it before our
// change has committed.
func (t *Tx) queueMailTasks(ctx context.Context, plans []*plan.Plan) error {
	if !t.Site.CanQueueTasks {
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
	if !t.Site.CanQueueTasks {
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
