package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"dfoimport/hrimport/store"
	"dfoimport/hrimport/worker"
	"dfoimport/intermediate"
)

// resultFlags are those of the commands that commit records.
type resultFlags struct {
	asJSON, dryRun, showIDs *bool
	operator                func() string
}

func addResultFlags(command *cobra.Command) resultFlags {
	return resultFlags{jsonFlag(command), dryRunFlag(command), showIDsFlag(command), operatorFlag(command)}
}

func showIDsFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("show-ids", false, "show national ids and passport numbers")
}

type resultRow struct {
	ID      intermediate.ID       `json:"id"`
	Name    string                `json:"name"`
	Outcome store.Outcome         `json:"outcome"`
	Loss    string                `json:"loss,omitzero"`
	Error   string                `json:"error,omitzero"`
	Changes []intermediate.Change `json:"changes"`
}

// print runs work and prints each person as they are done, so that a large run needs no memory for it.
// With everyone it prints also those who did not change, and the values of those who are new.
func (f resultFlags) print(verb string, everyone bool, work func(worker.Run) (worker.Summary, error)) (worker.Summary, error) {
	out := bufio.NewWriter(os.Stdout)
	separator := ""
	if *f.asJSON {
		fmt.Fprintf(out, `{"dry_run": %t, "people": [`, *f.dryRun)
	}
	report := func(result store.Result) {
		if !everyone && (result.Outcome == store.Unchanged || result.Outcome == store.Superseded || result.Outcome == store.Unknown) {
			return
		}
		row := f.row(result, everyone || *f.dryRun || result.Outcome != store.Created)
		if *f.asJSON {
			line, _ := json.Marshal(row, jsonOptions)
			fmt.Fprintf(out, "%s\n%s", separator, line)
			separator = ","
			return
		}
		fmt.Fprintln(out, intermediate.Printable(row.headline()))
		writeChanges(out, row.Changes)
	}
	summary, err := work(worker.Run{Cause: verb + " by " + f.operator(), DryRun: *f.dryRun, Report: report, Progress: progress(verb + ":")})
	if *f.asJSON {
		line, _ := json.Marshal(summary, jsonOptions)
		fmt.Fprintf(out, "\n], \"summary\": %s}\n", line)
	}
	if err = cmp.Or(err, out.Flush()); err != nil {
		return summary, err
	}

	if *f.dryRun {
		note("Dry run, so nothing was stored: %s.", summary)
	} else {
		note("Done: %s.", summary)
	}
	if held := summary.Outcomes[store.Held]; held > 0 {
		note("The brake holds %s. See `dfoimport holds`.", plural(held, "loss", "losses"))
	}
	if failed := summary.Outcomes[store.Failed]; failed > 0 {
		return summary, fmt.Errorf("%s failed", plural(failed, "employee", "employees"))
	}
	return summary, nil
}

func (f resultFlags) row(result store.Result, withValues bool) resultRow {
	row := resultRow{ID: result.ID, Outcome: result.Outcome, Loss: result.Loss.String()}
	if result.Record != nil {
		row.Name = result.Record.Name()
	}
	if result.Err != nil {
		row.Error = result.Err.Error()
	}
	if withValues && *f.showIDs {
		row.Changes = result.Changes
	} else if withValues {
		row.Changes = intermediate.MaskChanges(result.Changes)
	}
	return row
}

func (r resultRow) headline() string {
	switch {
	case r.Error != "":
		return fmt.Sprintf("%s: failed: %s", r.ID, r.Error)
	case r.Outcome == store.Unknown:
		return fmt.Sprintf("%s: unknown: DFØ answers IKKE ANSATT, and there is no record", r.ID)
	case r.Outcome == store.Superseded:
		return fmt.Sprintf("%s: a newer fetch was stored meanwhile", r.ID)
	case r.Outcome == store.Held:
		return fmt.Sprintf("%s %s: held: would lose %s", r.ID, r.Name, r.Loss)
	case r.Loss != "":
		return fmt.Sprintf("%s %s: %s: loses %s", r.ID, r.Name, r.Outcome, r.Loss)
	}
	return fmt.Sprintf("%s %s: %s", r.ID, r.Name, r.Outcome)
}
