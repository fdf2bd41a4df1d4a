package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const (
	ourSource = plan.OurSource
	// cerebrumPatience keeps a Cerebrum that hangs from holding up an answer that does not need it.
	cerebrumPatience = 3 * time.Second
)

// CerebrumPerson is Cerebrum's side of an employee.
type CerebrumPerson struct {
	ID int64 `json:"person_id"`
	// HasNumber is false for a person who was found by national id or passport.
	HasNumber bool   `json:"has_employee_number"`
	Name      string `json:"name"`
	// NameSource is the source system that the name on display comes from, or "" if that is not known.
	NameSource string        `json:"name_source"`
	BirthDate  calendar.Date `json:"birth_date"`
	WorkTitle  string        `json:"work_title"`
	// Phones are those at work that we have written.
	Phones       []string              `json:"phones"`
	Groups       []string              `json:"groups"`
	Reserved     bool                  `json:"reserved"`
	Affiliations []CerebrumAffiliation `json:"affiliations"`
	Accounts     []CerebrumAccount     `json:"accounts"`
}

// CerebrumAffiliation is one from any source.
type CerebrumAffiliation struct {
	Source string `json:"source"`
	intermediate.Role
	Stedkode   intermediate.Stedkode `json:"stedkode"`
	Live       bool                  `json:"live"`
	Ended      calendar.Date         `json:"ended"`
	Precedence int                   `json:"precedence"`
}

func (a CerebrumAffiliation) String() string { return a.Role.String() + "@" + string(a.Stedkode) }

// CerebrumAccount is one of a person's accounts.
type CerebrumAccount struct {
	Name    string `json:"name"`
	Expired bool   `json:"expired"`
}

func (p *CerebrumPerson) hasLive(source string) bool {
	return slices.ContainsFunc(p.Affiliations, func(a CerebrumAffiliation) bool { return a.Live && a.Source == source })
}

// cerebrumPerson returns nil if Cerebrum has nobody who is surely the employee. The record may be nil.
func (s *Service) cerebrumPerson(
	ctx context.Context, id intermediate.ID, record *intermediate.Record, mask mask,
) (*CerebrumPerson, error) {
	ctx, cancel := context.WithTimeout(ctx, cerebrumPatience)
	defer cancel()
	found, err := s.Writer.Look(ctx, id, record)
	if err != nil || found.Person == nil {
		return nil, err
	}
	return s.describePerson(found, mask), nil
}

func (s *Service) describePerson(found cerebrum.Found, mask mask) *CerebrumPerson {
	person := found.Person
	described := &CerebrumPerson{
		ID:         person.ID,
		HasNumber:  found.HasNumber,
		Name:       mask.text(person.NameFrom(plan.CachedSource)),
		NameSource: person.NameSource(s.Cerebrum.NameOrder),
		BirthDate:  person.BirthDate,
		Groups:     person.Groups,
		Reserved:   slices.ContainsFunc(person.Groups, s.Cerebrum.IsReservationGroup),
	}
	for _, contact := range person.Contacts {
		if contact.Source == ourSource && (contact.Kind == intermediate.Phone || contact.Kind == intermediate.Mobile) {
			described.Phones = append(described.Phones, contact.Value)
		}
	}
	for _, title := range person.Titles {
		if title.Kind == plan.WorkTitle && title.Language == "nb" {
			described.WorkTitle = title.Text
		}
	}
	for _, a := range person.Affiliations {
		described.Affiliations = append(described.Affiliations, CerebrumAffiliation{
			Source: a.Source, Role: a.Role(), Stedkode: found.Units.Stedkode(a.Unit),
			Live: a.Live, Ended: a.Ended, Precedence: a.Precedence,
		})
	}
	for _, account := range person.Accounts {
		described.Accounts = append(described.Accounts, CerebrumAccount{Name: account.Name, Expired: account.Expired})
	}
	return described
}

func (e *Explanation) judgeCerebrum() {
	isBlocked := slices.ContainsFunc(e.Cases, func(open OpenCase) bool {
		return plan.IsCause(open.Cause) && adviceOn(open.Cause).Cost == hrimport.CostsAccess
	})
	enrolment := e.Cerebrum
	switch {
	case enrolment.Deceased:
		e.find("deceased", hrimport.Cerebrum, "Cerebrum has this person as deceased, so they get no affiliation there.")
	case isBlocked:
		// The case says why.
	case enrolment.Unwritten:
		e.find("write-pending", hrimport.Nobody,
			"A change is waiting to be written to Cerebrum. If it stays so, test the connection.").
			then(hrimport.Check.Action())
	case enrolment.Entity != 0 && e.Active:
		e.find("written", hrimport.Nobody, "Written to Cerebrum as person %d.", enrolment.Entity)
	case enrolment.Entity != 0:
		e.find("written", hrimport.Nobody, "Person %d in Cerebrum follows this record.", enrolment.Entity)
	case e.Active:
		e.find("not-enrolled", hrimport.Nobody,
			"Not written to Cerebrum, since the unit is not enrolled: the legacy import decides there.")
	}
}

