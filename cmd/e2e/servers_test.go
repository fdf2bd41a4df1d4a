package e2e

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/store"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
)

func (i *installation) awaitReadiness(daemon *sandbox.Daemon, text string) {
	i.tb.Helper()
	Eventually(i.tb, "readiness says "+text, func() bool {
		_, page := daemon.Get(i.tb.Context(), "/readyz")
		return strings.Contains(page, text)
	})
}

func (i *installation) failedChecks() string {
	report, _ := i.Run(i.tb.Context(), "check")
	var failed strings.Builder
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line, "FAILED") {
			failed.WriteString(line)
		}
	}
	return failed.String()
}

func TestTheDaemonWritesAgainAfterItsDatabaseWasReadOnly(t *testing.T) {
	t.Parallel()
	server := Own(servers.StartPostgres(t.Context()))(t)
	database := Must(server.CreateDatabase(t.Context(), "ours"))(t)
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(dfosim.Hire(1)), Database: database})
	daemon := i.awaitReady(i.launch())

	Exec(t, server.URL, `ALTER DATABASE ours SET default_transaction_read_only = on`)
	Exec(t, server.URL, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'ours'`)
	i.awaitReadiness(daemon, "read-only")
	Contains(t, i.failedChecks(), "postgres writes: the database is read-only")
	i.publish(sandbox.Event(1))
	Eventually(t, "it keeps no read-only connection", func() bool {
		return len(Query[int](t, server.URL, `SELECT pid FROM pg_stat_activity WHERE datname = 'ours'`)) == 0
	})

	Exec(t, server.URL, `ALTER DATABASE ours RESET default_transaction_read_only`)
	i.until("it is imported", func(s store.Status) bool { return s.People == 1 })
}

func TestOfSeveralHostsTheOneThatAnswersIsUsed(t *testing.T) {
	t.Parallel()
	closed, _ := servers.FreeAddress()
	database := PlainDatabase(t)
	host := Must(url.Parse(database))(t).Host
	i := install(t, &sandbox.Sandbox{Database: strings.Replace(database, host, closed+","+host, 1)})
	Contains(t, i.run("status"), "university")
}

func TestCheckFailsForADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	database := PlainDatabase(t)
	Exec(t, database, `CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0`)
	i := install(t, &sandbox.Sandbox{Database: strings.Replace(database, Must(url.Parse(database))(t).Path, "/latin", 1)})
	Contains(t, i.failedChecks(), "encoding is LATIN1")
}

func TestTheDaemonTakesUpANewKey(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New(dfosim.Hire(1))})
	key := WriteFile(t, i.Dir, "key", "old")
	i.DFOSettings = "  employees: {api_key: 'file:" + key + "'}"
	Check(t, i.WriteConfig())
	daemon := i.awaitReady(i.launch())
	i.publish(sandbox.Event(1))
	i.until("it fails", func(s store.Status) bool { return s.Failing == 1 })
	Contains(t, i.run("failing"), "the gateway refuses the api_key", "Maskinporten")

	WriteFile(t, i.Dir, "key", dfosim.Key)
	Check(t, daemon.Process.Signal(syscall.SIGHUP))
	i.until("it is imported", func(s store.Status) bool { return s.People == 1 })
}
