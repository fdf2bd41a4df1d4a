package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/store"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregsim"
)

// convertArguments saves DFØ's and Orgreg's listings, and returns the command that converts them.
func (i *installation) convertArguments() []string {
	args := []string{"convert", "--profile", filepath.Join(i.Dir, "university/profile.yaml"), "--org-units", WriteFile(i.tb, i.Dir, "units.json", orgregsim.Listing(orgregsim.Units()))}
	for flag, resource := range map[string]string{"--employees": "ansatte", "--positions": "stillinger"} {
		var listing strings.Builder
		Check(i.tb, i.DFO.WriteListing(&listing, resource, today()))
		args = append(args, flag, WriteFile(i.tb, i.Dir, resource+".json", listing.String()))
	}
	return args
}

func TestMessagesExportWhatConvertGives(t *testing.T) {
	t.Parallel()
	employees := dfosim.Invent(500, 2, today())
	for n := range employees {
		employees[n].Main = employees[n].Main[:1] // One day's listing cannot show a coming move.
	}
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(employees...)})
	i.awaitReady(i.launch())
	i.publish(events(employees)...)
	i.until("all are stored", func(s store.Status) bool { return s.People == len(employees) })
	exported := i.run("export")
	Equal(t, "records", strings.Split(exported, "\n"), strings.Split(i.run(i.convertArguments()...), "\n"))

	schema := Must(jsonschema.NewCompiler().Compile(WriteFile(t, i.Dir, "schema.json", i.run("schema"))))(t)
	for line := range strings.Lines(exported) {
		Check(t, schema.Validate(Must(jsonschema.UnmarshalJSON(strings.NewReader(line)))(t)))
	}
	Lacks(t, strings.Join(Query[string](t, i.Database, `SELECT record || source FROM versions`), ""), "Skjultgata")
}

func TestTheSchedulerRunsAloneWithNoDatabase(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(dfosim.Hire(1))})
	i.awaitReady(i.launch("--only", "consumer"))
	database := i.Database
	i.Database = ""
	i.awaitReady(i.launch("--only", "scheduler"))
	i.publish(fmt.Sprintf(`{"id": 1, "uri": "dfo:ansatte", "nbf": %d}`, time.Now().Unix()+2))
	Eventually(t, "it comes back", func() bool { return len(Query[int](t, database, `SELECT 1 FROM journal WHERE delayed`)) == 1 })
	i.until("it is imported", func(s store.Status) bool { return s.People == 1 })
}

// portal declares only what INTARK's portal makes.
func (i *installation) portal(arguments amqp.Table) {
	b := i.Broker
	Check(i.tb, b.Do(i.tb.Context(), func(channel *amqp.Channel) error {
		Check(i.tb, channel.ExchangeDeclare(b.EventsExchange, "topic", true, false, false, false, nil))
		Must(channel.QueueDeclare(b.ConsumerQueue, true, false, false, false, arguments))(i.tb)
		return channel.QueueBind(b.ConsumerQueue, "#", b.EventsExchange, false, nil)
	}))
	i.Broker.Declare = false
	Check(i.tb, i.WriteConfig())
}

func TestImportingGoesOnWithOnlyWhatThePortalMakes(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(dfosim.Hire(1)), Database: Database(t)})
	i.portal(nil)
	i.awaitReady(i.launch())
	due := time.Now().Add(30 * time.Minute)
	i.publish(fmt.Sprintf(`{"id": 1, "uri": "dfo:ansatte", "nbf": %d}`, due.Unix()))
	i.until("it is planned", func(s store.Status) bool { return s.WakeUps == 1 })
	SetClock(t, i.Database, due.Add(20*time.Second))
	i.until("it is imported", func(s store.Status) bool { return s.People == 1 })

	Contains(t, i.failedChecks(), "no queue '"+i.Broker.SchedulerQueue, "no exchange '"+i.Broker.DelayedExchange)

	i.Broker.Declare = true
	Check(t, i.WriteConfig())
	i.awaitReady(i.launch())
	Lacks(t, i.failedChecks(), "binding", "rabbitmq")
}

func TestTheAlertRules(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command("promtool", "test", "rules", "../../deploy/alerts_test.yaml").CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}

func metric(tb testing.TB, daemon *sandbox.Daemon, name string) (value float64) {
	tb.Helper()
	_, page := daemon.Get(tb.Context(), "/metrics")
	_, rest, _ := strings.Cut(page, "\n"+name+" ")
	Must(fmt.Sscan(rest, &value))(tb)
	return value
}

func TestADatabaseOutageUsesUpNoDeliveries(t *testing.T) {
	t.Parallel()
	const deliveryLimit = 2
	database, employees := Own(servers.StartPostgres(t.Context()))(t), dfosim.Invent(1500, 1, today())
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(employees...), Database: database.URL})
	i.portal(amqp.Table{"x-queue-type": "quorum", "x-delivery-limit": deliveryLimit})
	daemon := i.awaitReady(i.launch())
	database.Kill()
	i.publish(events(employees)...)
	Eventually(t, "it has retried well past the limit", func() bool {
		return metric(t, daemon, `dfoimport_peer_errors_total{peer="postgres"}`) > 4*deliveryLimit
	})
	Check(t, database.Start(t.Context()))
	i.until("all are stored", func(s store.Status) bool { return s.People == len(employees) })
}

