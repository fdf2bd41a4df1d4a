package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/consumer"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/broker"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
	"dfoimport/scheduler"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Test whether this installation is ready",
		Long: `Test the configuration, the servers, the topology, the API keys, and how well the profile covers DFØ's data.

It reads DFØ's listings, and sends a probe through each binding, which the consumer journals as ignored.
Like every command, it sets up our tables if the database is empty.
The exit status is 3 if something fails.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.load(needAll); err != nil {
			return err
		}
		defer a.store.Close()
		c := &checkup{app: a}
		c.run(command.Context())
		return c.print(*asJSON)
	}
	return command
}

type checkResult struct {
	Check  string `json:"check"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitzero"`
}

const (
	checkPassed  = "ok"
	checkWarning = "warning"
	checkFailed  = "FAILED"
)

type checkup struct {
	*app
	results []checkResult
}

// add records a check that passed with detail, or failed with err. It reports whether it passed.
func (c *checkup) add(check, detail string, err error, remedy string) bool {
	if err == nil {
		c.results = append(c.results, checkResult{check, checkPassed, detail, ""})
	} else {
		c.results = append(c.results, checkResult{check, checkFailed, err.Error(), remedy})
	}
	return err == nil
}

func (c *checkup) warn(check, detail, remedy string) {
	c.results = append(c.results, checkResult{check, checkWarning, detail, remedy})
}

func (c *checkup) run(ctx context.Context) {
	c.add("configuration", "the file, its secrets and the profile of "+c.config.profile.Institution+" are readable", nil, "")
	if c.add("postgres", "answers, and belongs to this institution", c.store.Prepare(ctx, false), databaseRemedy) {
		for _, warning := range c.daemonWarnings(ctx) {
			c.warn("daemon", warning, "")
		}
	}
	c.checkRedis(ctx)
	c.checkBroker(ctx)
	c.checkSources(ctx)
	if c.config.Cerebrum.Database != "" {
		c.checkCerebrum(ctx)
	}
}

func (c *checkup) checkCerebrum(ctx context.Context) {
	writer, err := c.cerebrumWriter()
	var checked cerebrum.Checked
	if err == nil {
		defer writer.Close()
		checked, err = writer.Check(ctx, c.config.profile.Roles())
	}
	permit := c.config.Cerebrum.Write
	c.add("cerebrum", fmt.Sprintf("write is %s; the logs are %s", permit, cmp.Or(strings.Join(checked.Logs, ", "), "none")), err,
		"If Cerebrum's database is up, correct the `cerebrum` section, or give its user the grants in the manual's page on the cutover.")
	if err == nil && !checked.CanQueueTasks {
		c.warn("mail addresses", "Cerebrum has no task queue, or has not granted it to us, so each changed mailbox opens a case",
			"See the manual's page on Cerebrum.")
	}
	for _, warning := range checked.Warnings {
		c.warn("cutover", warning, "")
	}
	units, _ := c.store.CutoverUnits(ctx)
	for _, unit := range units {
		if unit.State != store.Undone && !permit.Covers(unit.Prefix) {
			c.warn("cutover", cmp.Or(unit.Prefix, "everyone")+" is "+string(unit.State)+" but not permitted, so its leavers stay in Cerebrum",
				"Add it to `cerebrum.write`, or run `dfoimport cutover undo`.")
		}
	}
}

func (c *checkup) checkRedis(ctx context.Context) {
	s, err := scheduler.New(c.config.Broker, c.config.Redis)
	var faults []string
	if err == nil {
		defer s.Close()
		faults, err = s.CheckRedis(ctx)
	}
	if !c.add("redis", "answers", err, "Start Redis, or correct `redis`.") {
		return
	}
	if len(faults) > 0 {
		err = errors.New(strings.Join(faults, ", and "))
	}
	c.add("redis persistence", "appendonly and noeviction", err,
		"Set `appendonly yes` and `maxmemory-policy noeviction` in redis.conf, or waiting messages can be lost.")
}

