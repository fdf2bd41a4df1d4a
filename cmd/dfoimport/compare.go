package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare --legacy FILE|URL",
		Short: "Compare with the legacy import, and show whether it is safe to switch",
		Long: `Compare our records with the legacy import's, and show who would lose access or be published against their will.

The legacy side is the SAP XML dump, a file of our own records, or a Cerebrum database. Give the database as a
postgres:// URL (with its password in ~/.pgpass), or as "cerebrum" for the one in the configuration.
Our side is the store or, with --records, a file; then no configuration is needed.

The exit status is 3 unless the answer is "Ready to switch".`,
		Example: `  dfoimport compare --legacy sap2bas.xml
  dfoimport compare --legacy cerebrum --out reports --verdict fault,review
  dfoimport compare --legacy cerebrum --unit 15 --format html > faculty-15.html
  dfoimport compare --legacy before.jsonl --records after.jsonl`,
		Args: cobra.NoArgs,
	}
	var request ops.CompareRequest
	compareFlags(command, &request)
	records := command.Flags().String("records", "", "our side, as a `FILE` from export or convert (default: the store)")
	var output reportOutput
	outputFlags(command, &output)
	asJSON := jsonFlag(command)
	command.MarkFlagsMutuallyExclusive("format", "json")
	intent := a.intentFlags(command)
	command.Flag("dry-run").Usage = "do not keep this run"

	command.RunE = func(command *cobra.Command, _ []string) error {
		request.Intent = *intent
		request.ByFaculty = output.folder != ""
		if *asJSON {
			output.format = "json"
		}
		if len(output.verdicts) > 0 && output.format != "csv" && output.folder == "" {
			return usagef("--verdict limits a CSV, so it needs --format csv or --out")
		}
		// Before the run, which would count in the trend though nobody saw it.
		if output.folder != "" {
			if err := os.MkdirAll(output.folder, 0o700); err != nil {
				return err
			}
		}
		comparison, err := a.compare(command.Context(), request, *records)
		if err != nil {
			return err
		}
		if err := output.write(comparison); err != nil {
			return err
		}
		if summary := comparison.Whole.Summary; !summary.Ready {
			return faultsf("not ready to switch. %s", summary.Answer)
		}
		return nil
	}
	command.AddCommand(a.acceptCommand(), a.acceptedCommand(), a.withdrawAcceptanceCommand())
	return command
}

func outputFlags(command *cobra.Command, output *reportOutput) {
	parsedVar(command, &output.format, "format", "the `FORMAT`: text (default), json, csv or html",
		oneOf("text", "json", "csv", "html"))
	command.Flags().StringVar(&output.folder, "out", "", "also write HTML and CSV for everyone, and for each faculty, to `DIR`")
	repeatedVar(command, &output.verdicts, "verdict", "only the CSV's rows with this `VERDICT`: fault, review, expected or equal",
		oneOf(compare.Fault, compare.Review, compare.Expected, compare.Equal))
}

func compareFlags(command *cobra.Command, request *ops.CompareRequest) {
	legacy := &request.Legacy
	requiredString(command, &legacy.Location, "legacy", "the legacy side: a `FILE`, a database URL, or cerebrum")
	sourceFlag(command, &legacy.Source)
	parsedVar(command, &legacy.Taken, "legacy-taken",
		"the `TIME` of the legacy data (default: the file's, or now for a database)", calendar.ParseSince)
	parsedVar(command, &legacy.Grace, "legacy-grace",
		"the `DAYS` before/after of the import behind source SAP (default 14/3)", parseGrace)

	flags := command.Flags()
	flags.StringVar(&request.IDMap, "id-map", "", "a table `FILE` (legacy_id, id) that pairs people whose ids do not")
	flags.BoolVar(&request.SameNumbers, "same-numbers", false,
		"pair the rest by employee number, if DFØ kept the legacy numbers")
	flags.StringArrayVar(&request.Accepted, "accepted", nil,
		"a table `FILE` (person, reason, why, expires) of accepted differences; may be given again")
	unitFlag(command, &request.Units)
	dateFlag(command, &request.Day)
	showIDsFlag(command, &request.ShowIDs)
}

func sourceFlag(command *cobra.Command, source *string) {
	parsedVar(command, source, "source", "the source `SYSTEM` in Cerebrum: SAP (default) or DFO_SAP",
		oneOf(plan.LegacySource, plan.OurSource))
}

func parseGrace(text string) (*intermediate.Grace, error) {
	var grace intermediate.Grace
	_, err := fmt.Sscanf(text+"\n", "%d/%d\n", &grace.Start, &grace.End)
	if err != nil || min(grace.Start, grace.End) < 0 || max(grace.Start, grace.End) > 999 {
		return nil, errors.New("must be days before and after, such as 180/0")
	}
	return &grace, nil
}

// compare reads no more of the configuration than the two sides need.
func (a *app) compare(ctx context.Context, request ops.CompareRequest, records string) (ops.Comparison, error) {
	var need needs
	if request.Legacy.Location == ops.ConfiguredCerebrum {
		need = needCerebrum
	}
	if records != "" {
		return a.compareFile(ctx, request, records, need)
	}
	if err := a.wire(need); err != nil {
		return ops.Comparison{}, err
	}
	defer a.close()
	if err := a.prepare(ctx); err != nil {
		return ops.Comparison{}, err
	}
	return a.service.Compare(ctx, a.actor, request)
}

func (a *app) compareFile(
	ctx context.Context, request ops.CompareRequest, records string, need needs,
) (ops.Comparison, error) {
	if need == 0 {
		return ops.CompareFile(ctx, request, records, defaultConfig().Cerebrum)
	}
	config, err := loadConfig(a.configPath, need)
	if err != nil {
		return ops.Comparison{}, err
	}
	return ops.CompareFile(ctx, request, records, config.Cerebrum)
}
