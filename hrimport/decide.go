// Package hrimport holds the decisions of the import, as pure functions: what a message asks for, and what
// a person's record becomes. Its sub-packages store, fetch, compare and write.
package hrimport

import (
	"cmp"

	"dfoimport/dfo"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// Rules is what a decision depends on besides the person.
type Rules struct {
	Profile *dfo.Profile
	Units   orgreg.Index
	Today   calendar.Date
}

// Input is one person's stored record and fetched data.
type Input struct {
	ID intermediate.ID
	// Stored is nil for an id that has no record.
	Stored *intermediate.Record
	// Source is nil to advance the stored record to today without DFØ.
	Source *dfo.Snapshot
	// HoldLoss keeps back the part of the change that is a Loss.
	HoldLoss bool
}

// Decision is what is to be stored.
type Decision struct {
	// Record is nil for an id that neither we nor DFØ know. Its NextChange is the day of the wake-up.
	Record  *intermediate.Record
	Changes []intermediate.Change
	// Loss is what the fetched data takes away, whether or not it is held.
	Loss  Loss
	Cases []Case
	// Periods show the rule and the source values behind each affiliation.
	Periods []dfo.Period
	// LacksExtra means that the source was fetched before the profile had one of its extra fields.
	LacksExtra bool
}

// Decide is the one place where a record is made. Events, wake-ups, import, sync, remap, convert, explain
// and every dry run call it.
func (r Rules) Decide(in Input) Decision {
	stored := in.Stored
	if stored == nil {
		if in.Source == nil || in.Source.IsGone() {
			return Decision{}
		}
		stored = &intermediate.Record{}
	}

	var decision Decision
	var record *intermediate.Record
	switch {
	case in.Source == nil:
		record = stored.On(r.Today)
	case in.Source.IsGone():
		record = &intermediate.Record{
			Blocked: intermediate.Gone, FirstName: stored.FirstName, LastName: stored.LastName, BirthDate: stored.BirthDate,
			Gender: intermediate.UnknownGender, IDs: stored.IDs, Reserved: stored.Reserved,
		}
	default:
		mapping := r.Profile.Map(in.Source, r.Units, stored, r.Today)
		record = r.affiliate(mapping, stored)
		decision.Periods = mapping.Periods
		decision.LacksExtra = in.Source.LacksExtra(r.Profile)
	}
	record.Format, record.Institution = intermediate.Format, r.Profile.Institution
	record.ID, record.IDs.Employee = in.ID, in.ID

	if record.IDs != stored.IDs && !record.On(r.Today).IsCurrent() {
		// A leaver keeps an id that HR empties, since a rehire is recognised by it.
		record.IDs.NationalID = cmp.Or(record.IDs.NationalID, stored.IDs.NationalID)
		record.IDs.Passport = cmp.Or(record.IDs.Passport, stored.IDs.Passport)
	}

	decision.Loss = r.loss(stored, record)
	if in.HoldLoss {
		r.hold(decision.Loss, stored, record)
	}
	decision.Record = record.On(r.Today)
	decision.Changes = intermediate.Diff(stored, decision.Record)
	for _, problem := range record.Problems {
		if problem.Code.IsGap() {
			decision.Cases = append(decision.Cases, Case{Cause: Cause(problem.Code), Subject: problem.Detail})
		}
	}
	return decision
}
