package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/report"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// comparison is one run of the compare command.
type comparison struct {
	*app
	legacySide
	records, idMap, accepted string
	in                       compare.Input
}

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare --legacy FILE|URL",
		Short: "Compare with the legacy import, and show whether it is safe to switch",
		Long: `Compare our records with the legacy import's, and show who would lose access or be published against their will.

The legacy side is the SAP XML dump, a file of our own records, or a Cerebrum database. Give the database as a
postgres:// URL (with its password in ~/.pgpass), or as "cerebrum" for the one in the configuration.
Our side is the store or, with --records, a file; then no configuration is needed.

The exit status is 3 if there are faults.`,
		Example: "  dfoimport compare --legacy sap2bas.xml\n  dfoimport compare --legacy cerebrum --unit 15 --format html > faculty-15.html\n" +
			"  dfoimport compare --legacy before.jsonl --records after.jsonl",
		Args: cobra.NoArgs,
	}
	c := &comparison{app: a}
	flags := command.Flags()
	c.addFlags(command)
	flags.StringVar(&c.records, "records", "", "our side, as a `FILE` from export or convert (default: the store)")
	flags.StringVar(&c.idMap, "id-map", "", "a table `FILE` (legacy_id, id) that pairs people whose ids do not")
	flags.BoolVar(&c.in.SameNumbers, "same-numbers", false, "pair the rest by employee number, if DFØ kept the legacy numbers")
	flags.StringVar(&c.accepted, "accepted", "", "a table `FILE` (person, reason, why, expires) of accepted differences")
	unit := parsed(command, "unit", "only people at units that begin with `PREFIX`", intermediate.ParsePrefix)
	format := parsed(command, "format", "the `FORMAT`: text (default), json, csv or html", oneOf("text", "json", "csv", "html"))
	date, asJSON, showIDs := dateFlag(command), jsonFlag(command), showIDsFlag(command)
	dryRun := flags.Bool("dry-run", false, "leave this run out of the trend")
	command.MarkFlagsMutuallyExclusive("format", "json")
	command.RunE = func(command *cobra.Command, _ []string) error {
		spareMemory()
		if *asJSON {
			*format = "json"
		}
		c.in.Day, c.in.Unit, c.in.ShowIDs, c.in.OursFromFile = *date, *unit, *showIDs, c.records != ""
		result, err := c.run(command.Context(), !*dryRun)
		if err != nil {
			return err
		}
		if err := toStdout(func(out io.Writer) error { return writeReport(out, result, *format) }); err != nil || result.Summary.Fault == 0 {
			return err
		}
		return exitError{fmt.Errorf("%s faults", plural(result.Summary.Fault, "person has", "people have")), exitFaults}
	}
	return command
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

func (c *comparison) run(ctx context.Context, keep bool) (*compare.Report, error) {
	if err := c.readTables(); err != nil {
		return nil, usageError(err)
	}
	var err error
	if c.records == "" {
		if err = c.open(ctx, c.needs()); err == nil {
			defer c.store.Close()
			c.in.Day, err = c.dayOrToday(ctx, c.in.Day)
		}
	} else if c.in.Day = cmp.Or(c.in.Day, calendar.Of(time.Now())); c.needs() != 0 {
		err = c.load(c.needs())
	}
	if err != nil {
		return nil, err
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		c.in.Legacy, err = c.read(groupCtx, c.config, c.in.Day)
		return err
	})
	group.Go(func() error { return c.readOurs(groupCtx) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if theirs, ours := c.in.Legacy.People[0].Institution, c.in.Ours[0].Institution; theirs != "" && theirs != ours {
		return nil, fmt.Errorf("%s is of the institution %q, and our side of %q", c.location, theirs, ours)
	}
	result, err := compare.Compare(c.in)
	if err == nil && c.records == "" {
		err = c.store.AddTrend(ctx, result, keep)
	}
	return result, err
}

func (c *comparison) readTables() error {
	var mapErr, acceptedErr error
	if c.idMap != "" {
		c.in.IDMap, mapErr = compare.ReadIDMap(c.idMap)
	}
	if c.accepted != "" {
		c.in.Exceptions, acceptedErr = compare.ReadExceptions(c.accepted)
	}
	return errors.Join(mapErr, acceptedErr)
}

func (c *comparison) readOurs(ctx context.Context) error {
	if c.records != "" {
		file, err := openInput(c.records)
		if err != nil {
			return err
		}
		defer file.Close()
		records, err := readRecords(c.records, file)
		for _, record := range records {
			c.in.Ours = append(c.in.Ours, compare.Record{Record: record})
		}
		return err
	}
	err := c.store.EachPerson(ctx, func(person store.Person) error {
		c.in.Ours = append(c.in.Ours, compare.Record(person))
		return nil
	})
	if err != nil {
		return err
	}
	if len(c.in.Ours) == 0 {
		return errors.New("the store has no records to compare; run `dfoimport sync` first")
	}
	if c.in.Enrolled, err = c.store.EnrolledIDs(ctx); err != nil {
		return err
	}
	replica, err := c.store.Replica(ctx)
	if err == nil {
		c.in.UnitNames = orgreg.Names(replica.Units, c.config.profile.OrgregKeys)
	}
	return err
}
