package compare_test

import (
	"fmt"
	"testing"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/compare"
	. "dfoimport/internal/testenv"
)

func readExceptions(t *testing.T, content string) ([]compare.Exception, error) {
	t.Helper()
	return compare.ReadExceptions(WriteFile(t, t.TempDir(), "a.csv", content))
}

func (s *sides) accept(t *testing.T, rows string) {
	t.Helper()
	s.Exceptions = Must(readExceptions(t, "person,reason,why,expires\n"+rows))(t)
}

func staleOf(report *compare.Report) []string {
	var stale []string
	for _, e := range report.Summary.StaleExceptions {
		stale = append(stale, fmt.Sprint(e.Line, " ", e.Because))
	}
	return stale
}

func TestAcceptedDifferences(t *testing.T) {
	s := newSides()
	s.old.Reserved, s.new.LastName = true, "Li"
	s.add()
	s.newHas(0, 0, otherJob)
	s.Exceptions = Must(readExceptions(t, "\ufeffAccepted by the faculty;;;\r\nPerson;Reason;Why;Expires\r\n"+
		"'0903;Last-Name-Differs;Married;04.01.2027\r\n;;;\r\n;unit-differs;Reorganised;\r\n"+
		"3;reservation-lost;Asked for;2027-01-03\r\ndfo:77;;Left;\r\n"))(t)
	report := s.report(t)
	Equal(t, "reasons", reasons(report), "fault: reservation-lost, last-name-differs; expected: unit-differs")
	Equal(t, "accepted", report.Summary.Accepted, 2)
	Equal(t, "stale", staleOf(report), []string{"6 it expired on 2027-01-03", "7 it matches no difference"})

	result := Must(compare.Compare(s.Input))(t)
	Equal(t, "stale in the person's faculty", staleOf(result.Report([]string{"11"})), []string{"6 it expired on 2027-01-03"})
	Equal(t, "stale in another", staleOf(result.Report([]string{"12"})), nil)
	result.Accept(nil, today.Add(1))
	Equal(t, "accepted the day after", result.Report(nil).Summary.Accepted, 1)

	s.Units = []string{"12"}
	stale := s.report(t).Summary.StaleExceptions
	Equal(t, "a run for one faculty shows only where a row is", fmt.Sprint(len(stale), stale[0].Line, stale[0].Person, stale[0].Why), "1 7")

	report.AddTrend(time.Now(), []compare.Run{{}}, []compare.KeptFault{{LegacyID: "0903", Reason: "last-name-differs"}})
	Equal(t, "accepted is not fixed", report.Summary.Trend.Fixed, nil)
}

func TestMistakesInATableOfAcceptedDifferences(t *testing.T) {
	_, err := readExceptions(t, "person,reason,why,expires\n,,x,\n1,lost,x,\n1,,,\n1,,x,1/2/2027\n01550011111,,x,\n1.04E+07,,x,\n")
	Fails(t, err, "a.csv:2: give a person", "a.csv:3: reason", "a.csv:4: why", "a.csv:5: expires", "a.csv:6: person", "a.csv:7: person")
	Lacks(t, err.Error(), "01550011111")

	_, err = readExceptions(t, "person,reason,why,Expiry,by\n1,,x,2027-01-01,\n")
	Fails(t, err, "no column expires", "expiry, by")
	_, err = readExceptions(t, "person,reason,why,\n1,,x,\n2,,x,2027-01-01\n")
	Fails(t, err, "column 4, which has no name")
	Equal(t, "with another column beside expires", len(Must(readExceptions(t, "person,reason,why,expires,by\n1,,x,,kari\n"))(t)), 1)
	Equal(t, "with an empty column", len(Must(readExceptions(t, "person,reason,why,\n1,,x,\n"))(t)), 1)

	s := newSides()
	s.old.Number = "1"
	s.accept(t, "1,,x,")
	_, err = compare.Compare(s.Input)
	Fails(t, err, "a.csv:2", "write dfo:1 or legacy:1")
}

