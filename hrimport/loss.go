package hrimport

import (
	"slices"
	"strings"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// lossHorizon is how many days ahead, besides the end grace, a change counts as a loss.
const lossHorizon = 7

// Loss is what a change takes from a person. An end date that was already stored is no loss.
type Loss struct {
	// Access is the first day without any active affiliation, Employment the first without an ANSATT one.
	Access, Employment calendar.Date
	Reservation        bool
}

// Any reports whether something is lost.
func (l Loss) Any() bool { return l != Loss{} }

func (l Loss) String() string {
	var parts []string
	if !l.Access.IsZero() {
		parts = append(parts, "all affiliations from "+l.Access.String())
	}
	if !l.Employment.IsZero() && l.Employment != l.Access {
		parts = append(parts, "ANSATT from "+l.Employment.String())
	}
	if l.Reservation {
		parts = append(parts, "the reservation against publication")
	}
	return strings.Join(parts, ", and ")
}

func (r Rules) loss(stored, record *intermediate.Record) Loss {
	loss := Loss{Reservation: stored.Reserved && !record.Reserved && hasAffiliation(stored, r.Today, "")}
	for day := r.horizon(); day >= r.Today; day-- {
		if hasAffiliation(stored, day, "") && !hasAffiliation(record, day, "") {
			loss.Access = day
		}
		if hasAffiliation(stored, day, intermediate.Employed) && !hasAffiliation(record, day, intermediate.Employed) {
			loss.Employment = day
		}
	}
	return loss
}

// hold puts back into the record what the loss took, and nothing else.
func (r Rules) hold(loss Loss, stored, record *intermediate.Record) {
	record.Reserved = record.Reserved || loss.Reservation
	if loss.Access.IsZero() && loss.Employment.IsZero() {
		return
	}
	var held []intermediate.Affiliation
	for _, a := range stored.Affiliations {
		for day := r.Today; day <= r.horizon(); day++ {
			missed := !hasAffiliation(record, day, "") || (a.Type == intermediate.Employed && !hasAffiliation(record, day, a.Type))
			if a.InForce(day) && missed {
				a.Held = true
				held = append(held, a)
				break
			}
		}
	}
	// IKKE ANSATT has no fields to apply, and someone who stays active must not be wiped by an answer that is in doubt.
	if record.Blocked == intermediate.Gone {
		record.Gender, record.Contacts, record.Titles, record.Extra = stored.Gender, stored.Contacts, stored.Titles, stored.Extra
		record.MainPosition, record.LeaderOf = stored.MainPosition, stored.LeaderOf
	}
	// Lifting a block must not bring to life what it covered.
	if record.Blocked != "" {
		record.Blocked, record.Affiliations = "", nil
	}
	record.Affiliations = slices.DeleteFunc(record.Affiliations, func(a intermediate.Affiliation) bool {
		return slices.ContainsFunc(held, func(h intermediate.Affiliation) bool {
			return h.Position == a.Position && h.Type == a.Type && h.Stedkode == a.Stedkode && a.End.Within(1, h.End) && h.Overlaps(a)
		})
	})
	hasMain := slices.ContainsFunc(record.Affiliations, func(a intermediate.Affiliation) bool { return a.Main })
	for _, a := range held {
		a.Main = a.Main && !hasMain
		record.Affiliations = append(record.Affiliations, a)
	}
}

func (r Rules) horizon() calendar.Date { return r.Today.Add(lossHorizon + r.Profile.Grace.End) }

// hasAffiliation reports whether the person has an active affiliation on a day: of one type, or with "" of any.
func hasAffiliation(record *intermediate.Record, day calendar.Date, kind string) bool {
	return record.Blocked == "" && slices.ContainsFunc(record.Affiliations, func(a intermediate.Affiliation) bool {
		return (kind == "" || a.Type == kind) && a.InForce(day)
	})
}
