package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	"dfoimport/internal/health"
	"dfoimport/internal/servers"
	"dfoimport/orgreg/orgregsim"
)

const demoSize = 1000

func demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole flow on an invented university",
		Long: `Run the real daemon against a simulated DFØ and Orgreg, and narrate it.

It starts throw-away PostgreSQL, Redis and RabbitMQ servers on loopback, and removes them afterwards.
Their programs must be installed. It reads no configuration, and touches no other server.
It leaves one file, demo-report.html, in the current folder.`,
		Args: cobra.NoArgs,
	}
	stay := command.Flags().Bool("stay", false, "keep it all running until Ctrl-C, with the web console")
	command.RunE = func(command *cobra.Command, _ []string) error { return runDemo(command.Context(), *stay) }
	return command
}

type demo struct {
	*sandbox.Sandbox
	dfo       *dfosim.DFO
	today     calendar.Date
	employees []dfosim.Employee
	// reportPath is set once the report is written.
	reportPath string
}

func runDemo(ctx context.Context, stay bool) error {
	say("Starting throw-away PostgreSQL, Redis and RabbitMQ servers, and a simulated DFØ and Orgreg.")
	var database, redis, rabbit *servers.Server
	var group errgroup.Group
	group.Go(func() (err error) { database, err = servers.StartPostgres(ctx); return err })
	group.Go(func() (err error) { redis, err = servers.StartRedis(ctx); return err })
	group.Go(func() (err error) { rabbit, err = servers.StartRabbitMQ(ctx); return err })
	err := group.Wait()
	for _, server := range []*servers.Server{database, redis, rabbit} {
		if server != nil {
			defer server.Remove()
		}
	}
	if err != nil {
		return err
	}

	today := calendar.Of(time.Now())
	d := &demo{today: today, employees: dfosim.Invent(demoSize, 1, today)}
	d.dfo = dfosim.New(d.employees...)
	d.Sandbox = &sandbox.Sandbox{Database: database.URL, Redis: redis.URL, Broker: defaultConfig().Broker, DFO: d.dfo, Orgreg: orgregsim.New()}
	d.Broker.URL, d.Broker.Declare = rabbit.URL, true
	if d.Binary, err = os.Executable(); err != nil {
		return err
	}
	if d.Dir, err = os.MkdirTemp("", "dfoimport-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.Dir)
	if err := d.Open(); err != nil {
		return err
	}
	defer d.Close()
	daemon, err := d.Start(ctx)
	if err != nil {
		return err
	}
	defer daemon.Stop(syscall.SIGTERM) //nolint:errcheck // Everything is thrown away.

	err = await(ctx, "the daemon to be ready", func() (bool, error) { return daemon.IsReady(ctx), nil })
	if err != nil {
		return err
	}
	return d.play(ctx, stay)
}

func (d *demo) play(ctx context.Context, stay bool) error {
	scenes := []func(context.Context) error{d.importEveryone, d.hire, d.leave, d.delay, d.park, d.compare, d.brake, d.gap}
	for _, scene := range scenes {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	say("Open the comparison's report in a browser: %s", d.reportPath)
	if !stay {
		say("To try the web console and the commands on this university, run: %s demo --stay", d.Binary)
		return nil
	}

	console, link, err := d.StartConsole(ctx, "--listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer console.Stop(syscall.SIGTERM) //nolint:errcheck // Everything is thrown away.
	say("It all keeps running until Ctrl-C. This link signs you in to the console, once:\n\n    %s", link)
	say("For the commands, in another terminal:\n\n    export DFOIMPORT_CONFIG=%s\n    %s status", d.ConfigPath, d.Binary)
	<-ctx.Done()
	return nil
}

func say(format string, args ...any) { fmt.Printf("\n"+format+"\n", args...) }

func await(ctx context.Context, what string, condition func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if met, err := condition(); met || err != nil {
			return err
		}
		if !health.Sleep(ctx, 100*time.Millisecond) {
			return errors.New("gave up waiting for " + what)
		}
	}
}

// publish sends messages, and waits until the status shows their effect.
func (d *demo) publish(ctx context.Context, effect func(before, now ops.Status) bool, bodies ...string) error {
	before, err := d.Status(ctx)
	if err != nil {
		return err
	}
	if err := d.Publish(ctx, bodies...); err != nil {
		return err
	}
	return await(ctx, "the daemon to import", func() (bool, error) {
		now, err := d.Status(ctx)
		return now.Pending == 0 && now.Outbox == 0 && effect(before, now), err
	})
}

// show runs a command, and prints it with the first lines of its output.
func (d *demo) show(ctx context.Context, lines int, args ...string) error {
	output, err := d.Run(ctx, args...)
	all := strings.Split(strings.TrimSpace(output), "\n")
	fmt.Printf("\n    $ dfoimport %s\n    %s\n", strings.Join(args, " "), strings.Join(all[:min(lines, len(all))], "\n    "))
	return err
}
