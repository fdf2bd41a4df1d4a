package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/ops"
	"dfoimport/hrimport/store"
	"dfoimport/orgreg"
)

// app is what the commands that use the configuration share.
type app struct {
	configPath string
	config     *config
	service    *ops.Service
	// actor is whoever runs the command.
	actor ops.Actor
}

// body is what a command does.
type body func(ctx context.Context, args []string) error

// withService makes a command run with the configuration loaded and the database open.
func (a *app) withService(need needs, run body) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := a.wire(need); err != nil {
			return err
		}
		defer a.close()
		if err := a.prepare(command.Context()); err != nil {
			return err
		}
		return run(command.Context(), args)
	}
}

// wire loads the configuration, and makes the service. Nothing connects before it is used.
func (a *app) wire(need needs) (err error) {
	if a.config, err = loadConfig(a.configPath, need|needStore); err != nil {
		return err
	}
	if need.has(wantCerebrum) && a.config.Cerebrum.Database != "" {
		if withCerebrum, err := readConfig(configPath(a.configPath), need|needStore|needCerebrum); err == nil {
			a.config = withCerebrum
			need |= needCerebrum
		} else {
			note("Cerebrum is left out, since %v", err)
		}
	}
	c := a.config
	open := store.Open
	if need.has(needWrites) {
		open = store.OpenForDaemon
	}
	ours, err := open(c.Database)
	if err != nil {
		return err
	}
	a.service = &ops.Service{
		Store:    ours,
		Cerebrum: c.Cerebrum,
		Importer: importer.New(importer.Config{
			Store:      ours,
			DFO:        dfo.NewClient(c.DFO, c.profile),
			Orgreg:     orgreg.NewClient(c.Orgreg),
			Profile:    c.profile,
			BrakeLimit: c.Brake.Limit,
		}),
	}
	if need.has(needCerebrum) && c.Cerebrum.Database != "" {
		a.service.Writer, err = cerebrum.NewWriter(c.Cerebrum, ours)
	}
	return err
}

func (a *app) prepare(ctx context.Context) error {
	err := a.service.Store.Prepare(ctx, store.Preparation{Institution: a.config.profile.Institution})
	if errors.Is(err, store.ErrWrongDatabase) {
		return usageError(err)
	}
	if err != nil {
		return fmt.Errorf("cannot use the database: %w\n%s", err, ops.DatabaseRemedy)
	}
	return nil
}

func (a *app) close() {
	a.service.Store.Close()
	if a.service.Writer != nil {
		a.service.Writer.Close()
	}
}

func (a *app) messaging() ops.Messaging {
	return ops.Messaging{Broker: a.config.Broker, RedisURL: a.config.Redis}
}

// warnOfDaemons is for the end of a command, whose own result must not be lost over it.
func (a *app) warnOfDaemons(ctx context.Context) {
	notices, _ := a.service.DaemonNotices(ctx, a.actor)
	warn(notices...)
}
