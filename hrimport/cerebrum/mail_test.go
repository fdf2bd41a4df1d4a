package cerebrum_test

import (
	"strings"
	"testing"

	. "dfoimport/internal/testenv"
)

func newMailboxes(t *testing.T) *fixture {
	t.Helper()
	f := newFixture(t)
	f.sync()
	f.Add(f.Holder(1), "account ingvild exchange_acc@uni", "account past exchange_acc@uni expired")
	return f
}

func renamed(e *employee) { e.LastName += "-Ny" }

func TestAChangeThatTouchesAMailboxQueuesATask(t *testing.T) {
	for name, edit := range map[string]func(*employee){"name": renamed, "account type": at(10000002)} {
		t.Run(name, func(t *testing.T) {
			f := newMailboxes(t)
			f.after(func(e *employee) { e.Phone = "22000002" })
			Equal(t, "after a new phone number", f.mailTasks(), nil)
			f.after(edit)
			Equal(t, "tasks", f.mailTasks(), []string{"ingvild"})
			Equal(t, "cases", f.cases(), nil)
		})
	}
}

func TestOnlyAMailTaskThatGrowsOldOpensACase(t *testing.T) {
	f := newMailboxes(t)
	f.Add(f.Holder(1), "account other AD_account")
	f.after(renamed)
	Equal(t, "every unexpired account", f.mailTasks(), []string{"ingvild", "other"})
	survey := func() []string {
		Check(t, f.writer().Survey(t.Context()))
		return f.cases()
	}
	Equal(t, "while they are new", survey(), nil)

	f.Exec(`UPDATE task_queue SET iat = now() - interval '2 hours', attempts = 20`)
	Equal(t, "given up", survey(), []string{"cerebrum-mail-task-overdue:failing"})
	f.after(renamed)
	Equal(t, "a new change revives them", survey(), []string{"cerebrum-mail-task-overdue:waiting"})
	f.Exec(`DELETE FROM task_queue`)
	Equal(t, "done", survey(), nil)
}

func TestWithoutTheQueueOrItsGrantAMailboxOpensACase(t *testing.T) {
	for name, change := range map[string]string{
		"no queue": `DROP TABLE task_queue; DELETE FROM cerebrum_metainfo WHERE name ~ 'task_queue'`,
		"no grant": `REVOKE ALL ON task_queue FROM no_grant`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newMailboxes(t)
			role := strings.ReplaceAll(name, " ", "_")
			f.Exec(`CREATE ROLE ` + role + ` LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO ` + role + `;
				GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO ` + role + `;` + change)
			f.config.Database = strings.Replace(f.URL, "postgres@", role+"@", 1)
			f.Add(f.Holder(1), "account other AD_account")
			Equal(t, "written", f.after(renamed, "name Cached LAST"), []string{"name Cached LAST Prøvestad-Ny"})
			Equal(t, "cases", f.cases(), []string{"cerebrum-mail-address:ingvild"})
		})
	}
}
