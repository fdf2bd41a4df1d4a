package console

import (
	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

type personPage struct {
	*ops.Portrait
	Timeline timeline
	Sides    []sideRow
	Secrets  []secretRow
	// HasCerebrum means that one is configured.
	HasCerebrum bool
}

// NeedsSomeone means that somebody has a move.
func (p personPage) NeedsSomeone() bool { return p.Whose != hrimport.Nobody }

type secretRow struct {
	Name   ops.Secret
	Masked string
}

var secrets = []ops.Secret{ops.NationalID, ops.Passport, ops.PrivateMobile}

func (v *visit) employee() intermediate.ID {
	return parsed(v, "the employee number", v.r.PathValue("id"), intermediate.ParseID)
}

func (v *visit) look() (*ops.Portrait, error) {
	id := v.employee()
	if v.mistake != nil {
		return nil, v.mistake
	}
	return v.Service.Look(v.ctx, v.actor, id)
}

func (v *visit) person() error {
	portrait, err := v.look()
	if err != nil {
		return err
	}
	page := personPage{Portrait: portrait, HasCerebrum: v.Service.Writer != nil}
	title := "Employee " + portrait.ID.String()
	if record := portrait.Record; record != nil {
		title = record.Name()
		page.Timeline = timelineOf(record.Affiliations, portrait.Date)
		page.Sides = sidesOf(portrait.Explanation)
		for _, secret := range secrets {
			if masked := secret.In(record); masked != "" {
				page.Secrets = append(page.Secrets, secretRow{Name: secret, Masked: masked})
			}
		}
	}
	return show(v, "person", title, page)
}

func (v *visit) historyCSV() error {
	portrait, err := v.look()
	if err != nil {
		return err
	}
	var rows [][]string
	for _, version := range portrait.History {
		changes := version.Changes
		if len(changes) == 0 {
			changes = []intermediate.Change{{}}
		}
		for _, change := range changes {
			rows = append(rows, []string{calendar.Clock(version.At), version.Cause, change.Field, change.Old, change.New})
		}
	}
	header := []string{"at", "cause", "field", "old", "new"}
	return downloadRows(v, "history-"+portrait.ID.String(), header, rows, func(row []string) []string { return row })
}

var fetchOutcomes = map[importer.Outcome]string{
	importer.Created:    "Fetched from DFØ, and stored for the first time.",
	importer.Changed:    "Fetched from DFØ, and the record is updated.",
	importer.Unchanged:  "Fetched from DFØ. Nothing has changed.",
	importer.Held:       "Fetched from DFØ. The brake holds a change.",
	importer.Unknown:    "DFØ does not know this employee number.",
	importer.Superseded: "A newer fetch was stored first.",
	importer.Failed:     "DFØ could not be asked, so nothing has changed. ",
}

func (v *visit) fetch() error {
	id := v.employee()
	if v.mistake != nil {
		return v.mistake
	}
	var result ops.PersonResult
	request := ops.ImportRequest{IDs: []intermediate.ID{id}}
	request.Report = func(reported ops.PersonResult) { result = reported }
	if _, err := v.Service.Import(v.ctx, v.actor, request); err != nil && result.Outcome != importer.Failed {
		return err
	}
	return v.conclude("/people/"+id.String(), outcome{
		Text:    fetchOutcomes[result.Outcome] + sentence(result.Error),
		IsBad:   result.Outcome == importer.Failed,
		Changes: result.Changes,
	})
}

func (v *visit) reveal() error {
	id := v.employee()
	secret := field(v, "secret", oneOf(secrets))
	if v.mistake != nil {
		return v.mistake
	}
	value, err := v.Service.Reveal(v.ctx, v.actor, id, secret)
	if err != nil {
		return err
	}
	return v.done("/people/"+id.String(), "The %s of employee %s is %s. It is shown once, and your look is in the audit log.", secret, id, value)
}
