package plan

import (
	"fmt"
	"slices"

	"dfoimport/intermediate"
)

// Outlook is what a plan costs a person that no comparison shows.
type Outlook struct {
	// Primary is how the primary affiliation changes, when precedences are the cause.
	Primary *intermediate.Change `json:"primary_affiliation,omitzero"`
	// IsLegacyFirst means that the new primary one is a SAP affiliation that we do not replace.
	IsLegacyFirst bool `json:"-"`
	// LostTitles are those that are deleted.
	LostTitles []string `json:"lost_titles,omitempty"`
}

// IsEmpty reports whether the person loses nothing.
func (o Outlook) IsEmpty() bool { return o.Primary == nil && len(o.LostTitles) == 0 }

// Outlook is empty for someone whom the plan leaves without our affiliations. They leave, and lose it all anyway.
func (p *Plan) Outlook() Outlook {
	var outlook Outlook
	if !slices.ContainsFunc(p.Affiliations, func(a Affiliation) bool { return a.Live && a.Source == OurSource }) {
		return outlook
	}
	for _, change := range p.Changes {
		if change.Type == TitleRemove {
			outlook.LostTitles = append(outlook.LostTitles, fmt.Sprintf("%s %s: %s", change.Kind, change.Language, change.Old))
		}
	}
	if len(p.Person.Live(LegacySource)) == 0 {
		return outlook
	}

	isLive := func(a Affiliation) bool { return a.Live }
	before, _ := foremost(p.Person.Affiliations, isLive)
	after, _ := foremost(p.Affiliations, isLive)
	// If ours follows the legacy import's, any difference is in the data, and the comparison has shown it.
	isSuccession := after.Source == OurSource && (before.Source == LegacySource || before.Source == OurSource)
	if after.Place != before.Place && !isSuccession {
		outlook.IsLegacyFirst = after.Source == LegacySource
		outlook.Primary = &intermediate.Change{
			Field: "primary affiliation",
			Old:   before.Source + " " + p.site.Describe(before),
			New:   after.Source + " " + p.site.Describe(after),
		}
	}
	return outlook
}
