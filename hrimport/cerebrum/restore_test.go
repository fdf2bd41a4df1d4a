package cerebrum_test

import (
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/dfo/dfotest"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/ops"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

const ended = professor + " 200 ended"

// restoredAfter backs up our database, writes a change to Cerebrum, and puts the backup back.
func (f *fixture) restoredAfter(edit func(*employee)) {
	f.t.Helper()
	restore := Backup(f.t, f.Database)
	f.after(edit)
	restore()
}

func TestAHoldAfterARestoreGivesALeaverNothingBack(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.restoredAfter(leaving)
	f.Importer.BrakeLimit = 0
	Equal(t, "affiliations", f.after(asIs, "aff"), []string{ended})
	Equal(t, "held", f.Status().Held, 1)
}

func TestARecordFromBeforeAnEndingIsFetchedAfresh(t *testing.T) {
	f := newCutover(t)
	f.take(apply("11"))
	f.restoredAfter(leaving)

	f.DFO.SetFault(dfotest.Answer(500, ""))
	f.refuses(apply("11"), "must be fetched afresh")
	Equal(t, "while DFØ is down", f.Facts(f.Holder(1), "aff"), []string{ended})

	f.DFO.SetFault(nil)
	Must(f.try(apply("11")))(t)
	Equal(t, "afterwards", f.Facts(f.Holder(1), "aff"), []string{ended})
	Equal(t, "the record", f.Record(1).Active, false)
}

func TestARecordFromBeforeAChangeTakesNothingAway(t *testing.T) {
	for name, c := range map[string]struct{ backedUp, since func(*employee) }{
		"a late extension": {lapsed, func(e *employee) { e.End = e.End.Add(100) }},
		"a reservation":    {asIs, func(e *employee) { e.Reserved = true }},
		"a new name":       {asIs, func(e *employee) { e.LastName = "Ny" }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newCutover(t)
			f.take(apply("11"))
			f.after(c.backedUp)
			f.restoredAfter(c.since)
			before := f.Facts(f.Holder(1))
			Must(f.try(apply("11")))(t)
			Equal(t, "facts", f.Facts(f.Holder(1)), before)
		})
	}
}

func lapsed(e *employee) { e.End = calendar.Of(time.Now()).Add(-2) }

func TestAHoldOfGainAfterARestoreLocksNobodyOut(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.after(lapsed)
	f.restoredAfter(func(e *employee) { e.End = 0 })
	f.Importer.BrakeLimit = 0
	Equal(t, "affiliations", f.after(asIs, "aff"), []string{professor + " 200"})
}

func TestAHoldAfterARestoreRevivesNoOldUnit(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.restoredAfter(func(e *employee) { e.Main[0].Unit, e.End = faculty12, calendar.Of(time.Now()).Add(100) })
	f.Importer.BrakeLimit = 0
	Equal(t, "the old unit", f.after(asIs, professor), []string{ended})
}

func TestSomeoneWhoComesBackWithAHeldNameHasOne(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.after(lapsed)
	f.Importer.BrakeLimit = 0
	back := func(e *employee) { e.End, e.LastName = e.End.Add(100), "Anonym" }
	Equal(t, "name", f.after(back, "name DFO_SAP LAST"), []string{"name DFO_SAP LAST Prøvestad"})
}

func TestAHeldValueLeavesCerebrumWhatItHas(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.restoredAfter(func(e *employee) { e.LastName, e.Phone, e.Leader = "Ny", "22000002", true })
	f.Importer.BrakeLimit = 0
	Equal(t, "facts", f.after(asIs, "group", "name DFO_SAP LAST", "phone"),
		[]string{"group adm-leder-110000", "name DFO_SAP LAST Ny", "phone DFO_SAP PHONE 1 +4722000002"})
	Equal(t, "held", f.Status().Held, 1)
}

func TestAHeldReservationIsWritten(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Reserved = true })
	f.restoredAfter(func(e *employee) { e.Reserved = false })
	f.Importer.BrakeLimit = 0
	Equal(t, "groups", f.after(asIs, "group"), []string{reservations})
}

func TestAFacultyThatWasEnrolledAfterTheBackupIsNamed(t *testing.T) {
	f := newUntouched(t)
	f.config.Write = cerebrum.Permit{"11", "12"}
	f.DFO.Put(dfosim.Hire(2))
	f.DFO.Change(2, at(faculty12))
	f.take(apply("11"))
	restore := Backup(t, f.Database)
	f.take(apply("12"))
	restore()

	Check(t, f.writer().Survey(t.Context()))
	Equal(t, "cases", f.cases(), []string{"cerebrum-unmaintained:12"})
	found := Must(f.service().Cases(t.Context(), operator, ops.CaseFilter{}))(t)[0]
	Equal(t, "who", found.Affected[0].ID, 2)

	f.take(apply("12"))
	Equal(t, "after the way back", f.cases(), nil)
}
