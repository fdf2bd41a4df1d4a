package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/ops"
)

func (a *app) cutoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cutover",
		Short: "Move units into Cerebrum, and back",
		Long: `Move units into Cerebrum, and back. By itself it lists how far each unit has come, and the next step.
A unit is a stedkode prefix, such as 15 for a faculty. cerebrum.write in the configuration permits units.

From a legacy import: apply faculty by faculty while it runs whole, then stop all of it, then retire.
From Cerebrum's own DFØ import: stop it, and apply for everyone at once.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withService(wantCerebrum, func(ctx context.Context, _ []string) error {
		units, err := a.service.CutoverUnits(ctx, a.actor)
		if err != nil {
			return err
		}
		note("cerebrum.write is %s.", a.config.Cerebrum.Write)
		defer a.noteNextStep(ctx)
		return unitTable.print(units, *asJSON)
	})

	apply := a.stepCommand(ops.Enrolled, &cobra.Command{
		Use:   "apply [PREFIX...]",
		Short: "Enrol units, and write their people",
		Long: `Enrol units, by default all that cerebrum.write permits, and return when their people are written.
From then on the daemon maintains them. It can be interrupted and run again.

A unit that a legacy import has people in needs a comparison that was ready in the last seven days.
"cutover plan" shows all that it would be refused for.`,
		Example: "  dfoimport cutover apply 15 --dry-run\n  dfoimport cutover apply 15 --rate 20",
	})
	retire := a.stepCommand(ops.Retired, &cobra.Command{
		Use:   "retire [PREFIX...]",
		Short: "End the SAP affiliations that ours have replaced",
		Long: `End each SAP affiliation that one of ours replaces, in the units named or all that cerebrum.write permits.
Every other one is listed as a leftover. From then on a leaver's SAP employments there end with ours.

It is refused until the legacy import has been stopped for two days. Never stop that for one faculty only.`,
		Example: "  dfoimport cutover retire 15 --dry-run\n  dfoimport cutover retire 15",
	})
	undo := a.stepCommand(ops.Undone, &cobra.Command{
		Use:   "undo [PREFIX...]",
		Short: "Give units back to the import before us",
		Long: `Un-enrol the units named, or all that are enrolled. End our affiliations there, restore each value that is still the
one that we wrote, and revive the retired SAP affiliations of those who have not left. No person is deleted, and
whoever would be left without an affiliation keeps ours until the legacy import has given them one.

Cerebrum's own DFØ import gets everyone back at once, as they are, with a task for each.`,
		Example: "  dfoimport cutover undo 15 --dry-run\n  dfoimport cutover undo 15",
	})
	command.AddCommand(a.planCommand(), apply, retire, undo, a.exposedCommand())
	return command
}

// noteNextStep does not fail the command, which has done its own work.
func (a *app) noteNextStep(ctx context.Context) {
	next, err := a.service.NextStep(ctx, a.actor)
	if err != nil {
		note("The next step is unknown: %v", err)
		return
	}
	note("Next: %s", advise(next.Text, next.Action))
}

var unitTable = table[ops.UnitProgress]{
	header: []string{"UNIT", "STATE", "PEOPLE"},
	ifNone: "No unit has been enrolled by `cutover apply`.",
	cells: func(unit ops.UnitProgress) []string {
		state := string(unit.State)
		if unit.Unfinished > 0 {
			state += ", unfinished"
		}
		return []string{cmp.Or(unit.Prefix, "all"), state, fmt.Sprint(unit.People)}
	},
}

func (a *app) exposedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "exposed",
		Short: "List who is in the legacy reservation group, but not in ours",
		Long: `List who is in the legacy reservation group, but not in ours. A job that is pointed from the one to the
other would publish them. Ours holds only those who are active.`,
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withService(needCerebrum, func(ctx context.Context, _ []string) error {
		exposed, err := a.service.Exposed(ctx, a.actor)
		if err != nil {
			return err
		}
		return exposedTable.print(exposed, *asJSON)
	})
	return command
}

var exposedTable = table[cerebrum.Exposed]{
	header: []string{"PERSON", "DFØ NO.", "NAME", "WHY"},
	ifNone: "Everyone in the legacy reservation group is in ours too.",
	cells: func(e cerebrum.Exposed) []string {
		return []string{fmt.Sprint(e.Person), orDash(e.Employee), e.Name, e.Why}
	},
}
