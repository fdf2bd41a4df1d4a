package plan

import (
	"strings"

	"dfoimport/hrimport"
	"dfoimport/internal/words"
)

// The deeds that are not an Outcome.
const (
	affiliationStarted hrimport.Deed = "affiliation-started"
	affiliationEnded   hrimport.Deed = "affiliation-ended"
	legacyEnded        hrimport.Deed = "sap-affiliation-ended"
	legacyRevived      hrimport.Deed = "sap-affiliation-revived"
	renamed            hrimport.Deed = "renamed"
	titleDeleted       hrimport.Deed = "title-deleted"
	employmentWritten  hrimport.Deed = "employment-written"
	taskQueued         hrimport.Deed = "task-queued"
)

var deedNames = []struct {
	deed      hrimport.Deed
	one, many string
}{
	{hrimport.Deed(Created), "person created", "people created"},
	{hrimport.Deed(Matched), "person matched", "people matched"},
	{hrimport.Deed(Updated), "person updated", "people updated"},
	{hrimport.Deed(Undone), "person given back", "people given back"},
	{affiliationStarted, "DFO_SAP affiliation started", "DFO_SAP affiliations started"},
	{affiliationEnded, "DFO_SAP affiliation ended", "DFO_SAP affiliations ended"},
	{legacyEnded, "SAP affiliation ended", "SAP affiliations ended"},
	{legacyRevived, "SAP affiliation revived", "SAP affiliations revived"},
	{renamed, "name on display changed", "names on display changed"},
	{titleDeleted, "title deleted", "titles deleted"},
	{employmentWritten, "employment written", "employments written"},
	{taskQueued, "task queued for Cerebrum's own import", "tasks queued for Cerebrum's own import"},
}

// DescribeTally puts it into words.
func DescribeTally(tally hrimport.Tally) string {
	var parts []string
	for _, name := range deedNames {
		if count := tally[name.deed]; count > 0 {
			parts = append(parts, words.Count(count, name.one, name.many))
		}
	}
	if len(parts) == 0 {
		return "no change"
	}
	return strings.Join(parts, ", ")
}

// Tally counts what the decision does. It is nil if that is nothing.
func (d Decision) Tally() hrimport.Tally {
	if d.Outcome == Unchanged {
		return nil
	}
	tally := hrimport.Tally{}
	if d.Outcome != Conflict {
		tally[hrimport.Deed(d.Outcome)]++
	}
	if d.HandBack {
		tally[taskQueued]++
	}
	if d.Plan == nil {
		return tally
	}
	for _, change := range d.Plan.Changes {
		if deed := change.deed(); deed != "" {
			tally[deed]++
		}
	}
	return tally
}

func (c Change) deed() hrimport.Deed {
	isLegacy := c.Affiliation.Source == LegacySource
	switch {
	case c.Type == AffiliationAdd && isLegacy:
		return legacyRevived
	case c.Type == AffiliationAdd:
		return affiliationStarted
	case c.Type == AffiliationRemove && isLegacy:
		return legacyEnded
	case c.Type == AffiliationRemove:
		return affiliationEnded
	case c.Type == NameModify && c.Sourced == Sourced{CachedSource, FullName}:
		return renamed
	case c.Type == TitleRemove:
		return titleDeleted
	case c.Type == EmploymentSet:
		return employmentWritten
	}
	return ""
}
