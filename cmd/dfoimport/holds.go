package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func holdFlags(command *cobra.Command, filter *ops.HoldFilter) {
	kinds := hrimport.Kinds()
	repeatedVar(command, &filter.Kinds, "kind", "only this `KIND`: "+words.Join(kinds, ", "), oneOf(kinds...))
	unitFlag(command, &filter.Units)
	command.Flags().StringVar(&filter.Value, "value", "", "only those whose old or new value holds this `TEXT`")
}

func (a *app) holdsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "holds",
		Short: "List the harm that the brake holds",
		Long: `List the harm that the brake holds. A hold disappears by itself if DFØ is corrected.
At most brake.limit people are harmed in each of these ways in 24 hours:
` + describeKinds(),
		Example: "  dfoimport holds --kind access --unit 15 --csv > leavers.csv",
		Args:    cobra.NoArgs,
	}
	var filter ops.HoldFilter
	holdFlags(command, &filter)
	asJSON, asCSV := listFormatFlags(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		holds, err := a.service.Holds(ctx, a.actor, filter)
		if err != nil {
			return err
		}
		if *asCSV {
			return toStdout(func(out io.Writer) error { return ops.WriteHoldList(out, holds) })
		}
		return holdTable.print(holds, *asJSON)
	})
	command.AddCommand(a.releaseCommand())
	return command
}

func describeKinds() string {
	var rows [][]string
	for _, rule := range hrimport.KindRules {
		rows = append(rows, []string{string(rule.Kind), rule.Meaning})
	}
	var text strings.Builder
	textRows.write(&text, "  ", rows)
	return text.String()
}

var holdTable = table[ops.Hold]{
	header: []string{"ID", "NAME", "UNIT", "KIND", "WHAT", "STORED", "NEW", "HELD SINCE", "CAUSE"},
	ifNone: "Nothing is held.",
	cells: func(h ops.Hold) []string {
		units := orDash(strings.Join(h.Units, " "))
		return []string{h.ID.String(), h.Name, units, string(h.Kind), h.What, h.Old, h.New, calendar.Clock(h.HeldAt), h.Cause}
	},
}

func (a *app) releaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "release [ID... | FILE]",
		Short: "Fetch held employees afresh, and let their harm pass",
		Long: `Fetch held employees afresh, and let their harm pass. What has got worse since it was held stays held.

Name the employees, or select holds with the flags, or give back a list from "holds --csv" (- for standard input)
with only the rows that HR has confirmed. Flags need --kind if they select several kinds.`,
		Example: `  dfoimport holds release 123456
  dfoimport holds release --all --kind access --dry-run
  dfoimport holds release leavers.csv --why 'Confirmed by HR'`,
	}
	var request ops.ReleaseRequest
	holdFlags(command, &request.Filter)
	all := command.Flags().Bool("all", false, "release every hold that the other flags select")
	printer := a.runFlags(command, showEveryone)
	command.RunE = a.withService(needSources, func(ctx context.Context, args []string) error {
		filter := request.Filter
		hasFilter := len(filter.Kinds)+len(filter.Units)+len(filter.Value) > 0
		if (*all && len(args) > 0) || (!*all && !hasFilter && len(args) == 0) {
			return usagef("name the employees or a list, or give --all or a filter")
		}
		if err := readReleased(args, &request); err != nil {
			return err
		}
		request.RunRequest = printer.start()
		released, err := a.service.Release(ctx, a.actor, request)
		warn(released.Notices...)
		return printer.finish(released.Summary, err)
	})
	return command
}

// readReleased takes one argument that is not a number for the name of a list.
func readReleased(args []string, request *ops.ReleaseRequest) (err error) {
	request.Filter.IDs, err = parseAll(args, intermediate.ParseID)
	if err == nil || len(args) > 1 {
		return err
	}
	text, err := loadTable(args[0])
	if err != nil {
		return err
	}
	request.List, err = ops.ReadHoldList(text)
	return err
}
