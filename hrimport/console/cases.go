package console

import (
	"fmt"
	"io"

	"dfoimport/hrimport"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/words"
)

// aFew is how many people of each case a list of cases shows.
const aFew = 5

type casesPage struct {
	Causes []hrimport.Cause
	// Total counts all that match, and Cases are those on this page.
	Total int
	Cases []shownCase
	// IsOne means that the filter names one case. The pages are then of its people.
	IsOne       bool
	HasClosable bool
	Pager       pager
}

type shownCase struct {
	ops.OpenCase
	Shown []ops.Affected
	// BeginsCause marks the first of its cause on the page.
	BeginsCause bool
}

func (v *visit) caseFilter() ops.CaseFilter {
	filter := ops.CaseFilter{Who: ops.Who{Units: v.units()}, Causes: fields(v, "cause", oneOf(ops.Causes()))}
	if name := v.r.Form.Get("case"); name != "" {
		filter.Names = []string{name}
	}
	return filter
}

func (v *visit) readCases() ([]ops.OpenCase, error) {
	filter := v.caseFilter()
	if v.mistake != nil {
		return nil, v.mistake
	}
	return v.Service.Cases(v.ctx, v.actor, filter)
}

func (v *visit) cases() error {
	all, err := v.readCases()
	if err != nil {
		return err
	}
	page := casesPage{Causes: ops.Causes(), Total: len(all), IsOne: v.text("case") != ""}
	for _, open := range all {
		page.HasClosable = page.HasClosable || open.IsClosedByHand
	}
	if page.IsOne {
		one := shownCase{OpenCase: all[0], BeginsCause: true}
		one.Shown, page.Pager = pageOf(v, one.Affected)
		page.Cases = []shownCase{one}
		return show(v, "cases", "Case "+one.Name, page)
	}

	all, page.Pager = pageOf(v, all)
	for i, open := range all {
		page.Cases = append(page.Cases, shownCase{
			OpenCase:    open,
			Shown:       open.Affected[:min(aFew, len(open.Affected))],
			BeginsCause: i == 0 || open.Cause != all[i-1].Cause,
		})
	}
	return show(v, "cases", "Cases", page)
}

func (v *visit) casesCSV() error {
	all, err := v.readCases()
	if err != nil {
		return err
	}
	return v.download("cases", func(w io.Writer) error { return ops.WriteCaseList(w, all) })
}

// caseRequest is for all that match. With no filter, that is every cause.
func (v *visit) caseRequest() ops.CaseRequest {
	request := ops.CaseRequest{Intent: v.intent(), Filter: v.caseFilter()}
	if len(request.Filter.Causes) == 0 {
		request.Filter.Causes = ops.Causes()
	}
	return request
}

func countCases(cases []ops.OpenCase) string { return words.Count(len(cases), "case", "cases") }

func (v *visit) takeCases() error {
	request := v.caseRequest()
	if v.mistake != nil {
		return v.mistake
	}
	taken, err := v.Service.TakeCases(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	return v.done(v.sameFilter("/cases"), "You have taken %s.", countCases(taken))
}

func (v *visit) leaveCases() error {
	request := v.caseRequest()
	if v.mistake != nil {
		return v.mistake
	}
	left, err := v.Service.LeaveCases(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	return v.done(v.sameFilter("/cases"), "The name is taken off %s.", countCases(left))
}

func (v *visit) takeNextCase() error {
	filter := v.caseFilter()
	if v.mistake != nil {
		return v.mistake
	}
	next, err := v.Service.TakeNextCase(v.ctx, v.actor, filter)
	if err != nil {
		return err
	}
	return v.done(v.sameFilter("/cases", "case", next.Name), "This case is yours.")
}

// noneOfThem is the answer that the employee is none of the persons in a case.
const noneOfThem = "none"

func (v *visit) answerCase() error {
	request := ops.AnswerRequest{Intent: v.intent(), Case: v.r.Form.Get("case")}
	if choice := v.text("same"); choice != noneOfThem {
		request.Same = parsed(v, "the answer", choice, parseNumber)
	}
	if v.mistake != nil {
		return v.mistake
	}
	answered, err := v.Service.Answer(v.ctx, v.actor, request)
	if err != nil {
		return err
	}
	return v.done("/people/"+answered.Answers[0].Employee.String(), "Your answer is stored. This is how the employee stands now.")
}

func (v *visit) close(dryRun bool) ([]ops.OpenCase, error) {
	request := v.caseRequest()
	request.DryRun = dryRun
	request.Confirmed = int(field(v, "count", parseNumber))
	if v.mistake != nil {
		return nil, v.mistake
	}
	return v.Service.CloseCases(v.ctx, v.actor, request)
}

func (v *visit) confirmClose() error {
	cases, err := v.close(true)
	if err != nil {
		return err
	}
	return show(v, "confirm", fmt.Sprintf("Close %s?", countCases(cases)), confirmation{
		Lines:  []string{"Close only what has been dealt with. The cases that close by themselves are left open."},
		Action: v.sameFilter("/cases/close", "count", fmt.Sprint(ops.CountAffected(cases))),
		Button: "Close " + countCases(cases),
		Back:   v.sameFilter("/cases"),
	})
}

func (v *visit) closeCases() error {
	closed, err := v.close(false)
	if err != nil {
		return err
	}
	return v.done(v.sameFilter("/cases", "case", "", "count", ""), "Closed %s.", countCases(closed))
}
