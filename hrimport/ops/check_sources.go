package ops

import (
	"context"
	"errors"
	"net/http"
	"time"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/gateway"
	"dfoimport/internal/words"
	"dfoimport/orgreg"
)

func (s *Service) checkSources(ctx context.Context, list *Checklist) {
	today := calendar.Of(time.Now())
	index := s.checkOrgreg(ctx, list, today)
	census := s.checkDFO(ctx, list, today)
	if index == nil || census == nil {
		return
	}
	rules := hrimport.Rules{Profile: s.Importer.Profile, Units: index, Today: today}
	problems, _ := rules.Survey(census, func(*intermediate.Record) error { return nil })
	checkCoverage(list, problems)
}

// checkOrgreg returns nil if the list cannot be used.
func (s *Service) checkOrgreg(ctx context.Context, list *Checklist, today calendar.Date) orgreg.Index {
	units, _, err := s.Importer.Orgreg.Units(ctx)
	remedy := Notice{Text: "If Orgreg is up, correct `orgreg.url` and `orgreg.api_key`."}
	if !list.Judge("orgreg", words.Count(len(units), "unit", "units"), err, remedy) {
		return nil
	}

	index := orgreg.NewIndex(units, s.Importer.Profile.OrgregKeys, today)
	advice := adviceOn(hrimport.OrgregRefused)
	remedy = Notice{
		Text:   "If it is the keys, correct `orgreg_keys` in the profile. If units are missing: " + advice.Remedy,
		Action: advice.Verb.Action(),
	}
	detail := words.Count(len(index), "unit has", "units have") + " a DFØ id and a stedkode"
	if !list.Judge("orgreg list", detail, s.Importer.CheckUnits(ctx, units, today), remedy) {
		return nil
	}
	return index
}

// checkDFO returns nil if the listings cannot be had.
func (s *Service) checkDFO(ctx context.Context, list *Checklist, today calendar.Date) *dfo.Census {
	census, err := s.tryDFO(ctx, today)
	remedy := Notice{Text: "If DFØ is up, correct `dfo.url` and `dfo.api_key`. " +
		"If the gateway plan admits only some paths, give `dfo.employees` and `dfo.positions` each a key."}
	switch {
	case gateway.HasStatus(err, http.StatusGatewayTimeout):
		remedy.Text = "Ask the gateway's owner to raise the time-out for this API, since a listing can take minutes. " +
			"Until then, a sync looks people up singly, and cannot see new hires."
	case gateway.HasStatus(err, http.StatusUnauthorized):
		remedy.Text += " If the key is right, ask the gateway's owner to renew its Maskinporten key."
	}
	if !list.Judge("dfo", "employees and positions can be listed and fetched", err, remedy) {
		return nil
	}
	if missing := census.MissingKeys(); len(missing) > 0 {
		list.Fail("keys", "no answer has "+words.Join(missing, ", ")+", so the stored values stay as they are",
			Notice{Text: "Ask the gateway's owner for a plan that does not remove them."})
	} else {
		list.Pass("keys", "the answers have all that the import needs")
	}
	if census.HasNationalIDs() {
		list.Pass("national ids", "the key's gateway plan lets them through")
	} else {
		list.Fail("national ids", "no employee has fnr or annenId",
			Notice{Text: "Ask for a key to a gateway plan that does not strip national ids."})
	}
	return census
}

func (s *Service) tryDFO(ctx context.Context, today calendar.Date) (*dfo.Census, error) {
	census, err := s.Importer.DFO.Census(ctx, today)
	if err != nil {
		return nil, err
	}
	ids := census.IDs()
	if len(ids) == 0 {
		return nil, errors.New("the listing of employees is empty")
	}
	_, err = s.Importer.DFO.Fetch(ctx, ids[0], today)
	return census, err
}

func checkCoverage(list *Checklist, problems hrimport.ProblemCounts) {
	mustCover := func(check string, code intermediate.ProblemCode) {
		missing := problems.Describe(code)
		if missing == "" {
			list.Pass(check, "all that are in use are covered")
			return
		}
		advice := adviceOn(hrimport.Cause(code))
		list.Fail(check, "not covered: "+missing, Notice{Text: advice.Remedy, Action: advice.Verb.Action()})
	}
	mustCover("position codes", intermediate.UnmappedPosition)
	mustCover("units", intermediate.UnknownUnit)
	if missing := problems.Describe(intermediate.UnknownPersonalTitle); missing != "" {
		list.Warn("personal titles", "not covered: "+missing,
			Notice{Text: "Add them to the personal_titles table, or these people get no personal title."})
	}
}
