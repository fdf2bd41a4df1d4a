// Command dfoimport keeps Cerebrum in step with DFØ-SAP.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
)

// version is set by the Makefile.
var version string

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	exitFaults = 3
)

// exitError carries an exit status other than exitFailed.
type exitError struct {
	error
	status int
}

func usageError(err error) error { return exitError{err, exitUsage} }

func usagef(format string, args ...any) error { return usageError(fmt.Errorf(format, args...)) }

func main() { os.Exit(run()) }

func run() int {
	time.Local = calendar.Oslo // So that the log agrees with every other time that we print.
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // So that a second signal ends the process at once.

	root := newRoot()
	// An error before this hook is about the command line.
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	exit, hasStatus := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case !started:
		fmt.Fprintf(os.Stderr, "dfoimport: %v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	case ctx.Err() != nil && !hasStatus:
		err = errors.New("interrupted; what was done so far is kept, and the command can be run again")
	}
	fmt.Fprintln(os.Stderr, "dfoimport:", err)
	switch {
	case hasStatus:
		return exit.status
	case errors.Is(err, store.ErrWrongDatabase):
		return exitUsage
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	root := &cobra.Command{
		Use:   "dfoimport",
		Short: "Keep Cerebrum in step with DFØ-SAP",
		Long: `dfoimport turns changes in DFØ-SAP into person records, compares them with the legacy SAP import,
and writes them to Cerebrum.

Data goes to standard output, and logs to standard error.
Exit status: 0 done, 1 failed, 2 bad usage or configuration, 3 faults found.`,
		Version: version, SilenceUsage: true, SilenceErrors: true,
	}
	a := &app{}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "the configuration `FILE` (default $DFOIMPORT_CONFIG, else dfoimport.yaml)")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("Run:", a.runCommand(), a.checkCommand(), a.statusCommand())
	group("Look:", a.explainCommand(), a.casesCommand(), a.holdsCommand(), a.journalCommand(), a.wakeUpsCommand(), a.exportCommand())
	group("Mend:", a.importCommand(), a.replayCommand(), a.syncCommand(), a.remapCommand())
	group("Switch from the legacy import:", a.compareCommand(), a.cutoverCommand())
	group("Try without DFØ:", demoCommand(), simulateCommand(), convertCommand(), schemaCommand())
	root.AddCommand(manCommand())
	return root
}
