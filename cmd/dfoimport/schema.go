package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema [record|message]",
		Short:     "Print the JSON Schema of a record, or of a message",
		ValidArgs: []string{"record", "message"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			schema := intermediate.Schema
			if len(args) > 0 && args[0] == "message" {
				schema = dfo.MessageSchema
			}
			_, err := fmt.Print(schema)
			return err
		},
	}
}
