package explain

import (
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Finding is one fact that bears on whether the person has access.
type Finding struct {
	Code  string `json:"code"`
	Text  string `json:"text"`
	Whose string `json:"whose_move"`
}

func (e *Explanation) find(code, whose, format string, args ...any) {
	e.Findings = append(e.Findings, Finding{code, fmt.Sprintf(format, args...), whose})
}

func (e *Explanation) judge() {
	switch {
	case e.Record == nil:
		e.judgeMessages()
		e.judgeAbsence()
	case e.Active:
		e.judgeActive()
		e.judgeCerebrum()
		e.judgeMessages()
	default:
		e.judgeInactive()
		e.judgeCerebrum()
		e.judgeMessages()
	}
	for _, open := range e.Cases {
		detail := open.Affected[0].Detail
		e.find(string(open.Cause), open.Whose, "%s %s (case %s)", open.Meaning, open.Remedy, strings.TrimSpace(open.Name+" "+detail))
	}
	if len(e.remapped) > 0 {
		e.find("profile-changed", hrimport.Operator, "Today's profile and units would change %s. Restart the daemon if it has the old one, and run `dfoimport remap`.", e.remapped[0].Field)
	}

	e.Verdict, e.Whose = e.Findings[0].Text, hrimport.Nobody
	if i := slices.IndexFunc(e.Findings, func(f Finding) bool { return f.Whose != hrimport.Nobody }); i >= 0 {
		e.Whose = e.Findings[i].Whose
	}
}

func (e *Explanation) judgeMessages() {
	for _, fetch := range e.Pending {
		if fetch.LastError != "" {
			e.find("fetch-failing", hrimport.Operator, "The fetch of %s is failing, and is next tried at %s: %s", fetch.Subject, calendar.Clock(fetch.DueAt), fetch.LastError)
		} else {
			e.find("fetch-pending", hrimport.Nobody, "A fetch of %s has been waiting since %s. If it stays so, see that the daemon is ready.", fetch.Subject, calendar.Clock(fetch.RequestedAt))
		}
	}
	for _, entry := range e.Messages {
		if entry.State == hrimport.Parked {
			e.find("message-parked", hrimport.Operator, "Message %d is parked: %s. Run `dfoimport import %s`, and dismiss it.", entry.Number, entry.Error, e.ID)
		}
	}
}

func (e *Explanation) judgeAbsence() {
	switch {
	case !e.FetchedAt.IsZero():
		e.find("not-employed", hrimport.HR, "No record: DFØ answered IKKE ANSATT at %s. Check the number, and that the employment is registered.", calendar.Clock(e.FetchedAt))
	case len(e.Findings) > 0:
	case len(e.WakeUps) > 0:
		e.find("message-waiting", hrimport.Nobody, "No record yet: the only message is to wait until %s.", calendar.Clock(e.WakeUps[0].DueAt))
	default:
		e.find("no-message", hrimport.Operator, "No record: no message ever came for this number, and no sync has seen it. "+
			"Run `dfoimport import %s`, and look in `dfoimport journal --parked` for one whose id could not be read.", e.ID)
	}
}

func (e *Explanation) judgeActive() {
	var names []string
	for _, a := range e.Record.ActiveAffiliations() {
		names = append(names, a.String())
	}
	e.find("active", hrimport.Nobody, "Active on %s as %s.", e.Date, strings.Join(names, " and "))
	for _, hold := range e.Holds {
		e.find("held", hrimport.Operator, "The brake holds the loss of %s, from %s. If both DFØ and the profile are right, run `dfoimport holds release %s`. "+
			"If not, mend the one that is wrong, and the hold disappears.", hold.Loss, hold.Cause, e.ID)
	}
	hasCase := slices.ContainsFunc(e.Cases, func(open store.OpenCase) bool { return open.Cause == hrimport.CannotCreate })
	if lacking := e.Record.LacksForCreation(); lacking != "" && !hasCase {
		e.find("lacks-identity", hrimport.HR, "DFØ gives no %s, so Cerebrum cannot create this person if they are new.", lacking)
	}
}

func (e *Explanation) judgeCerebrum() {
	blocked := slices.ContainsFunc(e.Cases, func(open store.OpenCase) bool { return open.Cause.IsInCerebrum() && open.Cause != hrimport.MailAddress })
	switch c := e.Cerebrum; {
	case c.Deceased:
		e.find("deceased", hrimport.Cerebrum, "Cerebrum has this person as deceased, so they get no affiliation there.")
	case blocked:
	case c.Unwritten:
		e.find("write-pending", hrimport.Nobody, "A change is waiting to be written to Cerebrum. If it stays so, run `dfoimport check`.")
	case c.Entity != 0 && e.Active:
		e.find("written", hrimport.Nobody, "Written to Cerebrum as person %d. The import makes no accounts: if there is none, local IT has yet to make it.", c.Entity)
	case c.Entity != 0:
		e.find("written", hrimport.Nobody, "Person %d in Cerebrum follows this record.", c.Entity)
	case e.Active:
		e.find("not-enrolled", hrimport.Nobody, "Not written to Cerebrum, since the unit is not enrolled: the legacy import decides there. No import makes accounts.")
	}
}

func (e *Explanation) judgeInactive() {
	switch {
	case e.Record.Blocked == intermediate.Gone:
		e.find("not-employed", hrimport.HR, "Not active: DFØ answered IKKE ANSATT at %s.", calendar.Clock(e.FetchedAt))
		return
	case e.Record.Blocked == intermediate.NotExternalUser:
		e.find("not-external-user", hrimport.HR, "Not active: eksternbruker is false in DFØ, and the profile requires it to be true.")
		return
	case len(e.periods) == 0:
		e.find("no-position", hrimport.HR, "Not active: DFØ names no position. Position 99999999 means that the employee has left.")
	}
	// What is still to come matters more than what is over.
	for _, over := range []bool{false, true} {
		for _, period := range e.periods {
			switch {
			case over == e.Date.Within(0, period.ActiveThrough):
			case over:
				e.find("ended", hrimport.HR, "Not active: position %s ended on %s.", period.Position, period.End)
			case period.None:
				e.find("excluded-by-profile", hrimport.HR, "Not active: position %s falls under %s %s, which the profile maps to none.",
					period.Position, period.DecidedBy.Table, period.DecidedBy.Key)
			case len(period.Gaps) > 0:
				advice := hrimport.Cause(period.Gaps[0].Code).Advice()
				e.find("undetermined", advice.Whose, "Not active: position %s is undetermined (%s).", period.Position, period.Gaps[0])
			case e.Date < period.ActiveFrom:
				e.find("not-started", hrimport.Nobody, "Not active yet: position %s starts on %s, and access begins on %s.", period.Position, period.Start, period.ActiveFrom)
			}
		}
	}
	if len(e.Findings) == 0 {
		e.find("inactive", hrimport.Nobody, "Not active: no stored affiliation is in force on %s.", e.Date)
	}
}
