package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/compare/legacy/legacysim"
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
	stay := command.Flags().Bool("stay", false, "keep it all running until Ctrl-C, so that you can try the other commands")
	command.RunE = func(command *cobra.Command, _ []string) error { return runDemo(command.Context(), *stay) }
	return command
}

type demo struct {
	*sandbox.Sandbox
	dfo       *dfosim.DFO
	today     calendar.Date
	employees []dfosim.Employee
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
	for _, scene := range []func(context.Context) error{d.importEveryone, d.hire, d.leave, d.delay, d.park, d.compare} {
		if err == nil {
			err = scene(ctx)
		}
	}
	if err == nil && stay {
		say("It all keeps running until Ctrl-C. In another terminal:\n\n    export DFOIMPORT_CONFIG=%s\n    %s status", d.ConfigPath, d.Binary)
		<-ctx.Done()
	}
	return err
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
	if err = cmp.Or(err, d.Publish(ctx, bodies...)); err != nil {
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

func (d *demo) importEveryone(ctx context.Context) error {
	say("1. DFØ announces %d employees. Each is fetched, given a stedkode and stored.", demoSize)
	var events []string
	for _, employee := range d.employees {
		events = append(events, sandbox.Event(employee.ID))
	}
	if err := d.publish(ctx, func(_, now ops.Status) bool { return now.People == demoSize }, events...); err != nil {
		return err
	}
	return d.show(ctx, 9, "status")
}

func (d *demo) hire(ctx context.Context) error {
	hire := dfosim.Hire(dfosim.FirstID + demoSize)
	hire.Start = d.today.Add(30)
	say("2. %s %s is hired from %s. No message will come then, so a wake-up is planned.", hire.FirstName, hire.LastName, hire.Start)
	d.dfo.Put(hire)
	if err := d.publish(ctx, func(before, now ops.Status) bool { return now.People > before.People }, sandbox.Event(hire.ID)); err != nil {
		return err
	}
	return cmp.Or(d.show(ctx, 2, "explain", hire.ID.String()), d.show(ctx, 2, "wakeups", "--id", hire.ID.String()))
}

// permanent returns the nth employee who is at work, and has no end date.
func (d *demo) permanent(n int) dfosim.Employee {
	return slices.DeleteFunc(slices.Clone(d.employees), func(e dfosim.Employee) bool {
		return e.Start > d.today || !e.End.IsZero() || len(e.Main) > 1 || e.Main[0].Group != 1
	})[n]
}

func (d *demo) leave(ctx context.Context) error {
	leaver := d.permanent(0)
	say("3. %s %s leaves. Only DFØ's own IKKE ANSATT can say so: an outage never does.", leaver.FirstName, leaver.LastName)
	d.dfo.Remove(leaver.ID)
	if err := d.publish(ctx, func(before, now ops.Status) bool { return now.Active < before.Active }, sandbox.Event(leaver.ID)); err != nil {
		return err
	}
	return d.show(ctx, 2, "explain", leaver.ID.String())
}

func (d *demo) delay(ctx context.Context) error {
	id, due := d.permanent(1).ID, time.Now().Add(3*time.Second)
	say("4. A message carries an nbf three seconds ahead. The scheduler keeps it, and brings it back at %s.", calendar.Clock(due))
	if err := d.Publish(ctx, fmt.Sprintf(`{"id": "%s", "uri": "dfo:ansatte", "nbf": %d}`, id, due.Unix())); err != nil {
		return err
	}
	err := await(ctx, "the message to return", func() (bool, error) {
		output, err := d.Run(ctx, "journal", "--id", id.String(), "--state", "done")
		return strings.Contains(output, "from the scheduler"), err
	})
	return cmp.Or(err, d.show(ctx, 3, "journal", "--id", id.String()))
}

func (d *demo) park(ctx context.Context) error {
	say("5. A message cannot be read. It is parked with its bytes, and blocks nothing.")
	if err := d.publish(ctx, func(_, now ops.Status) bool { return now.Parked > 0 }, `{"id": "Ola", "uri": "dfo:ansatte"}`); err != nil {
		return err
	}
	return d.show(ctx, 2, "journal", "--parked")
}

// compare plants some of the differences that a real parallel run turns up.
func (d *demo) compare(ctx context.Context) error {
	say("6. Is it safe to switch? Our records are compared with the legacy SAP import's XML dump, in which a few people differ.")
	legacy := slices.DeleteFunc(slices.Clone(d.employees), func(e dfosim.Employee) bool { return e.ID == d.permanent(0).ID })
	for i, plant := range []func(*dfosim.Employee){
		func(e *dfosim.Employee) { e.NationalID = dfosim.Hire(e.ID + demoSize*2).NationalID },
		func(e *dfosim.Employee) { e.Reserved = true },
		func(e *dfosim.Employee) { e.Reserved = true },
		func(e *dfosim.Employee) { e.LastName += "-Hansen" },
		func(e *dfosim.Employee) { e.Main = dfosim.Hire(e.ID).Main },
		func(e *dfosim.Employee) { e.FirstName += " Marie" },
		func(e *dfosim.Employee) { e.Phone = "22 99 99 99" },
	} {
		id := d.permanent(10 + 31*i).ID
		plant(&legacy[slices.IndexFunc(legacy, func(e dfosim.Employee) bool { return e.ID == id })])
	}
	var dump bytes.Buffer
	dumpPath := filepath.Join(d.Dir, "sap2bas.xml")
	reportPath, err := filepath.Abs("demo-report.html")
	if err = cmp.Or(err, legacysim.WriteDump(&dump, legacy), os.WriteFile(dumpPath, dump.Bytes(), 0o600)); err != nil {
		return err
	}
	unlessFaults := func(err error) error {
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitFaults {
			return nil
		}
		return err
	}
	shown := d.show(ctx, 3, "compare", "--legacy", dumpPath, "--dry-run")
	page, err := d.Run(ctx, "compare", "--legacy", dumpPath, "--format", "html")
	if err = cmp.Or(unlessFaults(shown), unlessFaults(err), os.WriteFile(reportPath, []byte(page), 0o600)); err == nil {
		say("Open the report in a browser: %s", reportPath)
	}
	return err
}
