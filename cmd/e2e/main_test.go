// Package e2e tests and times the real binary, on real servers.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
	. "dfoimport/internal/testenv"
	"dfoimport/orgreg/orgregtest"
)

var binary string

func TestMain(m *testing.M) {
	if job := os.Getenv(bareLoopVariable); job != "" {
		runBareLoop(job)
		return
	}
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "dfoimport-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "dfoimport")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", binary, "../dfoimport").CombinedOutput(); err != nil {
		fmt.Printf("%s%v\n", output, err)
		return 1
	}
	_ = os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	return Run(m)
}

func today() calendar.Date { return calendar.Of(time.Now()) }

// installation is a sandbox that ends the test on any error.
type installation struct {
	*sandbox.Sandbox
	tb     testing.TB
	DFO    *dfotest.DFO
	Orgreg *orgregtest.Orgreg
	// direct reads the status without starting a process, which would cost more than some of what is timed.
	direct *store.Store
}

// install fills in what the sandbox lacks from the shared servers.
func install(tb testing.TB, s *sandbox.Sandbox) *installation {
	tb.Helper()
	if s.Database == "" {
		s.Database = PlainDatabase(tb)
	}
	if s.Redis == "" {
		s.Redis = Redis(tb)
	}
	if s.Broker.URL == "" {
		s.Broker = Broker(tb)
	}
	if s.Dir == "" {
		s.Dir = tb.TempDir()
	}
	if s.DFO == nil {
		s.DFO = dfotest.New()
	}
	units := orgregtest.New()
	s.Orgreg = units
	s.Binary = binary
	s.Settings += "sync: {nightly: off}\n"
	Check(tb, s.Open())
	tb.Cleanup(s.Close)
	direct := Must(store.Open(s.Database))(tb)
	tb.Cleanup(direct.Close)
	return &installation{Sandbox: s, tb: tb, DFO: s.DFO.(*dfotest.DFO), Orgreg: units, direct: direct}
}

// launch starts a copy of the daemon, which must end cleanly on SIGTERM unless the test has killed it.
func (i *installation) launch(args ...string) *sandbox.Daemon {
	i.tb.Helper()
	daemon := Must(i.Start(i.tb.Context(), args...))(i.tb)
	i.tb.Cleanup(func() {
		if err := daemon.Stop(syscall.SIGTERM); err != nil || i.tb.Failed() {
			log, _ := os.ReadFile(daemon.LogPath)
			i.tb.Errorf("the daemon ended with %v, and this log:\n%s", err, log[max(0, len(log)-3000):])
		}
	})
	return daemon
}

func (i *installation) awaitReady(daemon *sandbox.Daemon) *sandbox.Daemon {
	i.tb.Helper()
	Eventually(i.tb, "the daemon is ready", func() bool { return daemon.IsReady(i.tb.Context()) })
	return daemon
}

func (i *installation) publish(bodies ...string) {
	i.tb.Helper()
	Check(i.tb, i.Publish(i.tb.Context(), bodies...))
}

func (i *installation) run(args ...string) string {
	i.tb.Helper()
	return Must(i.Run(i.tb.Context(), args...))(i.tb)
}

// until waits for a status. An error, as from a server that is coming back, is only a reason to wait.
func (i *installation) until(what string, condition func(store.Status) bool) {
	i.tb.Helper()
	Eventually(i.tb, what, func() bool {
		status, err := i.direct.Status(i.tb.Context())
		return err == nil && condition(status)
	})
}

// counter returns a function that runs a counting query on one kept connection.
func (i *installation) counter(query string) func(parameters ...any) int {
	db := Must(postgres.Open(i.Database))(i.tb)
	i.tb.Cleanup(func() { _ = db.Close() })
	return func(parameters ...any) (count int) {
		i.tb.Helper()
		Check(i.tb, db.GetContext(context.Background(), &count, query, parameters...))
		return count
	}
}

func cerebrumSettings(url, write string) string {
	return fmt.Sprintf("cerebrum:\n  database: %s\n  write: %s\n  name_order: [Override, DFO_SAP, SAP]\n", url, write)
}

func events(employees []dfosim.Employee) []string {
	bodies := make([]string, len(employees))
	for i, employee := range employees {
		bodies[i] = sandbox.Event(employee.ID)
	}
	return bodies
}
