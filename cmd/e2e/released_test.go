package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum/cerebrumtest"
	. "dfoimport/internal/testenv"
)

// testdata/released holds what the release a88bd2c stored: its database, its export for 2080-01-01, and a task
// that waited in Redis. Never make these files anew.
//
// Faculty 11 was applied and retired, with a brake of 1. Employee 1 came from the legacy import. 2 is gone and
// 3 no longer reserved, and both are held. 4 is at an unknown unit, 5 has a new name and ends in 2090, and 6 has left.
func releasedFile(t *testing.T, name string) []byte {
	t.Helper()
	return Must(os.ReadFile("testdata/released/" + name))(t)
}

func loadReleasedTask(t *testing.T, url string) {
	t.Helper()
	var task struct {
		Queue string  `json:"queue"`
		ID    string  `json:"id"`
		Due   float64 `json:"due"`
		Msg   []byte  `json:"msg"`
	}
	Check(t, json.Unmarshal(releasedFile(t, "task.json"), &task))
	client := redis.NewClient(Must(redis.ParseURL(url))(t))
	defer client.Close()
	prefix := "asynq:{" + task.Queue + "}:"
	Check(t, client.HSet(t.Context(), prefix+"t:"+task.ID, "msg", task.Msg, "state", "scheduled").Err())
	Check(t, client.ZAdd(t.Context(), prefix+"scheduled", redis.Z{Score: task.Due, Member: task.ID}).Err())
}

func TestWhatTheReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	cerebrum := cerebrumtest.New(t, PlainDatabase(t))
	person := cerebrum.AddPerson("id DFO_SAP DFO_PID 1", "id SAP NO_SAPNO 1", "aff SAP ANSATT/vitenskapelig 110000 50 ended",
		"aff DFO_SAP ANSATT/vitenskapelig 110000 200", "title WORKTITLE nb Professor", "group SAP-elektroniske-reservasjoner")
	box := &sandbox.Sandbox{Broker: Broker(t), DFO: dfotest.New(dfosim.Hire(1))}
	box.Broker.SchedulerQueue = "released"
	box.Settings = "retention: {journal_days: 36500, version_days: 36500, people_days: 36500}\n"
	i := install(t, box)
	Exec(t, i.Database, string(releasedFile(t, "database.sql")))
	loadReleasedTask(t, i.Redis)

	_, err := i.Run(t.Context(), "status")
	Fails(t, err, "start `dfoimport run` to upgrade")
	i.awaitReady(i.launch())
	Eventually(t, "the waiting message is back", func() bool {
		return i.counter(`SELECT count(*) FROM journal WHERE delayed AND convert_from(body, 'UTF8') LIKE '%"note": "æøå"}'`)() == 1
	})

	exported := string(releasedFile(t, "export.jsonl"))
	// The message that came back has employee 1 fetched, which adds this.
	const job = `,"job_code":"1013","job_title":"Professor","percentage":"100.00"`
	Equal(t, "records", strings.Replace(i.run("export", "--date", "2080-01-01"), job, "", 1), exported)
	Contains(t, i.run("compare", "--legacy", WriteFile(t, t.TempDir(), "export.jsonl", exported), "--dry-run"), "0 with faults")
	Contains(t, i.run("holds", "--kind", "access"), "all affiliations from 2027-01-02", "message 30")
	Contains(t, i.run("holds", "--kind", "reservation"), "reservation", "message 31")
	Contains(t, i.run("holds", "release", "2", "--dry-run"), "active: true → false")
	Contains(t, i.run("cases"), "unknown-unit:10000077", "taken by kari", "cerebrum-mail-address:ingvild")
	Contains(t, i.run("journal", "--parked", "--bodies"), `"Ola"`)
	Contains(t, i.run("wakeups"), "2090-07-01")
	Contains(t, i.run("explain", "ingvild ny"), "last_name: Prøvestad → Ny", "sync by kari")
	Contains(t, i.run("cutover"), "retired")

	i.Settings += cerebrumSettings(cerebrum.URL, "[11]")
	Check(t, i.WriteConfig())
	Contains(t, i.run("cutover", "plan", "11"), "last-name-differs")
	i.run("cutover", "undo", "11")
	Equal(t, "undone by the stored trail", cerebrum.Facts(person, "aff", "title"), []string{
		"aff DFO_SAP ANSATT/vitenskapelig 110000 200 ended", "aff SAP ANSATT/vitenskapelig 110000 50", "title WORKTITLE nb Gammel",
	})
}

func TestAnUndoThatWasInterruptedInTheReleaseStaysAnUndo(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{Broker: Broker(t), DFO: dfotest.New()})
	Exec(t, i.Database, string(releasedFile(t, "database.sql")))
	Exec(t, i.Database, `
		UPDATE public.cutover_units SET state = 'undone';
		DELETE FROM public.cerebrum_queue;
		DELETE FROM public.enrolments WHERE person = 1`)
	i.awaitReady(i.launch())
	Equal(t, "units", Query[string](t, i.Database, `SELECT prefix || ' ' || state FROM cutover_units`), []string{"11 undone"})
}

func TestThoseWhomAllEnrolledInTheReleaseStayEnrolled(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{Broker: Broker(t), DFO: dfotest.New()})
	Exec(t, i.Database, string(releasedFile(t, "database.sql")))
	Exec(t, i.Database, `
		UPDATE public.cutover_units SET state = 'undone';
		INSERT INTO public.cutover_units VALUES ('13', 'undone', 0);
		UPDATE public.enrolments SET unit = '120000' WHERE person = 2`)
	i.awaitReady(i.launch())
	Equal(t, "units", Query[string](t, i.Database, `SELECT prefix || ' ' || state FROM cutover_units ORDER BY 1`),
		[]string{"11 enrolled", "12 enrolled", "13 undone"})
}
