package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/compare/legacy/legacysim"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
)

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
	if err := d.show(ctx, 2, "explain", hire.ID.String()); err != nil {
		return err
	}
	return d.show(ctx, 2, "wakeups", "--id", hire.ID.String())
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
	if err != nil {
		return err
	}
	return d.show(ctx, 3, "journal", "--id", id.String())
}

func (d *demo) park(ctx context.Context) error {
	say("5. A message cannot be read. It is parked with its bytes, and blocks nothing.")
	if err := d.publish(ctx, func(_, now ops.Status) bool { return now.Parked > 0 }, `{"id": "Ola", "uri": "dfo:ansatte"}`); err != nil {
		return err
	}
	return d.show(ctx, 2, "journal", "--parked")
}

// writeDump plants some of the differences that a real parallel run turns up.
func (d *demo) writeDump(path string) error {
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
	if err := legacysim.WriteDump(&dump, legacy); err != nil {
		return err
	}
	return os.WriteFile(path, dump.Bytes(), 0o600)
}

func (d *demo) compare(ctx context.Context) error {
	say("6. Is it safe to switch? Our records are compared with the legacy SAP import's XML dump, in which a few people differ.")
	dumpPath := filepath.Join(d.Dir, "sap2bas.xml")
	if err := d.writeDump(dumpPath); err != nil {
		return err
	}
	if err := d.show(ctx, 3, "compare", "--legacy", dumpPath, "--dry-run"); hasFailed(err) {
		return err
	}
	page, err := d.Run(ctx, "compare", "--legacy", dumpPath, "--format", "html")
	if hasFailed(err) {
		return err
	}
	if d.reportPath, err = filepath.Abs("demo-report.html"); err != nil {
		return err
	}
	return os.WriteFile(d.reportPath, []byte(page), 0o600)
}

// hasFailed is false for a command that has only found faults.
func hasFailed(err error) bool {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode() != exitFaults
	}
	return err != nil
}

// brake has more leave than the brake lets pass, as a fault at DFØ would.
func (d *demo) brake(ctx context.Context) error {
	const leavers = 70
	say("7. DFØ says that %d more have left, all at once. The brake holds that until a person says yes.", leavers)
	var events []string
	for n := range leavers {
		id := d.permanent(250 + n).ID
		d.dfo.Remove(id)
		events = append(events, sandbox.Event(id))
	}
	if err := d.publish(ctx, func(_, now ops.Status) bool { return now.Held > 0 }, events...); err != nil {
		return err
	}
	return d.show(ctx, 3, "holds")
}

func (d *demo) gap(ctx context.Context) error {
	mover := d.permanent(2)
	say("8. %s %s moves to a unit that Orgreg lacks. They keep what they had, and a case says whose move it is.",
		mover.FirstName, mover.LastName)
	d.dfo.Change(mover.ID, func(e *dfosim.Employee) { e.Main[0].Unit = 10000077 })
	if err := d.publish(ctx, func(before, now ops.Status) bool { return now.Cases > before.Cases }, sandbox.Event(mover.ID)); err != nil {
		return err
	}
	return d.show(ctx, 5, "cases", "--cause", "unknown-unit")
}