func (c *checkup) checkBroker(ctx context.Context) {
	b := c.config.Broker
	if !c.add("rabbitmq", "answers", b.Connect(ctx), "Start RabbitMQ, or correct `broker.url` and `broker.tls`.") {
		return
	}
	for _, binding := range b.Bindings() {
		name := "binding " + binding.Exchange + " → " + binding.Queue
		err := consumer.Probe(ctx, b, binding, c.store.HasMessage)
		if errors.Is(err, consumer.ErrUnproven) {
			c.warn(name, err.Error(), "Check again when the whole daemon runs and has no backlog, or is stopped.")
			continue
		}
		c.add(name, "a probe arrived", err, bindingRemedy(binding))
	}
}

func bindingRemedy(binding broker.Binding) string {
	return fmt.Sprintf("Make the durable topic exchange %s and the quorum queue %s, and bind them with #. Or set `broker.declare: true`.",
		binding.Exchange, binding.Queue)
}

func (c *checkup) checkSources(ctx context.Context) {
	w, profile, today := c.worker(), c.config.profile, calendar.Of(time.Now())
	units, _, err := w.Orgreg.Units(ctx)
	hasUnits := c.add("orgreg", plural(len(units), "unit", "units"), err, "If Orgreg is up, correct `orgreg.url` and `orgreg.api_key`.")
	index := orgreg.NewIndex(units, profile.OrgregKeys, today)
	if hasUnits {
		replica, err := c.store.Replica(ctx)
		if err != nil {
			replica = &store.Replica{}
		}
		hasUnits = c.add("orgreg list", plural(len(index), "unit has", "units have")+" a DFØ id and a stedkode",
			c.store.CheckUnits(replica.Units, units, today), "If it is the keys, correct `orgreg_keys` in the profile. If units are missing: "+hrimport.OrgregRefused.Advice().Remedy)
	}

	census, err := w.DFO.Census(ctx, today)
	if err == nil && len(census.IDs()) == 0 {
		err = errors.New("the listing of employees is empty")
	}
	if err == nil {
		_, err = w.DFO.Fetch(ctx, census.IDs()[0], today)
	}
	if !c.add("dfo", "employees and positions can be listed and fetched", err,
		"If DFØ is up, correct `dfo.url` and `dfo.api_key`. If the gateway plan admits only some paths, give `dfo.employees` and `dfo.positions` each a key.") {
		return
	}
	if !census.HasNationalIDs() {
		err = errors.New("no employee has fnr or annenId")
	}
	c.add("national ids", "the key's gateway plan lets them through", err, "Ask for a key to a gateway plan that does not strip national ids.")
	if hasUnits {
		affected, _ := hrimport.Rules{Profile: profile, Units: index, Today: today}.Survey(census, func(*intermediate.Record) error { return nil })
		c.checkCoverage(affected)
	}
}

func (c *checkup) checkCoverage(affected map[intermediate.Problem]int) {
	covered := func(check string, code intermediate.ProblemCode) {
		var err error
		if missing := describeProblems(affected, code); missing != "" {
			err = errors.New("not covered: " + missing)
		}
		c.add(check, "all that are in use are covered", err, hrimport.Cause(code).Advice().Remedy)
	}
	covered("position codes", intermediate.UnmappedPosition)
	covered("units", intermediate.UnknownUnit)
	if missing := describeProblems(affected, intermediate.UnknownPersonalTitle); missing != "" {
		c.warn("personal titles", "not covered: "+missing, "Add them to the personal_titles table, or these people get no personal title.")
	}
}

func (c *checkup) print(asJSON bool) error {
	var err error
	if asJSON {
		err = printJSON(c.results)
	} else {
		err = toStdout(func(out io.Writer) error {
			for _, result := range c.results {
				fmt.Fprintf(out, "%-8s%s: %s\n", result.Result, result.Check, intermediate.Printable(result.Detail))
				if result.Remedy != "" {
					fmt.Fprintf(out, "%8sWhat to do: %s\n", "", result.Remedy)
				}
			}
			return nil
		})
	}
	if failed := len(slices.DeleteFunc(c.results, func(r checkResult) bool { return r.Result != checkFailed })); err == nil && failed > 0 {
		return exitError{fmt.Errorf("%s failed", plural(failed, "check", "checks")), exitFaults}
	}
	return err
}
