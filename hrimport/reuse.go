package hrimport

import (
	"fmt"
	"slices"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// Claimed returns who DFØ says that an employee is, with nothing filled in from a stored record.
func (r Rules) Claimed(source *dfo.Snapshot) intermediate.Identity {
	if source.IsGone() {
		return intermediate.Identity{}
	}
	return r.Profile.Map(source, r.Units, &intermediate.Record{}, r.Today).Record.Identity()
}

// isReused reports whether the employee number seems to have been given to someone else.
func (r Rules) isReused(stored, record *intermediate.Record, source *dfo.Snapshot) bool {
	// The test needs another birth date, and looking at that first spares nearly everyone a second mapping.
	return stored.BirthDate != record.BirthDate && stored.Identity().ContradictsSharedNumber(r.Claimed(source))
}

// answerAbout returns what an operator has said of whether the claimed person is the stored one.
func answerAbout(claimed intermediate.Identity, answers []Answer) (Answer, bool) {
	for _, answer := range answers {
		if answer.IsAboutRecord() && answer.HoldsFor(claimed) {
			return answer, true
		}
	}
	return Answer{}, false
}

// inDoubt returns the stored record with only what no doubt may hold up: the new one's reservation, and its end
// of access.
func (r Rules) inDoubt(stored, record *intermediate.Record) *intermediate.Record {
	doubted := *stored
	doubted.Reserved = stored.Reserved || record.Reserved
	doubted.RecheckOn = nil
	doubted.Affiliations = nil
	for _, a := range stored.Affiliations {
		a.Held = false
		if lost := firstDayMissed(a, inEffect(record), r.Today); !lost.IsZero() {
			a = a.During(a.Start, lost.Add(-1-r.Profile.Grace.End), r.Profile.Grace)
		}
		if a.Start.Within(0, a.End) {
			doubted.Affiliations = append(doubted.Affiliations, a)
		}
	}

	reused := intermediate.Problem{Code: intermediate.NumberReused, Detail: stored.ID.String()}
	doubted.Problems = appendOnce(slices.Clone(stored.Problems), reused)
	return &doubted
}

func reuseCase(stored *intermediate.Record, claimed intermediate.Identity) Case {
	return Case{
		Cause:   NumberReused,
		Subject: stored.ID.String(),
		Detail:  fmt.Sprintf("we have %s; DFØ now has %s", stored.Identity(), claimed),
	}
}
