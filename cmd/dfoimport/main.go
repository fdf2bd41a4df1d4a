// Command dfoimport keeps Cerebrum in step with DFØ-SAP.
package main

import (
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

	"dfoimport/hrimport"
	"dfoimport/intermediate"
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
	cause  error
	status int
}

func (e exitError) Error() string { return e.cause.Error() }

func usageError(err error) error { return exitError{cause: err, status: exitUsage} }

func faultsf(format string, args ...any) error {
	return exitError{cause: fmt.Errorf(format, args...), status: exitFaults}
}

// errFaultsShown ends with exitFaults a command that has said all that there is to say.
var errFaultsShown = errors.New("faults were found")

func usagef(format string, args ...any) error { return usageError(fmt.Errorf(format, args...)) }

func main() { os.Exit(run()) }

func run() int {
	tuneCollector()
	time.Local = calendar.Oslo // So that the log agrees with every other time that we print.
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // So that a second signal ends the process at once.

	root := newRoot()
	// An error before this hook is about the command line.
	hasStarted := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateRequiredFlags(); err != nil {
			return err
		}
		if err := command.ValidateFlagGroups(); err != nil {
			return err
		}
		hasStarted = true
		return nil
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errFaultsShown) {
		return exitFaults
	}
	if !hasStarted {
		note("dfoimport: %s\nSee `%s --help`.", intermediate.Scrub(err.Error()), command.CommandPath())
		return exitUsage
	}
	text, status := explainError(ctx, err)
	note("dfoimport: %s", text)
	return status
}

func explainError(ctx context.Context, err error) (text string, status int) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return err.Error(), exit.status
	}
	if refusal, ok := errors.AsType[*hrimport.Error](err); ok {
		text = advise(err.Error(), refusal.Remedy)
		if refusal.Code == hrimport.NotFound {
			return text, exitFailed
		}
		return text, exitUsage
	}
	if ctx.Err() != nil {
		return "interrupted; what was done so far is kept, and the command can be run again", exitFailed
	}
	return err.Error(), exitFailed
}

// rootUsage is tighter than cobra's own, so that it fits a screen.
const rootUsage = `{{range $group := .Groups}}{{.Title}}
{{range $.Commands}}{{if eq .GroupID $group.ID}}  {{rpad .Name 9}} {{.Short}}
{{end}}{{end}}{{end}}
Give --config FILE or set DFOIMPORT_CONFIG. See also: dfoimport COMMAND --help, --version, and completion.
`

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
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		Version:           version, SilenceUsage: true, SilenceErrors: true,
	}
	a := &app{actor: shellActor()}
	root.PersistentFlags().StringVar(&a.configPath, "config", "",
		"the configuration `FILE` (default $DFOIMPORT_CONFIG, else dfoimport.yaml)")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("Run:", a.runCommand(), a.consoleCommand(), a.checkCommand(), a.statusCommand())
	group("Look:", a.explainCommand(), a.historyCommand(), a.upcomingCommand(), a.casesCommand(), a.holdsCommand(),
		a.journalCommand(), a.wakeUpsCommand(), a.failingCommand(), a.auditCommand(), a.exportCommand())
	group("Mend:", a.importCommand(), a.replayCommand(), a.syncCommand(), a.remapCommand(), a.forgetCommand())
	group("Switch from the legacy import:", a.profileCommand(), a.compareCommand(), a.cutoverCommand())
	group("Produce messages:", a.sendCommand(), schemaCommand())
	group("Try without DFØ:", demoCommand(), simulateCommand(), convertCommand())
	root.AddCommand(manCommand())

	commandUsage := root.UsageTemplate()
	root.SetUsageTemplate("{{if .HasParent}}" + commandUsage + "{{else}}" + rootUsage + "{{end}}")
	return root
}
