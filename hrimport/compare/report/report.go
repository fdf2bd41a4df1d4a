// Package report presents a comparison: for a terminal, a spreadsheet or a browser.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/internal/calendar"
)

// listed is how many people a summary names under one heading.
const listed = 20

var legacyNames = map[legacy.Kind]string{
	legacy.Dump:        "the SAP dump",
	legacy.CerebrumSAP: "source SAP in Cerebrum",
	legacy.CerebrumDFO: "source DFO_SAP in Cerebrum",
	legacy.Records:     "a file of records",
}

// Headline is the answer in a few words.
func Headline(s compare.Summary) string {
	if s.Ready {
		return "Ready to switch"
	}
	return "Not ready to switch"
}

// Scope says what was compared.
func Scope(s compare.Summary) string {
	text := s.Institution
	if s.Unit != "" {
		text += ", units " + strings.ReplaceAll(s.Unit, ",", "…, ") + "…"
	}
	text += fmt.Sprintf(", on %s, against %s", s.Date, legacyNames[s.Legacy])
	if !s.LegacyTaken.IsZero() {
		text += " as of " + calendar.Clock(s.LegacyTaken)
	}
	return text
}

// section is the people who have one concern. Its rows are the first of them.
type section struct {
	Concern compare.Concern
	Title   string
	Total   int
	Rows    []row
}

type row struct {
	*compare.Person
	// Concerning are those of the person's differences that have the section's concern.
	Concerning []compare.Difference
}

// Hidden is how many of the section's people are not among its rows.
func (s section) Hidden() int { return s.Total - len(s.Rows) }

// sections leaves out those that have nobody.
func sections(r *compare.Report) []section {
	var found []section
	for _, s := range []section{
		{Concern: compare.LosesAccess, Title: "Would lose access"},
		{Concern: compare.LosesReservation, Title: "Would be published against their will"},
		{Concern: compare.LosesLastAffiliation, Title: "Guests who would lose their last affiliation"},
		{Concern: compare.UnjudgedLoss, Title: "Losses that are too recent to judge"},
		{Concern: compare.AcceptedLoss, Title: "Losses that are accepted"},
		{Concern: compare.AcceptedUnpaired, Title: "Accepted without being compared"},
		{Concern: compare.OtherFault, Title: "Other faults"},
	} {
		for _, person := range r.People {
			concerning := person.With(s.Concern)
			if len(concerning) == 0 {
				continue
			}
			s.Total++
			if len(s.Rows) < listed {
				s.Rows = append(s.Rows, row{Person: person, Concerning: concerning})
			}
		}
		if s.Total > 0 {
			found = append(found, s)
		}
	}
	return found
}

func describeStale(e compare.StaleException) string {
	where := "The acceptance"
	if e.Line != 0 {
		where = fmt.Sprintf("Line %d of %s", e.Line, filepath.Base(e.File))
	}
	if e.Why == "" {
		return fmt.Sprintf("%s is stale: %s.", where, e.Because)
	}
	return fmt.Sprintf("%s (%s, %s: %s) is stale: %s.",
		where, cmp.Or(e.Person, "anyone"), cmp.Or(e.Reason, "any reason"), e.Why, e.Because)
}
