package main

import (
	"cmp"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/dfo"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func listingFlags(command *cobra.Command, listings *ops.SavedListings) {
	flags := command.Flags()
	flags.StringVar(&listings.Employees, "employees", "", "a `FILE` with DFØ's answer to ansatte/v2")
	flags.StringVar(&listings.Positions, "positions", "", "a `FILE` with DFØ's answer to stillinger/v2")
	flags.StringVar(&listings.Units, "org-units", "", "a `FILE` with Orgreg's answer to v3/ou")
}

func convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert",
		Short: "Turn saved API listings into records",
		Long: `Turn saved listings from DFØ and Orgreg into records, one JSON object per line, ordered by id.

It needs no server and no configuration. One day's listings cannot show a coming move, as the daemon's second
request does. A record that cannot be read is skipped. Standard error names those, and counts the other problems.`,
		Example: `  dfoimport convert --profile profile.yaml --employees ansatte.json \
    --positions stillinger.json --org-units ou.json > records.jsonl`,
		Args: cobra.NoArgs,
	}
	var request ops.ConvertRequest
	var profilePath string
	requiredString(command, &profilePath, "profile", "the institution's profile `FILE`")
	listingFlags(command, &request.Listings)
	for _, name := range []string{"employees", "positions", "org-units"} {
		_ = command.MarkFlagRequired(name) // It fails only for a flag that does not exist.
	}
	dateFlag(command, &request.Day)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		request.Day = cmp.Or(request.Day, calendar.Of(time.Now()))
		if request.Profile, err = dfo.LoadProfile(profilePath); err != nil {
			return usagef("the profile has mistakes:\n%w", err)
		}
		var remarks []string
		err = toStdout(func(out io.Writer) (err error) {
			write := func(record *intermediate.Record) error { return writeRecord(out, record) }
			remarks, err = ops.Convert(command.Context(), request, write)
			return err
		})
		for _, remark := range remarks {
			writeLine(os.Stderr, "%s", remark)
		}
		return err
	}
	return command
}
