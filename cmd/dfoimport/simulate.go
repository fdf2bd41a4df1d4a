package main

import (
	"time"

	"github.com/spf13/cobra"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo/dfosim"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg/orgregsim"
)

func simulateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Serve an invented DFØ and Orgreg",
		Long: `Serve an invented university's DFØ and Orgreg, to try an installation before it has access to the real ones.
They fit the example profiles.`,
		Args: cobra.NoArgs,
	}
	listen := command.Flags().String("listen", "127.0.0.1:9465", "the `ADDRESS` to serve on")
	people := command.Flags().Uint32("people", 1000, "how many employees to invent")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *people > maxSimulated {
			return usagef("--people may be at most %d", maxSimulated)
		}
		employees := dfosim.Invent(int(*people), 1, calendar.Of(time.Now()))
		stop, err := serve(command.Context(), *listen, sandbox.Gateway(dfosim.New(employees...), orgregsim.New()))
		if err != nil {
			return err
		}
		defer stop()
		note("Serving %d employees, numbered from %s, until Ctrl-C. Configure:\n\n%s", *people, dfosim.FirstID, sandbox.SourceConfig("http://"+*listen))
		<-command.Context().Done()
		return nil
	}
	return command
}

const maxSimulated = 1_000_000
