package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"dfoimport/consumer"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/internal/health"
	"dfoimport/scheduler"
)

// shutdownLimit ends a drain that a frozen server holds up. Nothing is lost: what is unfinished is not acknowledged.
const shutdownLimit = 20 * time.Second

// The values of --only.
const (
	onlyConsumer  = "consumer"
	onlyScheduler = "scheduler"
)

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Run the daemon",
		Long: `Run the daemon: the consumer, which imports and writes to Cerebrum, and the scheduler.

It sets up or upgrades the database, and waits for servers that are not up yet. It starts a sync only if
it has missed the nightly one.
It serves /healthz, /readyz and /metrics. SIGTERM lets it finish what is under way.
It takes up a new API key within seconds, and at once on SIGHUP. Any other setting needs a restart.
For failover or more capacity, run more copies with the same configuration.`,
		Example: "  dfoimport run\n  dfoimport run --only scheduler    # needs only broker and redis",
		Args:    cobra.NoArgs,
	}
	var only string
	parsedVar(command, &only, "only", "run one `PART`: consumer or scheduler", oneOf(onlyConsumer, onlyScheduler))
	command.RunE = func(command *cobra.Command, _ []string) error { return a.runDaemon(command.Context(), only) }
	return command
}

// part runs until its context ends.
type part = func(context.Context)

func (a *app) runDaemon(ctx context.Context, only string) error {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	if err := a.loadForDaemon(only); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	board := &health.Board{}
	var parts []part
	if only != onlyScheduler {
		defer a.close()
		prometheus.MustRegister(gauges{service: a.service, actor: a.actor})
		parts = append(parts, a.consumerPart(board, fail), a.keysPart(board, hangUps))
	}
	if only != onlyConsumer {
		s, err := scheduler.New(a.config.Broker, a.config.Redis)
		if err != nil {
			return err
		}
		defer s.Close()
		parts = append(parts, s.Daemon(board, only == onlyScheduler))
	}

	stopServing, err := serve(ctx, a.config.Listen, daemonPages(board))
	if err != nil {
		return fmt.Errorf("%w\nGive each copy on a host its own `listen` address", err)
	}
	defer stopServing()
	slog.Info("started", "version", version, "listen", a.config.Listen)
	runUntilDrained(ctx, parts)
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrWrongDatabase) {
		return usageError(cause)
	}
	return nil
}

func (a *app) loadForDaemon(only string) (err error) {
	switch only {
	case onlyScheduler:
		a.config, err = loadConfig(a.configPath, needBroker|needRedis)
		return err
	case onlyConsumer:
		return a.wire(needAll&^needRedis | needWrites)
	}
	return a.wire(needAll | needWrites)
}

func daemonPages(board *health.Board) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.Handle("GET /readyz", board)
	mux.Handle("GET /metrics", promhttp.Handler())
	return mux
}

// consumerPart wires everything that needs the database. It calls fail if that is the wrong one.
func (a *app) consumerPart(board *health.Board, fail func(error)) part {
	service := a.service
	database := board.Vital("postgres")
	schedule := importer.Schedule{
		NightlySync:   a.config.Sync.Nightly,
		Retention:     a.config.Retention,
		CerebrumWrite: a.config.Cerebrum.Write.String(),
	}
	parts := []part{
		func(ctx context.Context) { database.Watch(ctx, service.Store.Ping) },
		consumer.Daemon(a.config.Broker, service.Importer, board),
		service.Importer.Daemon(board, schedule),
	}
	if !a.config.Cerebrum.Write.IsNone() {
		parts = append(parts, service.Writer.Daemon(board))
	}
	return func(ctx context.Context) {
		if err := a.awaitDatabase(ctx, database); err != nil {
			fail(err)
			return
		}
		runAll(ctx, parts)
	}
}

// awaitDatabase returns once the database is prepared, or is known to be the wrong one.
func (a *app) awaitDatabase(ctx context.Context, database *health.Part) error {
	wanted := store.Preparation{Institution: a.config.profile.Institution, MayUpgrade: true}
	for {
		err := a.service.Store.Prepare(ctx, wanted)
		if err == nil || errors.Is(err, store.ErrWrongDatabase) {
			return err
		}
		database.Set(err)
		if !health.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

func runUntilDrained(ctx context.Context, parts []part) {
	drained := make(chan struct{})
	go func() {
		runAll(ctx, parts)
		close(drained)
	}()
	<-ctx.Done()
	select {
	case <-drained:
		slog.Info("stopped")
	case <-time.After(shutdownLimit):
		slog.Warn("stopped before a server had answered; its work will be done again")
		os.Exit(0) // Closing the connections would wait for that server too.
	}
}

func runAll(ctx context.Context, parts []part) {
	var group sync.WaitGroup
	for _, run := range parts {
		group.Go(func() { run(ctx) })
	}
	group.Wait()
}

func serve(ctx context.Context, address string, handler http.Handler) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, IdleTimeout: 30 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
