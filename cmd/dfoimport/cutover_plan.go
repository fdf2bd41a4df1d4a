package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan [PREFIX...]",
		Short: "Show what enrolling units would do, and what it would be refused for",
		Long: `Show who would be created or in conflict, whose primary affiliation would change, which titles would be
deleted in the end, and what apply would be refused for.

It changes nothing, and the units need not be permitted yet. By default it plans for
what cerebrum.write permits or, if that is none, for everyone.`,
		Example: "  dfoimport cutover plan 15",
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withService(needCerebrum, func(ctx context.Context, args []string) error {
		prefixes, err := parseAll(args, intermediate.ParsePrefix)
		if err != nil {
			return err
		}
		planned, err := a.service.PlanCutover(ctx, a.actor, prefixes)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(planned)
		}
		return printText(func(out io.Writer) { writePlan(out, planned) })
	})
	return command
}

func writePlan(out io.Writer, planned *ops.CutoverPlan) {
	fmt.Fprintf(out, "If applied: %s.\n", describeOutcomes(planned.Outcomes))
	writeDangers(out, planned.Dangers)
	section := func(title string, belongs func(cerebrum.Previewed) bool) {
		people := slices.DeleteFunc(slices.Clone(planned.People), func(p cerebrum.Previewed) bool { return !belongs(p) })
		previewTable.writeSection(out, fmt.Sprintf("%s (%d)", title, len(people)), people)
	}
	section("In conflict, or partly blocked", func(p cerebrum.Previewed) bool { return len(p.Cases) > 0 })
	for _, last := range planned.Comparisons {
		writeLastComparison(out, last)
	}
	writeOutlooks(out, planned.People)
	section("Would be created", func(p cerebrum.Previewed) bool { return p.Outcome == plan.Created })
	readerTable.writeSection(out, "Before retire, repoint whichever of these read source SAP", planned.SAPReaders)
}

var readerTable = table[ops.SAPReader]{cells: func(r ops.SAPReader) []string { return []string{r.Job + ": " + r.Remedy + "."} }}

func writeDangers(out io.Writer, dangers []ops.Danger) {
	dangerTable.writeSection(out, "The step would be refused", dangers)
}

var dangerTable = table[ops.Danger]{cells: func(d ops.Danger) []string { return []string{"- " + d.Text} }}

func writeOutlooks(out io.Writer, people []cerebrum.Previewed) {
	var primaries, titles [][]string
	for _, person := range people {
		if change := person.Primary; change != nil {
			primaries = append(primaries, []string{person.ID.String(), person.Name, change.Old + " → " + change.New})
		}
		for _, title := range person.LostTitles {
			titles = append(titles, []string{person.ID.String(), person.Name, title})
		}
	}
	textRows.writeSection(out, fmt.Sprintf("Would end up with another primary affiliation (%d)", len(primaries)), primaries)
	textRows.writeSection(out, fmt.Sprintf("Titles that would be deleted in the end (%d)", len(titles)), titles)
}

func writeLastComparison(out io.Writer, last ops.LastComparison) {
	unit := cmp.Or(last.Unit, "all units")
	at := clockOrNever(last.RanAt)
	switch {
	case last.RanAt == nil:
		fmt.Fprintf(out, "\nNo comparison has covered %s. Run `dfoimport compare` first.\n", unit)
	case last.Ready:
		fmt.Fprintf(out, "\nThe comparison at %s is ready for %s. %s\n", at, unit, last.Answer)
	default:
		fmt.Fprintf(out, "\nThe comparison at %s is not ready for %s. %s\n", at, unit, last.Answer)
		faultTable.writeSection(out, fmt.Sprintf("In the way of %s (%d)", unit, len(last.Faults)), last.Faults)
	}
}

var faultTable = table[compare.KeptFault]{
	header: []string{"DFØ NO.", "LEGACY NO.", "REASON"},
	cells: func(f compare.KeptFault) []string {
		return []string{orDash(f.ID.String()), orDash(f.LegacyID), f.Reason}
	},
}

var previewTable = table[cerebrum.Previewed]{cells: func(person cerebrum.Previewed) []string {
	return []string{person.ID.String(), person.Name, describePreviewed(person)}
}}

func describePreviewed(person cerebrum.Previewed) string {
	remarks := []string{string(person.Outcome)}
	if person.Person != 0 {
		remarks = append(remarks, fmt.Sprint("person ", person.Person))
	}
	return strings.Join(append(remarks, person.Cases...), "; ")
}

func describeOutcomes(outcomes map[plan.Outcome]int) string {
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		parts = append(parts, fmt.Sprintf("%d %s", outcomes[outcome], outcome))
	}
	return cmp.Or(strings.Join(parts, ", "), "nobody is concerned")
}
