package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the manual page", Args: cobra.NoArgs,
		Example: "  dfoimport man | man -l -",
		RunE: func(command *cobra.Command, _ []string) error {
			root := command.Root()
			return toStdout(func(out io.Writer) error {
				fmt.Fprintf(out, ".\\\" -*- coding: UTF-8 -*-\n.TH DFOIMPORT 1 \"\" \"dfoimport %s\"\n.SH NAME\ndfoimport \\- %s\n", version, root.Short)
				fmt.Fprint(out, ".SH SYNOPSIS\n.B dfoimport\n.I COMMAND\n[flags]\n.SH DESCRIPTION\n")
				writeVerbatim(out, root.Long, root.PersistentFlags().FlagUsages())
				fmt.Fprint(out, ".SH COMMANDS\n")
				writeManSections(out, root)
				fmt.Fprint(out, ".SH SEE ALSO\nThe manual in /usr/share/doc/dfoimport.\n")
				return nil
			})
		},
	}
}

// writeManSections puts all commands on one page, where cobra's generator would write thirty.
func writeManSections(out io.Writer, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() && parent.Name() != "completion" {
			fmt.Fprintf(out, ".SS %q\n", command.UseLine())
			writeVerbatim(out, cmp.Or(command.Long, command.Short), command.LocalFlags().FlagUsagesWrapped(100), command.Example)
			writeManSections(out, command)
		}
	}
}

func writeVerbatim(out io.Writer, blocks ...string) {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&")
	for _, block := range blocks {
		if block != "" {
			fmt.Fprintf(out, ".PP\n.nf\n\\&%s\n.fi\n", escape.Replace(strings.TrimRight(block, "\n")))
		}
	}
}