// judgeCerebrumsSide says what Cerebrum has that our record does not explain.
func (e *Explanation) judgeCerebrumsSide() {
	if e.CerebrumError != "" {
		e.find("cerebrum-unreadable", hrimport.Nobody, "Cerebrum's side is not shown: %s", e.CerebrumError)
		return
	}
	switch {
	case e.InCerebrum == nil && e.Active:
		e.find("no-account-made", hrimport.Nobody, "No import makes accounts: local IT does.")
	case e.InCerebrum == nil:
	case e.Active:
		e.judgeName()
		e.judgeAccounts()
	default:
		e.judgeOtherAccess()
	}
}

// judgeOtherAccess takes the blame off HR when it is Cerebrum that keeps a leaver in.
func (e *Explanation) judgeOtherAccess() {
	for _, a := range e.InCerebrum.Affiliations {
		isOnItsWayOut := a.Source == ourSource && (e.Cerebrum.Unwritten || len(e.Cases) > 0)
		if !a.Live || isOnItsWayOut {
			continue
		}
		if a.Type != intermediate.Employed && a.Type != intermediate.Associated {
			e.find("other-access", hrimport.Nobody, "Has access all the same, as %s from %s.", a, a.Source)
			continue
		}
		for i, finding := range e.Findings {
			if finding.Whose == hrimport.HR {
				e.Findings[i].Whose = hrimport.Nobody
			}
		}
		e.find("other-access", hrimport.Cerebrum, "Still has access: Cerebrum has a live %s from %s. %s",
			a, a.Source, whatEnds(a.Source, e.Cerebrum.IsEnrolled))
	}
}

func whatEnds(source string, isEnrolled bool) string {
	switch {
	case source == plan.LegacySource:
		return "The legacy import ends it, or we do once the unit is retired. Until then, end it in bofh."
	case source == ourSource && isEnrolled:
		return "The next sync ends it."
	case source == ourSource:
		return "We do not maintain this person, so it is for Cerebrum's own import to end."
	}
	return "Nothing in DFØ affects that one."
}

func (e *Explanation) judgeName() {
	person := e.InCerebrum
	if person.Name == intermediate.Scrub(e.Record.Name()) || person.Name == e.Record.Name() {
		return
	}
	switch {
	case person.NameSource == "" || person.NameSource == ourSource:
		e.find("other-name", hrimport.Nobody, "Cerebrum shows the name %s.", person.Name)
	case e.Cerebrum.Entity == 0:
		e.find("other-name", hrimport.Nobody, "Cerebrum shows the name %s, from %s.", person.Name, person.NameSource)
	default:
		e.find("name-overridden", hrimport.Cerebrum, "Cerebrum shows the name %s, since %s goes before DFØ there. "+
			"To take that name away, run `person clear_name entity_id:%d %[2]s` in bofh.",
			person.Name, person.NameSource, person.ID)
	}
}

func (e *Explanation) judgeAccounts() {
	accounts := e.InCerebrum.Accounts
	isUsable := func(account CerebrumAccount) bool { return !account.Expired }
	switch {
	case len(accounts) == 0:
		e.find("no-account", hrimport.LocalIT, "The person has no account. No import makes one.")
	case !slices.ContainsFunc(accounts, isUsable):
		e.find("account-expired", hrimport.LocalIT, "The account %s has expired. No import renews one.", accounts[0].Name)
	}
}

// Override is how to do in Cerebrum what no data in DFØ can. INTARK forbids such corrections in an integration.
type Override struct {
	To   string `json:"to"`
	Bofh string `json:"bofh"`
}

func (p *CerebrumPerson) overrides() []Override {
	account := "ACCOUNT"
	for _, a := range p.Accounts {
		if !a.Expired && !strings.ContainsFunc(a.Name, isUnsafeInACommand) {
			account = a.Name
		}
	}
	return []Override{
		{To: "Lock out now", Bofh: "quarantine set account " + account + " TYPE REASON"},
		{To: "Keep in for longer", Bofh: fmt.Sprintf("person affiliation_add entity_id:%d STEDKODE TYPE STATUS", p.ID)},
	}
}

func isUnsafeInACommand(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}
