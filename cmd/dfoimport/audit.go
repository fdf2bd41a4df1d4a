package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func (a *app) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit",
		Short: "Search who has changed what",
		Long: `Search who has changed what, newest first. Every command that changes something is there, with the user
who ran it, --as and --why. Of employees it holds only the numbers.`,
		Example: "  dfoimport audit --id 123456\n  dfoimport audit --action cutover --since 30d",
		Args:    cobra.NoArgs,
	}
	var filter ops.AuditFilter
	repeatedVar(command, &filter.IDs, "id", "what concerned this employee `ID`", intermediate.ParseID)
	command.Flags().StringVar(&filter.User, "user", "", "by someone whose name holds this `TEXT`")
	command.Flags().StringVar(&filter.Action, "action", "", "the `ACTION`, such as release, cases or \"cutover undo\"")
	periodFlags(command, &filter.Since, &filter.Until)
	parsedVar(command, &filter.Limit, "limit", "at most `N` operations (default 100)", parseCount)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		filter.Limit = cmp.Or(filter.Limit, 100)
		page, err := a.service.Audit(ctx, a.actor, filter)
		if err != nil {
			return err
		}
		defer noteIfCut(page)
		return auditTable.print(page.Rows, *asJSON)
	})
	return command
}

var auditTable = table[ops.AuditEntry]{
	header: []string{"AT", "USER", "AS", "ACTION", "EMPLOYEES", "WHY"},
	ifNone: "Nothing in the audit log matches.",
	cells: func(entry ops.AuditEntry) []string {
		return []string{
			calendar.Clock(entry.At), entry.User, orDash(entry.As), strings.TrimSpace(entry.Action + " " + entry.Detail),
			describeEmployees(entry.Employees), entry.Why,
		}
	},
}

func describeEmployees(ids []intermediate.ID) string {
	const listed = 3
	if len(ids) > listed {
		return words.People(len(ids))
	}
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = id.String()
	}
	return orDash(strings.Join(numbers, " "))
}
