package main

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

func (a *app) profileCommand() *cobra.Command {
	command := &cobra.Command{Use: "profile", Short: "Draft the institution's profile"}
	command.AddCommand(a.draftCommand())
	return command
}

func (a *app) draftCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "draft DIR",
		Short: "Write a profile and its tables from DFØ and Orgreg",
		Long: `Write a profile and its tables, with every job code, title, category and employee group and its head count.

It asks the DFØ and Orgreg in the configuration, or reads saved listings and needs no configuration.
With --legacy, it proposes what the old import gave the same people. It overwrites nothing.`,
		Example: `  dfoimport profile draft uio --legacy sap2bas.xml --grace 6/0
  dfoimport profile draft uio --employees ansatte.json --positions stillinger.json --org-units ou.json
  dfoimport profile draft uio --add`,
		Args: cobra.ExactArgs(1),
	}
	var request ops.DraftRequest
	grace := &intermediate.Grace{}
	flags := command.Flags()
	flags.BoolVar(&request.OnlyAdd, "add", false, "add only the new rows to the tables of the profile in DIR")
	flags.StringVar(&request.Institution, "institution", "", "the institution's short `NAME` (default: that of DIR)")
	parsedVar(command, &grace, "grace", "the `DAYS` of access before a start and after an end (default 0/0)", parseGrace)
	flags.StringVar(&request.Legacy.Location, "legacy", "", "the legacy side: a `FILE`, a database URL, or cerebrum")
	sourceFlag(command, &request.Legacy.Source)
	listingFlags(command, &request.Listings)
	command.MarkFlagsRequiredTogether("employees", "positions", "org-units")
	dateFlag(command, &request.Day)

	command.RunE = func(command *cobra.Command, args []string) error {
		request.Folder = args[0]
		request.Grace = *grace
		request.Day = cmp.Or(request.Day, calendar.Of(time.Now()))
		folder, err := filepath.Abs(request.Folder)
		if err != nil {
			return err
		}
		request.Institution = cmp.Or(request.Institution, filepath.Base(folder))
		if err := a.configureDraft(&request); err != nil {
			return err
		}
		remarks, err := ops.DraftProfile(command.Context(), request)
		for _, remark := range remarks {
			writeLine(os.Stderr, "%s", remark)
		}
		return err
	}
	return command
}

// configureDraft reads no more of the configuration than the request needs.
func (a *app) configureDraft(request *ops.DraftRequest) error {
	var need needs
	if request.Listings == (ops.SavedListings{}) {
		need |= needSources
	}
	if request.Legacy.Location == ops.ConfiguredCerebrum {
		need |= needCerebrum
	}
	c := defaultConfig()
	if need != 0 {
		var err error
		if c, err = loadConfig(a.configPath, need); err != nil {
			return err
		}
	}
	request.DFO = c.DFO
	request.Orgreg = c.Orgreg
	request.Cerebrum = c.Cerebrum
	return nil
}