func TestAlertsNameMetricsAndRunbookEntriesThatExist(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(dfosim.Hire(1))})
	daemon := i.awaitReady(i.launch())
	i.run("sync")
	i.publish(fmt.Sprintf(`{"id": 1, "uri": "dfo:ansatte", "nbf": %d}`, time.Now().Unix()))
	var page string
	Eventually(t, "a wake-up has been timed", func() bool {
		_, page = daemon.Get(t.Context(), "/metrics")
		return strings.Contains(page, "dfoimport_wakeup_lateness_seconds") && strings.Contains(page, "dfoimport_last_message_age_seconds")
	})

	var file struct {
		Groups []struct {
			Rules []struct {
				Expr        string
				Annotations struct{ Runbook string }
			}
		}
	}
	Check(t, yaml.Unmarshal(Must(os.ReadFile("../../deploy/alerts.yaml"))(t), &file))
	runbook := strings.ToLower(strings.ReplaceAll(string(Must(os.ReadFile("../../docs/runbook.md"))(t)), "?", ""))
	Equal(t, "there are rules", len(file.Groups[0].Rules) > 5, true)
	for _, rule := range file.Groups[0].Rules {
		for _, name := range regexp.MustCompile(`dfoimport_\w+(\{\w+="[^"]*")?`).FindAllString(rule.Expr, -1) {
			Equal(t, name+" exists", regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(name)+`[ {},]`).MatchString(page), true)
		}
		_, anchor, _ := strings.Cut(rule.Annotations.Runbook, "runbook.md#")
		Equal(t, anchor+" exists", strings.Contains(runbook, "\n## "+strings.ReplaceAll(anchor, "-", " ")+"\n"), true)
	}
	for _, name := range regexp.MustCompile(`(?m)^# TYPE dfoimport_(\w+)`).FindAllStringSubmatch(page, -1) {
		Equal(t, name[1]+" is documented", strings.Contains(runbook, "`"+name[1]+"`"), true)
	}
}

func TestTheExampleConfigurationsAreValid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	Check(t, os.CopyFS(dir, os.DirFS("../../deploy")))
	for _, name := range []string{"dfoimport.yaml", "compose.yaml"} {
		// Every setting that is commented out is switched on. Only the secrets, which do not exist here, may be missed.
		text := regexp.MustCompile(`(?m)^( *)#( *[\w@.]+:)`).ReplaceAllString(string(Must(os.ReadFile(filepath.Join(dir, name)))(t)), "$1$2")
		text = regexp.MustCompile(`(?m)^database: .*`).ReplaceAllString(strings.ReplaceAll(text, "profile/", "profiles/university/"), "database: ''")
		output, _ := exec.Command(binary, "run", "--config", WriteFile(t, dir, name, text)).CombinedOutput()
		Contains(t, string(output), "database: is required")
		for _, line := range strings.Split(strings.TrimSpace(string(output)), "\n")[1:] {
			if !strings.Contains(line, "database: is required") && !strings.Contains(line, "no such file") {
				t.Errorf("%s", line)
			}
		}
	}
}

func TestTheDemoTellsItsStoryAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, interrupt := range []bool{false, true} {
		scratch := Must(os.MkdirTemp("", "demo"))(t) //nolint:usetesting // PostgreSQL's user must be able to reach it.
		defer os.RemoveAll(scratch)
		Check(t, os.Chmod(scratch, 0o755))
		var output bytes.Buffer
		demo := exec.Command(binary, "demo")
		demo.Dir, demo.Env, demo.Stdout, demo.Stderr = t.TempDir(), append(os.Environ(), "TMPDIR="+scratch), &output, &output
		Check(t, demo.Start())
		if interrupt {
			Eventually(t, "the daemon has started", func() bool { return len(Must(filepath.Glob(scratch+"/*/daemon-*.log"))(t)) > 0 })
			Check(t, demo.Process.Signal(syscall.SIGINT))
			Fails(t, demo.Wait())
		} else {
			err := demo.Wait()
			Contains(t, output.String(), "1000, of whom", "Not active yet", "IKKE ANSATT at", "from the scheduler", "parked", "1 would lose access, and 2 would be published")
			Check(t, err)
			Contains(t, string(Must(os.ReadFile(filepath.Join(demo.Dir, "demo-report.html")))(t)), "<h1>Not ready to switch")
		}
		Equal(t, "files left", len(Must(os.ReadDir(scratch))(t)), 0)
		for _, link := range Must(filepath.Glob("/proc/*/cwd"))(t) {
			folder, _ := os.Readlink(link)
			Lacks(t, folder, scratch)
		}
	}
}
