package main

import (
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
)

// shellActor may do everything, since whoever can read the configuration has the database's password too.
func shellActor() ops.Actor {
	actor := ops.Actor{User: fmt.Sprint("uid ", os.Getuid()), Role: ops.Operator}
	if current, err := user.Current(); err == nil {
		actor.User = current.Username
	}
	// Anyone can set this variable, so it never replaces the user that the system knows.
	if sudoer := os.Getenv("SUDO_USER"); sudoer != "" {
		actor.User += " (sudo by " + sudoer + ")"
		actor.As = sudoer
	}
	return actor
}

func whyFlag(command *cobra.Command, intent *ops.Intent) {
	command.Flags().StringVar(&intent.Why, "why", "", "a `REASON` for the audit log")
}

// intentFlags adds the flags that every command which changes something has.
func (a *app) intentFlags(command *cobra.Command) *ops.Intent {
	intent := &ops.Intent{}
	flags := command.Flags()
	flags.BoolVar(&intent.DryRun, "dry-run", false, "show what would change, and change nothing")
	whyFlag(command, intent)
	flags.Func("as", "the `NAME` to record beside your user name", func(name string) error {
		a.actor.As = name
		return nil
	})
	return intent
}
