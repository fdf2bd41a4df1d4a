package ops

import (
	"fmt"
	"slices"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Finding is one fact that bears on whether the person has access.
type Finding struct {
	Code string `json:"code"`
	Notice
	Whose string `json:"whose_move"`
}

// find adds a finding, and returns it so that an action can be added.
func (e *Explanation) find(code, whose, format string, args ...any) *Finding {
	e.Findings = append(e.Findings, Finding{Code: code, Notice: Notice{Text: fmt.Sprintf(format, args...)}, Whose: whose})
	return &e.Findings[len(e.Findings)-1]
}

func (f *Finding) then(action hrimport.Action) { f.Action = action }

func (e *Explanation) fetchAction() hrimport.Action { return hrimport.Fetch.On(e.ID.String()) }

func (e *Explanation) judge() {
	switch {
	case e.damage != nil:
		e.find("unreadable-record", hrimport.Operator,
			"What we have stored cannot be read (%v). Fetch the employee afresh.", e.damage).then(e.fetchAction())
	case e.Record == nil:
		e.judgeMessages()
		e.judgeAbsence()
	default:
		e.judgeRecord()
		e.judgeHolds()
		e.judgeCerebrum()
		e.judgeMessages()
	}
	e.judgeCases()
	if len(e.remapped) > 0 {
		e.find("profile-changed", hrimport.Operator,
			"Today's profile and units would change %s. Restart the daemon if it has the old profile, "+
				"and map everyone again.", e.remapped[0].Field).then(hrimport.Remap.Action())
	}
}

func (e *Explanation) conclude() {
	e.Verdict = e.Findings[0].Text
	e.Whose = hrimport.Nobody
	if len(e.Holds) > 0 { // Whatever DFØ says, nothing happens before the hold is settled.
		e.Whose = hrimport.Operator
		return
	}
	for _, finding := range e.Findings {
		if finding.Whose != hrimport.Nobody {
			e.Whose = finding.Whose
			return
		}
	}
}

func (e *Explanation) judgeCases() {
	for _, open := range e.Cases {
		which := strings.TrimSpace(open.Name + " " + open.Affected[0].Detail)
		e.find(string(open.Cause), open.Whose, "%s (case %s) %s", open.Meaning, which, open.Remedy).then(open.Action)
	}
}

func (e *Explanation) judgeMessages() {
	for _, fetch := range e.Pending {
		if fetch.LastError != "" {
			e.find("fetch-failing", hrimport.Operator, "The fetch of %s is failing, and is next tried at %s: %s",
				fetch.Subject, calendar.Clock(fetch.DueAt), fetch.LastError)
			continue
		}
		e.find("fetch-pending", hrimport.Nobody,
			"A fetch of %s has been waiting since %s. If it stays so, see that the daemon is ready.",
			fetch.Subject, calendar.Clock(fetch.RequestedAt))
	}
	for _, m := range e.Messages {
		if m.State == hrimport.Parked {
			e.find("message-parked", hrimport.Operator,
				"Message %d is parked: %s. Dismiss it, and fetch the employee.", m.Number, m.Error).then(e.fetchAction())
		}
	}
}

func (e *Explanation) judgeAbsence() {
	switch {
	case !e.FetchedAt.IsZero():
		e.find("not-employed", hrimport.HR,
			"No record: DFØ answered IKKE ANSATT at %s. Check the number, and that the employment is registered.",
			calendar.Clock(e.FetchedAt))
	case len(e.erasures) > 0:
		e.find("erased", hrimport.Nobody, "No record: it was erased at %s.", calendar.Clock(e.erasures[0].At))
	case len(e.Findings) > 0:
		// A message that is failing or parked is the reason.
	case len(e.WakeUps) > 0:
		e.find("message-waiting", hrimport.Nobody,
			"No record yet: the only message is to wait until %s.", calendar.Clock(e.WakeUps[0].DueAt))
	default:
		e.find("no-message", hrimport.Operator,
			"No record: no message ever came for this number, and no sync has seen it. "+
				"Its id may have been unreadable in a parked message. Fetch the employee.").then(e.fetchAction())
	}
}

func (e *Explanation) judgeRecord() {
	switch {
	case e.Active:
		e.judgeActive()
	case e.Record.IsInDoubt():
		e.find("number-reused", hrimport.Operator, "Not active: DFØ has given this number to someone else, it seems.")
	case e.Record.Blocked == intermediate.Gone:
		e.find("not-employed", hrimport.HR, "Not active: DFØ answered IKKE ANSATT at %s.", calendar.Clock(e.FetchedAt))
	case e.Record.Blocked == intermediate.NotExternalUser:
		e.find("not-external-user", hrimport.HR,
			"Not active: eksternbruker is false in DFØ, and the profile requires it to be true.")
	case len(e.periods) == 0:
		e.find("no-position", hrimport.HR,
			"Not active: DFØ names no position. Position 99999999 means that the employee has left.")
	default:
		e.judgePeriods()
	}
}

func (e *Explanation) judgeActive() {
	var names []string
	for _, a := range e.Record.ActiveAffiliations() {
		names = append(names, a.String())
	}
	e.find("active", hrimport.Nobody, "Active on %s as %s.", e.Date, strings.Join(names, " and "))

	lacking := e.Record.LacksForCreation()
	hasCase := slices.ContainsFunc(e.Cases, func(open OpenCase) bool { return open.Cause == plan.CannotCreate })
	if lacking != "" && !hasCase {
		e.find("lacks-identity", hrimport.HR,
			"DFØ gives no %s, so Cerebrum cannot create this person if they are new.", lacking)
	}
}

// judgePeriods says why each period gives no access. What is still to come matters more than what is over.
func (e *Explanation) judgePeriods() {
	for _, period := range e.periods {
		if !period.IsOverOn(e.Date) {
			e.judgeOpenPeriod(period)
		}
	}
	for _, period := range e.periods {
		if period.IsOverOn(e.Date) {
			e.find("ended", hrimport.HR, "Not active: position %s ended on %s.", period.Position, period.End)
		}
	}
	if len(e.Findings) == 0 {
		e.find("inactive", hrimport.Nobody, "Not active: no stored affiliation is in force on %s.", e.Date)
	}
}

func (e *Explanation) judgeOpenPeriod(period dfo.Period) {
	switch {
	case period.None:
		e.find("excluded-by-profile", hrimport.HR,
			"Not active: position %s falls under %s %s, which the profile maps to none.",
			period.Position, period.DecidedBy.Table, period.DecidedBy.Key)
	case len(period.Gaps) > 0:
		gap := period.Gaps[0]
		e.find("undetermined", adviceOn(hrimport.Cause(gap.Code)).Whose,
			"Not active: position %s is undetermined (%s).", period.Position, gap)
	case e.Date < period.ActiveFrom:
		e.find("not-started", hrimport.Nobody, "Not active yet: position %s starts on %s, and access begins on %s.",
			period.Position, period.Start, period.ActiveFrom)
	}
}

func (e *Explanation) judgeHolds() {
	for _, hold := range e.Holds {
		e.find("held", hrimport.Operator,
			"The brake holds a change of %s, from %s: %s. If DFØ or the profile is wrong, mend it, "+
				"and the hold disappears. If both are right, release it.", hold.Kind, hold.Cause, hold.Harm).then(hrimport.Release.On(e.ID.String()))
	}
}
