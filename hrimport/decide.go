// Package hrimport holds the decisions of the import, as pure functions: what a message asks for, what a
// person's record becomes, and what the brake lets pass. Its sub-packages store, fetch, compare and write.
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

// Input is what we have stored about one person, and what DFØ has said since.
type Input struct {
	ID intermediate.ID
	// Stored is nil for an id that has no record.
	Stored *intermediate.Record
	// StoredSource is the answer that Stored was made from, in its stored form.
	StoredSource []byte
	// Fetched is DFØ's new answer. Without one, the stored record is advanced to today, unless Remap is set.
	Fetched *dfo.Snapshot
	// Remap maps StoredSource again.
	Remap bool
	// Answers are needed only if a decision without them has IsNumberReused.
	Answers []Answer
	// IsHeld is asked about each harm, in the order of KindRules. Without it every harm passes.
	IsHeld func(Harm) bool
}

// Decision is what is to be stored.
type Decision struct {
	// Record is nil for an id that neither we nor DFØ know. Its NextChange is the day of the wake-up.
	Record *intermediate.Record
	// Source is the answer that it was made from. It is nil if the record was only advanced.
	Source  *dfo.Snapshot
	Changes []intermediate.Change
	// Harms are those that the new data does, or would do if they were not held.
	Harms []Harm
	Cases []Case
	// Periods show the rule and the source values behind each affiliation.
	Periods []dfo.Period
	// IsNumberReused means that DFØ describes someone else than the stored record does.
	IsNumberReused bool
}

// Decide is the one place where a record is made. Events, wake-ups, import, sync, remap, convert, explain
// and every dry run call it. It fails only for a remap whose stored source cannot be read.
func (r Rules) Decide(in Input) (Decision, error) {
	source, err := in.source()
	if err != nil {
		return Decision{}, err
	}
	if in.Stored == nil && (source == nil || source.IsGone()) {
		return Decision{}, nil
	}
	stored := cmp.Or(in.Stored, &intermediate.Record{})

	decision := Decision{Source: source}
	record := stored
	if source != nil {
		record = r.decideFromSource(in, stored, &decision)
	}
	decision.Record = record.On(r.Today)
	decision.Record.Format = intermediate.Format
	decision.Record.Institution = r.Profile.Institution
	decision.Record.ID = in.ID
	decision.Record.IDs.Employee = in.ID
	decision.Changes = intermediate.Diff(stored, decision.Record)
	for _, problem := range record.Problems {
		if problem.Code.IsGap() {
			decision.Cases = append(decision.Cases, Case{Cause: Cause(problem.Code), Subject: problem.Detail})
		}
	}
	return decision, nil
}

func (in Input) source() (*dfo.Snapshot, error) {
	switch {
	case in.Remap:
		return dfo.DecodeSnapshot(in.StoredSource)
	case in.Fetched == nil, !in.Fetched.LacksKeys():
		return in.Fetched, nil
	}
	earlier, err := dfo.DecodeSnapshot(in.StoredSource)
	if err != nil { // There is none, or it is damaged.
		earlier = &dfo.Snapshot{}
	}
	return in.Fetched.Completed(earlier), nil
}

// decideFromSource returns the new record, and fills in the rest of the decision.
func (r Rules) decideFromSource(in Input, stored *intermediate.Record, decision *Decision) *intermediate.Record {
	record, periods := r.mapSource(decision.Source, stored)
	decision.Periods = periods
	if in.Stored == nil {
		return record
	}

	decision.IsNumberReused = r.isReused(stored, record, decision.Source)
	if decision.IsNumberReused {
		claimed := r.Claimed(decision.Source)
		answer, isAnswered := answerAbout(claimed, in.Answers)
		switch {
		case isAnswered && answer.Same:
			// The operator has said yes to the new identity, so only the rest is judged.
			stored = withIdentityOf(record, stored)
		case isAnswered:
			record, _ = r.mapSource(decision.Source, &intermediate.Record{})
			return record
		default:
			// Once the employment is over, nobody needs to answer.
			if record.IsCurrentOn(r.Today) || record.HasGap() {
				decision.Cases = append(decision.Cases, reuseCase(stored, claimed))
			}
			record = r.inDoubt(stored, record)
		}
	}
	decision.Harms = change{stored: stored, record: record, today: r.Today, grace: r.Profile.Grace}.judge(in.IsHeld)
	return record
}

func withIdentityOf(other, record *intermediate.Record) *intermediate.Record {
	with := *record
	with.FirstName = other.FirstName
	with.LastName = other.LastName
	with.BirthDate = other.BirthDate
	with.Gender = other.Gender
	with.IDs = other.IDs
	return &with
}

func (r Rules) mapSource(source *dfo.Snapshot, stored *intermediate.Record) (*intermediate.Record, []dfo.Period) {
	if source.IsGone() {
		return goneRecord(stored), nil
	}
	mapping := r.Profile.Map(source, r.Units, stored, r.Today)
	record := r.affiliate(mapping, stored)
	// A leaver keeps an id that HR empties, since a rehire is recognised by it.
	if !record.IsCurrentOn(r.Today) {
		record.IDs.NationalID = cmp.Or(record.IDs.NationalID, stored.IDs.NationalID)
		record.IDs.Passport = cmp.Or(record.IDs.Passport, stored.IDs.Passport)
	}
	return record, mapping.Periods
}

// goneRecord keeps only what it takes to recognise the person, and not to publish them.
func goneRecord(stored *intermediate.Record) *intermediate.Record {
	return &intermediate.Record{
		Blocked:   intermediate.Gone,
		FirstName: stored.FirstName,
		LastName:  stored.LastName,
		BirthDate: stored.BirthDate,
		Gender:    intermediate.UnknownGender,
		IDs:       stored.IDs,
		Reserved:  stored.Reserved,
	}
}
