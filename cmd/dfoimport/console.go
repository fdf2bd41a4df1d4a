package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/console"
	"dfoimport/internal/health"
)

func (a *app) consoleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "console",
		Short: "Serve the web console for the help desk, HR and operators",
		Long: `Serve the web console. It speaks plain HTTP, so put a proxy with TLS in front of it.

People sign in through the provider in the configuration's console section. Without one, it listens on
loopback only, and prints a link that signs you in once, as an operator.`,
		Args: cobra.NoArgs,
	}
	listen := command.Flags().String("listen", "127.0.0.1:9466", "the `ADDRESS` to listen on")
	needsProvider := command.Flags().Bool("require-provider", false, "print no link, but fail without a provider, as a service should")
	command.RunE = a.withService(needSources|needCerebrum|needConsole, func(ctx context.Context, _ []string) error {
		host, _, err := net.SplitHostPort(*listen)
		if err != nil {
			return usagef("--listen must be an address such as 127.0.0.1:9466")
		}
		if !a.config.Console.HasProvider() && (*needsProvider || !console.IsLoopback(host)) {
			return usagef("the configuration has no console.provider, so the console can only be run by hand, on loopback")
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *listen)
		if err != nil {
			return err
		}
		return a.serveConsole(ctx, listener)
	})
	return command
}

func (a *app) serveConsole(ctx context.Context, listener net.Listener) error {
	a.service.IsLongRunning = true
	options := console.Options{
		Config:      a.config.Console,
		Service:     a.service,
		Institution: a.config.profile.Institution,
		Starter:     a.actor,
		Advise:      advise,
	}
	if !options.HasProvider() {
		options.URL = "http://" + listener.Addr().String()
	}
	handler := console.New(options)
	slog.Info("the console has started", "version", version, "listen", listener.Addr().String())
	if !options.HasProvider() {
		note("Open this link to sign in. It works once.")
		fmt.Println(handler.Link())
	}

	go a.keysPart(new(health.Board), nil)(ctx)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// An action that is cut short keeps what it has done, and can be taken again.
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(closing); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}
