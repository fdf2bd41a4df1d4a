// Package testenv gives tests real servers. Each kind starts when a test first asks for it, and serves the
// whole test binary; each test gets a database or a topology of its own.
package testenv

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"go.uber.org/goleak"

	"dfoimport/internal/broker"
	"dfoimport/internal/postgres"
	"dfoimport/internal/servers"
)

var (
	serial  atomic.Int64
	mu      sync.Mutex
	running []*servers.Server

	connections sync.Map

	sharedPostgres = shared(servers.StartPostgres)
	sharedRedis    = shared(servers.StartRedis)
	sharedRabbitMQ = shared(func(ctx context.Context) (*servers.Server, error) { return servers.StartRabbitMQ(ctx) })
)

// Run is the body of a TestMain. It removes the servers afterwards, on Ctrl-C too, and fails if a goroutine is left.
func Run(m *testing.M) int {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-interrupted
		removeAll()
		os.Exit(130)
	}()
	ours := goleak.IgnoreCurrent()
	status := m.Run()
	removeAll()
	if err := goleak.Find(ours); err != nil && status == 0 {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func removeAll() {
	mu.Lock()
	defer mu.Unlock()
	for _, server := range running {
		server.Remove()
	}
}

func remember(server *servers.Server, err error) (*servers.Server, error) {
	mu.Lock()
	defer mu.Unlock()
	if err == nil {
		running = append(running, server)
	}
	return server, err
}

func shared(start func(context.Context) (*servers.Server, error)) func(testing.TB) *servers.Server {
	once := sync.OnceValues(func() (*servers.Server, error) { return remember(start(context.Background())) })
	return func(tb testing.TB) *servers.Server {
		tb.Helper()
		return Must(once())(tb)
	}
}

// Own takes a server that one test has started in order to break it, and removes it afterwards.
func Own(server *servers.Server, err error) func(testing.TB) *servers.Server {
	return func(tb testing.TB) *servers.Server {
		tb.Helper()
		tb.Cleanup(Must(remember(server, err))(tb).Remove)
		return server
	}
}

// Database returns the URL of an empty database whose clock can be set.
func Database(tb testing.TB) string {
	tb.Helper()
	return DatabaseOn(tb, sharedPostgres(tb))
}

// DatabaseOn is Database on a test's own server.
func DatabaseOn(tb testing.TB, server *servers.Server) string {
	tb.Helper()
	name := fmt.Sprintf("test_%d", serial.Add(1))
	url := Must(server.CreateDatabase(tb.Context(), name))(tb)
	// With pg_catalog last on the search path, this now() hides the built-in one.
	Exec(tb, url, `
		CREATE TABLE test_clock AS SELECT interval '0' AS ahead;
		CREATE FUNCTION public.now() RETURNS timestamptz STABLE LANGUAGE sql AS 'SELECT pg_catalog.now() + ahead FROM test_clock';
		ALTER DATABASE `+name+` SET search_path = public, pg_catalog`)
	return url
}

// PlainDatabase returns the URL of an empty database with the built-in clock, which is faster.
func PlainDatabase(tb testing.TB) string {
	tb.Helper()
	return Must(sharedPostgres(tb).CreateDatabase(tb.Context(), fmt.Sprintf("test_%d", serial.Add(1))))(tb)
}

// SetClock moves a database's clock, which runs on from there.
func SetClock(tb testing.TB, url string, to time.Time) {
	tb.Helper()
	Exec(tb, url, `UPDATE test_clock SET ahead = make_interval(secs => extract(epoch FROM $1::timestamptz) - extract(epoch FROM pg_catalog.now()))`, to)
}

// Connect opens a database until the test ends.
func Connect(tb testing.TB, url string) *sqlx.DB {
	tb.Helper()
	db := Must(postgres.Open(url))(tb)
	tb.Cleanup(func() { _ = db.Close() })
	return db
}

// Exec runs SQL.
func Exec(tb testing.TB, url, statement string, parameters ...any) {
	tb.Helper()
	Must(kept(tb, url).ExecContext(tb.Context(), statement, parameters...))(tb)
}

// Query returns the single column of a query.
func Query[T any](tb testing.TB, url, query string, parameters ...any) []T {
	tb.Helper()
	return Must(postgres.Select[T](tb.Context(), kept(tb, url), query, parameters...))(tb)
}

// kept returns a connection that lasts for the test. Making one costs more than most statements.
func kept(tb testing.TB, url string) *sqlx.DB {
	tb.Helper()
	type key struct {
		tb  testing.TB
		url string
	}
	db, found := connections.Load(key{tb, url})
	if !found {
		db = Connect(tb, url)
		connections.Store(key{tb, url}, db)
	}
	return db.(*sqlx.DB)
}

// Redis returns the URL of the shared server. The scheduler's keys carry the name of its queue.
func Redis(tb testing.TB) string {
	tb.Helper()
	return sharedRedis(tb).URL
}

// Broker returns a topology that no other test uses, and that is not declared yet.
func Broker(tb testing.TB) broker.Broker {
	tb.Helper()
	return BrokerOn(sharedRabbitMQ(tb))
}

// BrokerOn is Broker on a test's own server.
func BrokerOn(server *servers.Server) broker.Broker {
	n := fmt.Sprint(serial.Add(1))
	return broker.Broker{
		URL: server.URL, Declare: true,
		EventsExchange: "events" + n, DelayedExchange: "delayed" + n, ConsumerQueue: "consumer" + n, SchedulerQueue: "scheduler" + n,
	}
}

// Background runs a daemon until the test ends, or until stop is called.
func Background(tb testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		group.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

// Eventually waits for a condition. Its limit only ends a test that would hang.
func Eventually(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for deadline, wait := time.Now().Add(2*time.Minute), 5*time.Millisecond; !condition(); wait = min(2*wait, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(wait)
	}
}

// WriteFile writes a file in dir, and returns its path.
func WriteFile(tb testing.TB, dir, name, content string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	Check(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}
