package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"runtime/debug"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/orgreg"
)

const databaseRemedy = "Start PostgreSQL, or correct `database`. Its sslmode is require unless the URL says otherwise, and its user must be able to create tables."

// app is what the commands that use the configuration share.
type app struct {
	configPath string
	config     *config
	store      *store.Store
}

// withStore makes a command's body that runs with the configuration loaded and the database open.
func (a *app) withStore(need needs, body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := a.open(command.Context(), need); err != nil {
			return err
		}
		defer a.store.Close()
		return body(command.Context(), args)
	}
}

func (a *app) load(need needs) (err error) {
	if a.config, err = loadConfig(a.configPath, need); err == nil && need&needStore != 0 {
		a.store, err = store.Open(a.config.Database, a.config.profile, a.config.Brake.Limit)
	}
	return err
}

func (a *app) open(ctx context.Context, need needs) error {
	if err := a.load(need | needStore); err != nil {
		return err
	}
	err := a.store.Prepare(ctx, false)
	if err != nil && !errors.Is(err, store.ErrWrongDatabase) {
		return fmt.Errorf("cannot use the database: %w\n%s", err, databaseRemedy)
	}
	return err
}

func (a *app) worker() *worker.Worker {
	return &worker.Worker{Store: a.store, DFO: dfo.NewClient(a.config.DFO, a.config.profile), Orgreg: orgreg.NewClient(a.config.Orgreg)}
}

// operatorFlag adds --as, the name that is recorded with what the command does.
func operatorFlag(command *cobra.Command) func() string {
	name := command.Flags().String("as", "", "the `NAME` to record (default: your user name)")
	return func() string {
		login := "unknown"
		if current, err := user.Current(); err == nil {
			login = current.Username
		}
		return cmp.Or(*name, os.Getenv("SUDO_USER"), login)
	}
}

// spareMemory is for commands that hold a whole university. Go would let the heap grow to twice that.
func spareMemory() { debug.SetGCPercent(50) }
