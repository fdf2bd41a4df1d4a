package main

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/console"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/internal/broker"
	"dfoimport/internal/yamlfile"
	"dfoimport/orgreg"
	"dfoimport/scheduler"
)

// config is the configuration file. Once loaded, its secrets and paths are resolved.
type config struct {
	ProfilePath string        `yaml:"profile"`
	Database    string        `yaml:"database"`
	Redis       string        `yaml:"redis"`
	Listen      string        `yaml:"listen"`
	LogFormat   string        `yaml:"log_format"`
	Broker      broker.Broker `yaml:"broker"`
	DFO         dfo.Config    `yaml:"dfo"`
	Orgreg      orgreg.Config `yaml:"orgreg"`
	Brake       struct {
		Limit int `yaml:"limit"`
	} `yaml:"brake"`
	Sync struct {
		Nightly importer.TimeOfDay `yaml:"nightly"`
	} `yaml:"sync"`
	Retention store.Retention `yaml:"retention"`
	Cerebrum  cerebrum.Config `yaml:"cerebrum"`
	Console   console.Config  `yaml:"console"`

	profile *dfo.Profile
}

// needs says which parts of the configuration a command uses. It need not be able to read the others' secrets.
type needs uint

const (
	needStore needs = 1 << iota
	needSources
	needBroker
	needRedis
	needCerebrum
	needConsole

	// wantCerebrum is for a command that does without Cerebrum if the user cannot read its secret.
	wantCerebrum

	// needWrites is the daemon's: it waits for a database that is read-only.
	needWrites

	needAll = needStore | needSources | needBroker | needRedis | needCerebrum
)

func (n needs) has(part needs) bool { return n&part != 0 }

func defaultConfig() *config {
	c := &config{
		Listen:    "127.0.0.1:9464",
		LogFormat: "text",
		DFO:       dfo.DefaultConfig(),
		Cerebrum:  cerebrum.DefaultConfig(),
		Console:   console.DefaultConfig(),
		Broker: broker.Broker{
			EventsExchange: "exchange1", DelayedExchange: "exchange2",
			ConsumerQueue: "dfo_sap_queue", SchedulerQueue: "scheduling_queue",
		},
		Retention: store.Retention{JournalDays: 90, VersionDays: 400, PeopleDays: 400},
	}
	c.Brake.Limit = 50
	c.Sync.Nightly = importer.At(3, 30)
	return c
}

func configPath(flag string) string {
	return cmp.Or(flag, os.Getenv("DFOIMPORT_CONFIG"), "dfoimport.yaml")
}

// loadConfig reads the configuration that the process is to run with.
func loadConfig(flag string, need needs) (*config, error) {
	c, err := readConfig(configPath(flag), need)
	if err == nil && c.LogFormat == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	}
	return c, err
}

func readConfig(path string, need needs) (*config, error) {
	c := defaultConfig()
	file, err := yamlfile.Read(path, c)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usagef("there is no configuration file %s; name one with --config or DFOIMPORT_CONFIG", path)
	}
	if err != nil {
		return nil, usageError(err)
	}
	c.check(checker{file: file}, need)
	if err := file.Err(); err != nil {
		return nil, usagef("the configuration has mistakes:\n%w", err)
	}
	return c, nil
}

func (c *config) check(check checker, need needs) {
	c.checkValues(check)
	if need.has(needStore) {
		check.database("database", &c.Database)
		c.loadProfile(check)
	}
	if need.has(needSources) {
		c.checkSources(check)
	}
	if need.has(needBroker) {
		c.checkBroker(check)
	}
	if need.has(needRedis) && check.url("redis", &c.Redis) {
		check.passes("redis", scheduler.CheckURL(c.Redis))
	}
	if need.has(needCerebrum) {
		c.checkCerebrum(check)
	}
	if need.has(needConsole) && c.Console.HasProvider() {
		check.secret("console.provider.client_secret", &c.Console.Provider.ClientSecret)
	}
}

func (c *config) checkValues(check checker) {
	_, _, err := net.SplitHostPort(c.Listen)
	check.that("listen", err == nil, "must be an address such as 127.0.0.1:9464")
	check.that("log_format", c.LogFormat == "text" || c.LogFormat == "json", "must be text or json")
	check.that("brake.limit", c.Brake.Limit >= 0, "must be 0 or more")
	check.between("dfo.concurrency", c.DFO.Concurrency, 1, 256)
	check.that("dfo.requests_per_second", c.DFO.RequestsPerSecond >= 0, "must be more than 0, or 0 for no limit")
	check.that("dfo.timeout", c.DFO.Timeout > 0, "must be a duration such as 15s")
	check.between("retention.journal_days", c.Retention.JournalDays, 1, 36500)
	check.between("retention.version_days", c.Retention.VersionDays, 1, 36500)
	check.between("retention.people_days", c.Retention.PeopleDays, 31, 36500)
	c.Console.Validate(func(key string, err error) { check.file.Reject("console."+key, err) })
}

func (c *config) loadProfile(check checker) {
	if !check.that("profile", c.ProfilePath != "", "is required") {
		return
	}
	var err error
	c.profile, err = dfo.LoadProfile(check.file.Resolve(c.ProfilePath))
	if errors.Is(err, fs.ErrNotExist) {
		check.file.Reject("profile", err)
	} else {
		check.file.Include(err)
	}
}

func (c *config) checkCerebrum(check checker) {
	if c.Cerebrum.Database == "" && c.Cerebrum.Write.IsNone() {
		return
	}
	check.database("cerebrum.database", &c.Cerebrum.Database)
	if c.profile != nil {
		c.Cerebrum.Validate(c.profile, func(key string, err error) { check.file.Reject("cerebrum."+key, err) })
	}
}

func (c *config) checkSources(check checker) {
	check.httpURL("dfo.url", &c.DFO.URL)
	if c.DFO.APIKey != "" || c.DFO.Employees.APIKey == "" || c.DFO.Positions.APIKey == "" {
		check.secret("dfo.api_key", &c.DFO.APIKey)
	}
	if c.DFO.Employees.APIKey != "" {
		check.secret("dfo.employees.api_key", &c.DFO.Employees.APIKey)
	}
	if c.DFO.Positions.APIKey != "" {
		check.secret("dfo.positions.api_key", &c.DFO.Positions.APIKey)
	}
	check.httpURL("orgreg.url", &c.Orgreg.URL)
	check.secret("orgreg.api_key", &c.Orgreg.APIKey)
}

func (c *config) checkBroker(check checker) {
	b := &c.Broker
	if check.url("broker.url", &b.URL) {
		check.passes("broker.url", b.CheckURL())
		check.that("broker.tls", b.TLS == broker.TLS{} || strings.HasPrefix(b.URL, "amqps:"),
			"has no effect unless broker.url begins with amqps://")
	}
	for _, path := range []*string{&b.TLS.CAFile, &b.TLS.CertFile, &b.TLS.KeyFile} {
		*path = check.file.Resolve(*path)
	}
	_, err := b.TLS.Load()
	check.passes("broker.tls", err)
	check.that("broker.events_exchange", b.EventsExchange != "", "may not be empty")
	check.that("broker.consumer_queue", b.ConsumerQueue != "", "may not be empty")
	check.that("broker.delayed_exchange", b.DelayedExchange != "", "may not be empty")
	check.that("broker.scheduler_queue", b.SchedulerQueue != "" && b.SchedulerQueue != b.ConsumerQueue,
		"must be a queue of its own, or the scheduler would take the consumer's messages")
}
