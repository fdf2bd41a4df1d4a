package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"dfoimport/consumer"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/internal/health"
	"dfoimport/scheduler"
)

// shutdownLimit ends a drain that a frozen server holds up. Nothing is lost: what is unfinished is not acknowledged.
const shutdownLimit = 20 * time.Second

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Run the daemon",
		Long: `Run the daemon: the consumer, which imports and writes to Cerebrum, and the scheduler.

It sets up or upgrades the database, waits for servers that are not up yet, and starts no sync.
It serves /healthz, /readyz and /metrics. SIGTERM lets it finish what is under way.
For failover or more capacity, run more copies with the same configuration.`,
		Example: "  dfoimport run\n  dfoimport run --only scheduler    # needs only broker and redis",
		Args:    cobra.NoArgs,
	}
	only := parsed(command, "only", "run one `PART`: consumer or scheduler", oneOf("consumer", "scheduler"))
	command.RunE = func(command *cobra.Command, _ []string) error { return a.runDaemon(command.Context(), *only) }
	return command
}

func (a *app) runDaemon(ctx context.Context, only string) error {
	need := map[string]needs{"": needAll, "consumer": needAll &^ needRedis, "scheduler": needBroker | needRedis}[only]
	if err := a.load(need); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	board := &health.Board{}
	var parts []func(context.Context)
	if need&needStore != 0 {
		defer a.store.Close()
		prometheus.MustRegister(store.Collector{Store: a.store})
		part, err := a.consumerDaemon(board, fail)
		if err != nil {
			return err
		}
		parts = append(parts, part)
	}
	if need&needRedis != 0 {
		s, err := scheduler.New(a.config.Broker, a.config.Redis)
		if err != nil {
			return err
		}
		defer s.Close()
		parts = append(parts, s.Daemon(board, only == "scheduler"))
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.Handle("GET /readyz", board)
	mux.Handle("GET /metrics", promhttp.Handler())
	stopServing, err := serve(ctx, a.config.Listen, mux)
	if err != nil {
		return fmt.Errorf("%w\nGive each copy on a host its own `listen` address", err)
	}
	defer stopServing()

	slog.Info("started", "version", version, "listen", a.config.Listen)
	drained := make(chan struct{})
	go func() {
		runAll(ctx, parts...)
		close(drained)
	}()
	<-ctx.Done()
	select {
	case <-drained:
		slog.Info("stopped")
	case <-time.After(shutdownLimit):
		slog.Warn("stopped before a server had answered; its work will be done again")
		os.Exit(0) //nolint:gocritic // Closing the connections would wait for that server too.
	}
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrWrongDatabase) {
		return cause
	}
	return nil
}

// consumerDaemon wires everything that needs the database. It calls fail if that is the wrong one.
func (a *app) consumerDaemon(board *health.Board, fail func(error)) (func(context.Context), error) {
	database := board.Vital("postgres")
	parts := []func(context.Context){
		func(ctx context.Context) { database.Watch(ctx, a.store.Ping) },
		a.announceDaemon,
		consumer.Daemon(a.config.Broker, a.store, board),
		a.worker().Daemon(board, worker.Schedule{NightlySync: a.config.Sync.Nightly, Retention: a.config.Retention}),
	}
	if !a.config.Cerebrum.Write.IsNone() {
		writer, err := a.cerebrumWriter()
		if err != nil {
			return nil, err
		}
		parts = append(parts, writer.Daemon(board))
	}
	return func(ctx context.Context) {
		for err := a.store.Prepare(ctx, true); err != nil; err = a.store.Prepare(ctx, true) {
			if database.Set(err); errors.Is(err, store.ErrWrongDatabase) {
				fail(err)
			}
			if !health.Sleep(ctx, time.Second) {
				return
			}
		}
		runAll(ctx, parts...)
	}, nil
}

func runAll(ctx context.Context, parts ...func(context.Context)) {
	var group sync.WaitGroup
	for _, part := range parts {
		group.Go(func() { part(ctx) })
	}
	group.Wait()
}

func serve(ctx context.Context, address string, handler http.Handler) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
