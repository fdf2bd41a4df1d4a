package compare_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	. "dfoimport/internal/testenv"
)

func TestOldLegacyDataIsNotReady(t *testing.T) {
	s := newSides()
	s.Legacy.Taken = today.Add(-3).Midnight()
	Equal(t, "after a weekend", s.report(t).Summary.Ready, true)
	s.Legacy.Taken = today.Add(-4).Midnight()
	Equal(t, "a day more", s.report(t).Summary.Ready, false)
	Contains(t, s.report(t).Summary.Answer, "The legacy data is from 2026-12-31")
	s.Legacy.Taken = time.Time{}
	Contains(t, s.report(t).Summary.Answer, "unknown when the dump was taken")
	s.Legacy.Kind = legacy.Records
	Equal(t, "a file of records", s.report(t).Summary.Obstacles, nil)
}

func TestAnUnknownNumberIsNeverZero(t *testing.T) {
	s := newSides()
	s.new.LastName = "Li"
	s.Legacy.Reservations = legacy.ReservationsUnknown
	summary := s.report(t).Summary
	Equal(t, "answer", summary.Answer,
		"1 person has a fault: 0 would lose access, and an unknown number would be published against their will.")
	Equal(t, "count", summary.ReservationLost, nil)
	Equal(t, "people whose reservation was compared", summary.Fields[1], compare.Group{Key: "reserved", Name: "reserved"})
}

func TestWhatWouldNoLongerBeMaintainedIsSaid(t *testing.T) {
	s := newSides()
	s.old.Dropped = []legacy.Dropped{legacy.DroppedAddress, legacy.DroppedEmployment}
	Equal(t, "notes", s.report(t).Summary.Notes, []string{
		"After the switch, nothing maintains the addresses of 1 person.",
		"After the switch, nothing maintains the employments of 1 person.",
	})
}

func TestTheReportSaysWhenTheGracesMayExplainALoss(t *testing.T) {
	inDatabase := func(s *sides, grace, addedDaysAgo int) {
		s.Legacy.Kind, s.Legacy.Grace = legacy.CerebrumSAP, intermediate.Grace{Start: grace}
		for i := range s.old.Affiliations {
			s.old.Affiliations[i] = s.old.Affiliations[i].During(0, 0, s.Legacy.Grace)
			s.old.Origins[i].Added = today.Add(-addedDaysAgo)
		}
	}
	for name, c := range map[string]struct {
		plant func(*sides)
		want  string
	}{
		"a start beyond the grace that was given": {func(s *sides) { s.newHas(60, 0, job); inDatabase(s, 14, 120) }, "than the 14/0 days"},
		"a move that we do not see yet":           {func(s *sides) { s.oldHas(0, 0, job, otherJob); inDatabase(s, 180, 30) }, "added it on 2026-12-05"},
		"a hire whom DFØ does not list yet":       {func(s *sides) { s.dropNew(); inDatabase(s, 180, 173) }, "180 days before a start"},
		"a hire whom we should have seen by now":  {func(s *sides) { s.dropNew(); inDatabase(s, 180, 174) }, ""},
		"a start beyond any grace":                {func(s *sides) { s.newHas(181, 0, job); inDatabase(s, 14, 120) }, ""},
		"a dump, which has the dates":             {func(s *sides) { s.newHas(60, 0, job) }, ""},
	} {
		s := newSides()
		c.plant(s)
		report := s.report(t)
		Equal(t, name+" is still a fault", report.Summary.Fault, 1)
		Equal(t, name, strings.Contains(fmt.Sprint(report.Summary.Notes), "grace may explain"), c.want != "")
		Contains(t, report.People[0].Differences[0].Sentence, c.want)
	}
}

func TestAStedkodeAndAYearAreNotTakenForAnID(t *testing.T) {
	s := newSides()
	s.newHas(0, -9, "ANSATT/tekadm@050100")
	Contains(t, s.report(t).People[0].Differences[0].DFO, "@050100", "2024-04-10..2026-12-26")
}

func TestPrivateNumbersAreMasked(t *testing.T) {
	s := newSides()
	s.old.AddContact("PRIVATEMOBILE", "91000001")
	s.old.AddContact("PRIVATEMOBILE", "91000002")
	s.old.AddContact("PRIVMOBVISIBLE", "91000003")
	s.old.AddContact("PRIVPHONE", "91000004")
	s.new.Contacts.PrivateMobile = "+4791000005"
	Equal(t, "differences", len(s.report(t).People[0].Differences), 4)
	Lacks(t, fmt.Sprint(*s.report(t).People[0]), "9100000")
	s.ShowIDs = true
	Contains(t, fmt.Sprint(*s.report(t).People[0]), "91000001", "91000003", "91000005")
}
