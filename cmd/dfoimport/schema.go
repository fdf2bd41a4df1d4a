package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/intermediate"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a record", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Print(intermediate.Schema)
			return err
		},
	}
}
