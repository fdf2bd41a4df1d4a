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
	"dfoimport/hrimport/store"
)

type cutoverPlan struct {
	*cerebrum.Preview
	Comparisons []store.Comparison `json:"comparisons"`
}

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan [PREFIX...]",
		Short: "Show who would be created, matched or in conflict",
		Long: `Show who would be created, matched or in conflict, and the faults of the
last comparison. It changes nothing, and the units need not be permitted yet. By default it plans for
what cerebrum.write permits or, if that is none, for everyone.`,
		Example: "  dfoimport cutover plan 15",
	}
	asJSON := jsonFlag(command)
	command.RunE = a.withStep(store.Enrolled, func(ctx context.Context, writer *cerebrum.Writer, step cerebrum.Step) error {
		if len(step.Prefixes) == 0 {
			step.Prefixes = cerebrum.All
		}
		preview, err := writer.Preview(ctx, step, false)
		if err != nil {
			return err
		}
		planned := cutoverPlan{preview, make([]store.Comparison, len(step.Prefixes))}
		for i, prefix := range step.Prefixes {
			if planned.Comparisons[i], err = a.store.LastComparison(ctx, prefix); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(planned)
		}
		return toStdout(planned.write)
	})
	return command
}

func (p cutoverPlan) write(out io.Writer) error {
	fmt.Fprintf(out, "If applied: %s.\n", describeOutcomes(p.Outcomes))
	section := func(title string, belongs func(cerebrum.Previewed) bool) {
		people := slices.DeleteFunc(slices.Clone(p.People), func(person cerebrum.Previewed) bool { return !belongs(person) })
		writeSection(out, fmt.Sprintf("%s (%d)", title, len(people)), "", people, previewCells)
	}
	section("In conflict, or partly blocked", func(person cerebrum.Previewed) bool { return len(person.Cases) > 0 })

	for _, last := range p.Comparisons {
		unit := cmp.Or(last.Unit, "all units")
		if last.RanAt == nil {
			fmt.Fprintf(out, "\nNo comparison with the legacy import has covered %s. Run `dfoimport compare` first.\n", unit)
		} else if len(last.Faults) == 0 {
			fmt.Fprintf(out, "\nThe comparison at %s found no faults in %s.\n", clockOrNever(last.RanAt), unit)
		}
		writeSection(out, fmt.Sprintf("Faults in %s, from the comparison at %s (%d)", unit, clockOrNever(last.RanAt), len(last.Faults)),
			"DFØ NO.\tLEGACY NO.\tREASON", last.Faults, func(f compare.KeptFault) []string {
				return []string{cmp.Or(f.ID.String(), "-"), cmp.Or(f.LegacyID, "-"), f.Reason}
			})
	}
	section("Would be created", func(person cerebrum.Previewed) bool { return person.Outcome == plan.Created })
	section("Would be matched with a person from another source", func(person cerebrum.Previewed) bool { return person.Outcome == plan.Matched })
	return nil
}

func previewCells(person cerebrum.Previewed) []string {
	remarks := []string{string(person.Outcome)}
	if person.Person != 0 {
		remarks = append(remarks, fmt.Sprint("person ", person.Person))
	}
	return []string{person.ID.String(), person.Name, strings.Join(append(remarks, person.Cases...), "; ")}
}

func describeOutcomes(outcomes map[plan.Outcome]int) string {
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		parts = append(parts, fmt.Sprintf("%d %s", outcomes[outcome], outcome))
	}
	return cmp.Or(strings.Join(parts, ", "), "nobody is concerned")
}
