package console

import (
	"errors"
	"io"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/report"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

var verdicts = []compare.Verdict{compare.Fault, compare.Review, compare.Expected, compare.Equal}

type comparisonPage struct {
	ops.KeptReport
	Headline, Scope string
	Verdicts        []compare.Verdict
	Rows            []*compare.Person
	// HasPage is false for someone who is in the user's units only by the legacy import.
	HasPage map[intermediate.ID]bool
	Pager   pager
}

func (v *visit) readReport() (ops.KeptReport, error) {
	units := v.units()
	if v.mistake != nil {
		return ops.KeptReport{}, v.mistake
	}
	return v.Service.LatestReport(v.ctx, v.actor, units)
}

// chosenIn returns people with only those of their differences that the filter is about. With a reason it goes by
// the difference's own verdict, as the report's counts do.
func (v *visit) chosenIn(kept ops.KeptReport) []*compare.Person {
	verdict := field(v, "verdict", oneOf(verdicts))
	reason := v.text("reason")
	isLeftOut := func(d compare.Difference) bool {
		if reason != "" {
			return d.Code != reason || (verdict != "" && d.Verdict != verdict)
		}
		return d.Verdict == compare.Expected && d.Accepted == "" && verdict != compare.Expected
	}
	var chosen []*compare.Person
	for _, original := range kept.People {
		person := *original
		person.Differences = slices.DeleteFunc(slices.Clone(person.Differences), isLeftOut)
		isChosen := len(person.Differences) > 0
		if reason == "" && verdict != "" {
			isChosen = person.Verdict == verdict
		}
		if isChosen {
			chosen = append(chosen, &person)
		}
	}
	return chosen
}

func (v *visit) comparison() error {
	kept, err := v.readReport()
	if refusal, ok := errors.AsType[*hrimport.Error](err); ok && refusal.Code == hrimport.NotFound {
		return show(v, "trouble", "Comparison", trouble{Notice: ops.Notice{Text: err.Error(), Action: refusal.Remedy}})
	}
	if err != nil {
		return err
	}
	page := comparisonPage{KeptReport: kept, Headline: report.Headline(kept.Summary), Scope: report.Scope(kept.Summary), Verdicts: verdicts}
	page.Rows, page.Pager = pageOf(v, v.chosenIn(kept))
	if v.mistake != nil {
		return v.mistake
	}
	if page.HasPage, err = v.whoHasAPage(page.Rows); err != nil {
		return err
	}
	return show(v, "comparison", "Comparison", page)
}

func (v *visit) whoHasAPage(people []*compare.Person) (map[intermediate.ID]bool, error) {
	var ids []intermediate.ID
	for _, person := range people {
		ids = append(ids, person.ID)
	}
	matches, err := v.Service.Matches(v.ctx, v.actor, ids)
	hasPage := map[intermediate.ID]bool{}
	for _, match := range matches {
		hasPage[match.ID] = true
	}
	return hasPage, err
}

func (v *visit) comparisonCSV() error {
	kept, err := v.readReport()
	if err != nil {
		return err
	}
	kept.People = v.chosenIn(kept)
	if v.mistake != nil {
		return v.mistake
	}
	return v.download("comparison", func(w io.Writer) error { return report.WriteCSV(w, kept.Report, nil) })
}

// comparisonReport is the page that `compare` writes to a file.
func (v *visit) comparisonReport() error {
	kept, err := v.readReport()
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Security-Policy", report.Policy()+framePolicy)
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.hasWritten = true
	return report.WriteHTML(v.w, kept.Report)
}

type acceptPage struct {
	Differences []hrimport.Acceptance
	Expires     calendar.Date
}

// acceptRequest has the difference under names of its own, so that the list's filter survives it.
func (v *visit) acceptRequest() ops.AcceptRequest {
	return ops.AcceptRequest{
		Intent: v.intent(),
		Differences: ops.Differences{
			People: []string{parsed(v, "person", v.text("person"), compare.ParsePerson)},
			Reason: v.text("difference"),
		},
		Expires: field(v, "expires", calendar.ParseTyped),
		Seen:    parsed(v, "seen", v.text("seen"), parseNumber),
	}
}

func (v *visit) confirmAccept() error {
	request := v.acceptRequest()
	request.Intent = ops.Intent{Why: "a preview", DryRun: true}
	if v.mistake != nil {
		return v.mistake
	}
	differences, err := v.Service.AcceptDifferences(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	first := differences[0]
	return show(v, "accept", "Accept a difference for "+first.Name+"?", acceptPage{Differences: differences, Expires: first.Expires})
}

func (v *visit) accept() error {
	request := v.acceptRequest()
	if v.mistake != nil {
		return v.mistake
	}
	accepted, err := v.Service.AcceptDifferences(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	first := accepted[0]
	list := v.sameFilter("/comparison", "person", "", "difference", "", "seen", "")
	return v.done(list, "Accepted %s for %s, through %s.", first.Reason, first.Name, first.Expires)
}
