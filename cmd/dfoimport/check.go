package main

import (
	"io"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Test whether this installation is ready",
		Long: `Test the configuration, the servers, the topology, the API keys, and how well the profile covers DFØ's data.

It reads DFØ's listings, and sends a probe through each binding, which the consumer journals as ignored.
Run as root, it also tests that the user dfoimport can read the secrets.
Like every command, it sets up our tables if the database is empty.
The exit status is 3 if something fails.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.wire(needAll); err != nil {
			return err
		}
		defer a.close()
		list, err := a.service.Check(command.Context(), a.actor, a.messaging())
		if err != nil {
			return err
		}
		checkDaemonUser(list, daemonUser, configPath(a.configPath))
		if err := printChecks(list.Results, *asJSON); err != nil {
			return err
		}
		if failures := list.Failures(); failures > 0 {
			return faultsf("%s failed", words.Count(failures, "check", "checks"))
		}
		return nil
	}
	return command
}

func printChecks(results []ops.CheckResult, asJSON bool) error {
	for i, result := range results {
		results[i].Remedy = advise(result.Remedy, result.Action)
	}
	if asJSON {
		return printJSON(results)
	}
	return printText(func(out io.Writer) {
		for _, result := range results {
			writeLine(out, "%-8s%s: %s", result.Result, result.Check, result.Detail)
			if result.Remedy != "" {
				writeLine(out, "%8sWhat to do: %s", "", result.Remedy)
			}
		}
	})
}
