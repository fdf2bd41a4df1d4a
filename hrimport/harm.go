package hrimport

import (
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Kind is a kind of harm. Each has its own count against the brake's limit.
type Kind string

// The kinds.
const (
	Access      Kind = "access"
	Reservation Kind = "reservation"
	Identity    Kind = "identity"
	Leadership  Kind = "leadership"
	Details     Kind = "details"
	Gain        Kind = "gain"
)

// KindRule says what a kind counts, and how it is held.
type KindRule struct {
	Kind    Kind
	Meaning string
	// find returns nil if the change does no such harm.
	find func(change) *Harm
	// hold puts back into the new record what the harm has changed, and what follows from that.
	hold func(change, Harm)
}

// KindRules are judged in this order. Access comes first, since only someone who stays can be harmed in other
// ways. So a leaver counts only as access, while someone whose access is held is guarded like anyone else.
var KindRules = []KindRule{
	{Access, "Access or ANSATT ends earlier than stored.", change.findLostAccess, change.holdAccess},
	{Gain, "An end date disappears, or someone becomes ANSATT in the same position.", change.findGain, change.holdGain},
	{Reservation, "A reservation against publication is lost.", change.findLostReservation, change.holdReservation},
	{Identity, "A name, birth date, gender or id is replaced or emptied.", change.findNewIdentity, change.holdFields},
	{Leadership, "The leader flag is gained or lost.", change.findLeadership, change.holdFields},
	{Details, "A phone is replaced or emptied, or a title is emptied.", change.findLostDetails, change.holdFields},
}

// Kinds returns them in order.
func Kinds() []Kind {
	kinds := make([]Kind, len(KindRules))
	for i, rule := range KindRules {
		kinds[i] = rule.Kind
	}
	return kinds
}

// Harm is one kind of harm to one person. Its values are masked.
type Harm struct {
	Kind Kind `json:"kind"`
	// What names what is lost or changed.
	What string `json:"loss"`
	Old  string `json:"old"`
	New  string `json:"new"`
	// Fields are the record's fields that it changes, if it is about plain values.
	Fields []string `json:"-"`
	// From is the first day without ANSATT or without any affiliation, and AllFrom the first without any.
	From    calendar.Date `json:"-"`
	AllFrom calendar.Date `json:"-"`
	IsHeld  bool          `json:"held"`
}

func (h Harm) String() string {
	switch h.Kind {
	case Access, Reservation:
		return "loses " + h.What
	default:
		return h.What + ": " + h.Old + " → " + h.New
	}
}

// IsNoWorseThan reports whether someone who has said yes to the shown harm has said yes to this one too.
func (h Harm) IsNoWorseThan(shown Harm) bool {
	switch h.Kind {
	case Access:
		return h.From >= shown.From && !calendar.EndsBefore(h.AllFrom, shown.AllFrom)
	case Reservation:
		return true
	default:
		return h.What == shown.What && h.New == shown.New
	}
}

// change is a stored record and the one that is to replace it. A hold edits the new one.
type change struct {
	stored, record *intermediate.Record
	today          calendar.Date
	grace          intermediate.Grace
}

// judge returns the harms in a change, and holds those that isHeld says to.
func (c change) judge(isHeld func(Harm) bool) []Harm {
	var harms []Harm
	for _, rule := range KindRules {
		harm := rule.find(c)
		if harm == nil {
			continue
		}
		harm.Kind = rule.Kind
		harm.IsHeld = isHeld != nil && isHeld(*harm)
		if harm.IsHeld {
			rule.hold(c, *harm)
		}
		harms = append(harms, *harm)
	}
	return harms
}

// describe gives each affiliation with its last day, and with its first if that is to come.
func (c change) describe(affiliations []intermediate.Affiliation) string {
	if len(affiliations) == 0 {
		return "no affiliation"
	}
	texts := make([]string, len(affiliations))
	for i, a := range affiliations {
		texts[i] = a.String()
		if a.Start > c.today {
			texts[i] += " from " + a.Start.String()
		}
		if a.End.IsZero() {
			texts[i] += " with no end"
		} else {
			texts[i] += " through " + a.End.String()
		}
	}
	return strings.Join(texts, ", ")
}
