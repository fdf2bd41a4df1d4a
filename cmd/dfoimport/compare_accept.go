package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func differenceFlags(command *cobra.Command, differences *ops.Differences) {
	parsedVar(command, &differences.Reason, "reason", "only differences with this reason `CODE`", compare.ParseReason)
	unitFlag(command, &differences.Units)
}

func (a *app) acceptCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "accept [PERSON...] --why REASON",
		Short: "Accept differences that the last comparison showed",
		Long: `Accept differences that the last comparison showed. Each acceptance holds until it expires, and only while
the two values stay as they were.

A person is the employee number on either side; write dfo:NUMBER or legacy:NUMBER if it could mean two.
Lost access and a lost reservation take both the person and the reason.`,
		Example: `  dfoimport compare accept 123456 --reason access-lost --why 'Left in May; SAP was never told'
  dfoimport compare accept --reason guest-lost --unit 15 --why 'Moved to the guest system' --expires 2027-08-01`,
	}
	var request ops.AcceptRequest
	differenceFlags(command, &request.Differences)
	parsedVar(command, &request.Expires, "expires",
		fmt.Sprintf("the last `DAY` on which it holds (default: in %d days)", ops.AcceptedDays), calendar.ParseTyped)
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) (err error) {
		request.Intent = *intent
		if request.People, err = parseAll(args, compare.ParsePerson); err != nil {
			return err
		}
		accepted, err := a.service.AcceptDifferences(ctx, a.actor, request)
		if err != nil {
			return err
		}
		defer noteAcceptances("Accepted", accepted, intent.DryRun)
		return acceptanceTable.print(accepted, *asJSON)
	})
	return command
}

func (a *app) acceptedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "accepted",
		Short: "List the stored acceptances",
		Args:  cobra.NoArgs,
	}
	var units []string
	unitFlag(command, &units)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, _ []string) error {
		acceptances, err := a.service.Acceptances(ctx, a.actor, units)
		if err != nil {
			return err
		}
		return acceptanceTable.print(acceptances, *asJSON)
	})
	return command
}

func (a *app) withdrawAcceptanceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "withdraw [PERSON...]",
		Short:   "Take stored acceptances back",
		Example: "  dfoimport compare withdraw 123456 --reason access-lost",
	}
	var differences ops.Differences
	differenceFlags(command, &differences)
	intent := a.intentFlags(command)
	asJSON := jsonFlag(command)
	command.RunE = a.withService(0, func(ctx context.Context, args []string) (err error) {
		if differences.People, err = parseAll(args, compare.ParsePerson); err != nil {
			return err
		}
		withdrawn, err := a.service.WithdrawAcceptances(ctx, a.actor, *intent, differences)
		if err != nil {
			return err
		}
		defer noteAcceptances("Withdrew the acceptance of", withdrawn, intent.DryRun)
		return acceptanceTable.print(withdrawn, *asJSON)
	})
	return command
}

func noteAcceptances(verb string, acceptances []hrimport.Acceptance, dryRun bool) {
	if dryRun {
		noteDryRun(true)
		return
	}
	note("%s %s.", verb, words.Count(len(acceptances), "difference", "differences"))
}

var acceptanceTable = table[hrimport.Acceptance]{
	header: []string{"DFØ NO.", "LEGACY NO.", "NAME", "REASON", "LEGACY", "DFØ", "UNTIL", "BY", "WHY"},
	ifNone: "No difference is accepted in the store.",
	cells: func(a hrimport.Acceptance) []string {
		return []string{
			orDash(a.ID.String()), orDash(a.LegacyID), orDash(a.Name), a.Reason, orDash(a.Legacy), orDash(a.DFO),
			a.Expires.String(), a.By, a.Why,
		}
	},
}