func TestALossIsAcceptedOnlyByThoseWhoNameIt(t *testing.T) {
	dropped := (*sides).dropNew
	published := func(s *sides) { s.old.Reserved = true }
	emeritus := func(s *sides) { s.oldHas(0, 0, guest); s.dropNew() }
	twice := func(s *sides) { ids := s.old.IDs; s.add(); s.old.IDs = ids; s.dropNew() }
	const needsPerson, needsReason = "2 that reason is accepted only person by person", "2 a loss is accepted only with its reason code"
	for _, c := range []struct {
		plant      func(*sides)
		row, stale string
	}{
		{dropped, "903,,title is fine,", needsReason},
		{dropped, ",access-lost,three have left,", needsPerson},
		{dropped, "903,access-lost,has left,", ""},
		{published, "3,,title is fine,", needsReason},
		{published, ",reservation-lost,all were asked,", needsPerson},
		{published, "dfo:3,reservation-lost,was asked,", ""},
		{emeritus, "903,,title is fine,", needsReason},
		{emeritus, ",guest-lost,guests move,", ""},
		{twice, ",repeated-id,known,", needsPerson},
	} {
		s := newSides()
		c.plant(s)
		s.accept(t, c.row)
		report := s.report(t)
		isAccepted := c.stale == ""
		Equal(t, c.row+" is ready", report.Summary.Ready, isAccepted)
		if isAccepted {
			Contains(t, report.Summary.Answer, "1 person will lose access or a reservation, and that is accepted")
		} else {
			Equal(t, c.row, staleOf(report), []string{c.stale})
		}
	}
}

// stored compares, and gives the result back as the store would.
func (s *sides) stored(t *testing.T) *compare.Result {
	t.Helper()
	encoded := Must(Must(compare.Compare(s.Input))(t).Encode())(t)
	return Must(compare.DecodeResult(encoded))(t)
}

func TestAStoredAcceptanceHoldsOnlyForTheValuesThatWereSeen(t *testing.T) {
	withID := func(nationalID string) *sides {
		s := newSides()
		s.old.IDs.Passport, s.new.IDs.Passport, s.new.IDs.NationalID = "SE-1", "SE-1", nationalID
		return s
	}
	newestFirst := []*compare.Result{newSides().stored(t), withID("01550011111").stored(t), withID("01550022222").stored(t)}
	acceptances := Must(compare.Acceptances(newestFirst, []compare.Exception{{Person: "3"}}, nil))(t)
	Equal(t, "acceptances", len(acceptances), 1)
	acceptances[0].Why, acceptances[0].By, acceptances[0].Expires = "Got a new one", "kari", today
	after := func(s *sides, acceptances []hrimport.Acceptance) *compare.Report {
		result := s.stored(t)
		result.Accept(acceptances, s.Day)
		return result.Report(nil)
	}

	same := after(withID("01550011111"), acceptances)
	Equal(t, "the same values", same.People[0].Differences[0].Accepted, "Got a new one (kari, until 2027-01-04)")
	Equal(t, "ready", same.Summary.Ready, true)

	other := after(withID("01550022222"), acceptances)
	Equal(t, "another id, which is masked alike", reasons(other), "fault: national-id-differs")
	Equal(t, "stale", staleOf(other), []string{"0 the values have changed since"})

	tomorrow := withID("01550011111")
	tomorrow.Day = today.Add(1)
	Equal(t, "the day after", staleOf(after(tomorrow, acceptances)), []string{"0 it expired on 2027-01-04"})
	Equal(t, "once mended", staleOf(after(newSides(), acceptances)), nil)
}

func TestAcceptingThatSomeoneIsNotPairedHidesNoLaterLoss(t *testing.T) {
	twice := func(isReserved bool) *compare.Result {
		s := newSides()
		s.old.Reserved, s.new.Reserved = true, isReserved
		ids := s.old.IDs
		s.add()
		s.old.IDs = ids
		s.dropNew()
		return s.stored(t)
	}
	var everyone []compare.Exception
	for _, person := range []string{"dfo:3", "legacy:903", "legacy:905"} {
		everyone = append(everyone, compare.Exception{Person: person, Reason: "repeated-id"})
	}
	acceptances := Must(compare.Acceptances([]*compare.Result{twice(true)}, everyone, nil))(t)
	for i := range acceptances {
		acceptances[i].Expires = today
	}
	for _, isReserved := range []bool{true, false} {
		result := twice(isReserved)
		result.Accept(acceptances, today)
		summary := result.Report(nil).Summary
		Equal(t, "ready", summary.Ready, isReserved)
		Equal(t, "named at the top", summary.AcceptedUnpaired > 0, isReserved)
	}
}

func TestAStoredResultGivesTheSameReportAndIsAlwaysMasked(t *testing.T) {
	for _, c := range planted {
		s := newSides()
		c.plant(s)
		direct := s.report(t)
		s.ShowIDs = true
		stored := s.stored(t).Report(nil)
		Equal(t, c.want, fmt.Sprint(stored.Summary.Answer, stored.Summary.Reasons, stored.Summary.Fields),
			fmt.Sprint(direct.Summary.Answer, direct.Summary.Reasons, direct.Summary.Fields))
		for i := range direct.People {
			Equal(t, c.want, fmt.Sprint(*stored.People[i]), fmt.Sprint(*direct.People[i]))
		}
	}
}
