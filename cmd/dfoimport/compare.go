package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/report"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare --legacy FILE|URL",
		Short: "Compare with the legacy import, and show whether it is safe to switch",
		Long: `Compare our records with the legacy import's, and show who would lose access or be published against their will.

The legacy side is the SAP XML dump, a file of our own records, or a Cerebrum database. Give the database as a
postgres:// URL (with its password in ~/.pgpass), or as "cerebrum" for the one in the configuration.
Our side is the store or, with --records, a file; then no configuration is needed.

The exit status is 3 if there are faults.`,
		Example: `  dfoimport compare --legacy sap2bas.xml
  dfoimport compare --legacy cerebrum --unit 15 --format html > faculty-15.html
  dfoimport compare --legacy before.jsonl --records after.jsonl`,
		Args: cobra.NoArgs,
	}
	var request ops.CompareRequest
	compareFlags(command, &request)
	records := command.Flags().String("records", "", "our side, as a `FILE` from export or convert (default: the store)")
	var format string
	parsedVar(command, &format, "format", "the `FORMAT`: text (default), json, csv or html", oneOf("text", "json", "csv", "html"))
	asJSON := jsonFlag(command)
	command.MarkFlagsMutuallyExclusive("format", "json")
	intent := a.intentFlags(command)
	command.Flag("dry-run").Usage = "leave this run out of the trend"

	command.RunE = func(command *cobra.Command, _ []string) error {
		request.Intent = *intent
		if *asJSON {
			format = "json"
		}
		result, err := a.compare(command.Context(), request, *records)
		if err != nil {
			return err
		}
		if err := toStdout(func(out io.Writer) error { return writeReport(out, result, format) }); err != nil {
			return err
		}
		if result.Summary.Fault > 0 {
			return faultsf("%s faults", words.Count(result.Summary.Fault, "person has", "people have"))
		}
		return nil
	}
	return command
}

func compareFlags(command *cobra.Command, request *ops.CompareRequest) {
	legacy := &request.Legacy
	requiredString(command, &legacy.Location, "legacy", "the legacy side: a `FILE`, a database URL, or cerebrum")
	parsedVar(command, &legacy.Source, "source", "the source `SYSTEM` in Cerebrum: SAP (default) or DFO_SAP",
		oneOf(plan.LegacySource, plan.OurSource))
	parsedVar(command, &legacy.Taken, "legacy-taken",
		"the `TIME` of the legacy data (default: the file's, or now for a database)", calendar.ParseSince)
	parsedVar(command, &legacy.Grace, "legacy-grace",
		"the `DAYS` before/after of the import behind source SAP (default 14/3)", parseGrace)

	flags := command.Flags()
	flags.StringVar(&request.IDMap, "id-map", "", "a table `FILE` (legacy_id, id) that pairs people whose ids do not")
	flags.BoolVar(&request.SameNumbers, "same-numbers", false,
		"pair the rest by employee number, if DFØ kept the legacy numbers")
	flags.StringVar(&request.Accepted, "accepted", "",
		"a table `FILE` (person, reason, why, expires) of accepted differences")
	parsedVar(command, &request.Unit, "unit", "only people at units that begin with `PREFIX`", intermediate.ParsePrefix)
	dateFlag(command, &request.Day)
	showIDsFlag(command, &request.ShowIDs)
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
func (a *app) compare(ctx context.Context, request ops.CompareRequest, records string) (*compare.Report, error) {
	var need needs
	if request.Legacy.Location == ops.ConfiguredCerebrum {
		need = needCerebrum
	}
	if records != "" {
		return a.compareFile(ctx, request, records, need)
	}
	if err := a.wire(need); err != nil {
		return nil, err
	}
	defer a.close()
	if err := a.prepare(ctx); err != nil {
		return nil, err
	}
	return a.service.Compare(ctx, a.actor, request)
}

func (a *app) compareFile(
	ctx context.Context, request ops.CompareRequest, records string, need needs,
) (*compare.Report, error) {
	if need == 0 {
		return ops.CompareFile(ctx, request, records, defaultConfig().Cerebrum)
	}
	config, err := loadConfig(a.configPath, need)
	if err != nil {
		return nil, err
	}
	return ops.CompareFile(ctx, request, records, config.Cerebrum)
}

func writeReport(out io.Writer, result *compare.Report, format string) error {
	switch format {
	case "json":
		err := json.MarshalWrite(out, result, jsonOptions)
		fmt.Fprintln(out)
		return err
	case "csv":
		return report.WriteCSV(out, result)
	case "html":
		return report.WriteHTML(out, result)
	}
	return report.WriteText(out, result)
}
