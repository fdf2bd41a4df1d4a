package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

type listingFiles struct{ profile, employees, positions, units string }

func convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert",
		Short: "Turn saved API listings into records",
		Long: `Turn saved listings from DFØ and Orgreg into records, one JSON object per line, ordered by id.

It needs no server and no configuration. One day's listings cannot show a coming move, as the daemon's second request does.
A record that cannot be read is skipped. Standard error names those, and counts the problems in the others.`,
		Example: "  dfoimport convert --profile profile.yaml --employees ansatte.json \\\n    --positions stillinger.json --org-units ou.json > records.jsonl",
		Args:    cobra.NoArgs,
	}
	var files listingFiles
	required := func(path *string, name, usage string) {
		command.Flags().StringVar(path, name, "", usage)
		_ = command.MarkFlagRequired(name)
	}
	required(&files.profile, "profile", "the institution's profile `FILE`")
	required(&files.employees, "employees", "a `FILE` with DFØ's answer to ansatte/v2")
	required(&files.positions, "positions", "a `FILE` with DFØ's answer to stillinger/v2")
	required(&files.units, "org-units", "a `FILE` with Orgreg's answer to v3/ou")
	date := dateFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return convert(command.Context(), files, cmp.Or(*date, calendar.Of(time.Now())))
	}
	return command
}

func convert(ctx context.Context, files listingFiles, day calendar.Date) error {
	profile, err := dfo.LoadProfile(files.profile)
	if err != nil {
		return usagef("the profile has mistakes:\n%w", err)
	}
	var employees dfo.Listing[dfo.Employee]
	var positions dfo.Listing[dfo.Position]
	var units []orgreg.Unit
	var group errgroup.Group
	read := func(path string, decode func(io.Reader) ([]error, error)) {
		group.Go(func() error {
			file, err := openInput(path)
			if err != nil {
				return err
			}
			defer file.Close()
			faults, err := decode(file)
			if err != nil {
				return fmt.Errorf("%s %w", path, err)
			}
			for _, fault := range faults {
				note("%s: %v", path, fault)
			}
			return nil
		})
	}
	read(files.employees, func(r io.Reader) (_ []error, err error) {
		employees, err = dfo.ReadEmployees(r, profile)
		return employees.Faults, err
	})
	read(files.positions, func(r io.Reader) (_ []error, err error) {
		positions, err = dfo.ReadPositions(r)
		return positions.Faults, err
	})
	read(files.units, func(r io.Reader) (faults []error, err error) {
		units, faults, err = orgreg.ReadUnits(r)
		return faults, err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if err := orgreg.CheckReplacement(nil, units, profile.OrgregKeys, day); err != nil {
		return fmt.Errorf("%s: %w", files.units, err)
	}
	if len(positions.ByID) == 0 && len(employees.ByID) > 0 {
		note("%s holds no positions, so nobody gets an affiliation", files.positions)
	}

	census := dfo.SavedCensus(employees, positions, day)
	rules := hrimport.Rules{Profile: profile, Units: orgreg.NewIndex(units, profile.OrgregKeys, day), Today: day}
	var affected map[intermediate.Problem]int
	err = toStdout(func(out io.Writer) (err error) {
		affected, err = rules.Survey(census, func(record *intermediate.Record) error { return cmp.Or(ctx.Err(), writeRecord(out, record)) })
		return err
	})
	for _, code := range intermediate.ProblemCodes {
		if list := describeProblems(affected, code); list != "" {
			note("Problem %s: %s", code, intermediate.Printable(list))
		}
	}
	return err
}
