package compare_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/compare"
	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var (
	today    = calendar.MustParse("2027-01-04")
	ourGrace = intermediate.Grace{Start: 6}
)

// sides is the input of one comparison, with shorthands for its first person.
type sides struct {
	compare.Input
	old *legacy.Person
	new *intermediate.Record
}

// affiliation reads TYPE/status@stedkode. Its period is in days from today, where 0 is open.
func affiliation(text string, start, end int, grace intermediate.Grace) intermediate.Affiliation {
	parts := strings.FieldsFunc(text+"@", func(r rune) bool { return r == '/' || r == '@' })
	a := intermediate.Affiliation{Role: intermediate.Role{Type: parts[0], Status: parts[1]}, Position: 1}
	if len(parts) > 2 {
		a.Stedkode = intermediate.Stedkode(parts[2])
	}
	var last calendar.Date
	if end != 0 {
		last = today.Add(end)
	}
	return a.During(today.Add(cmp.Or(start, -999)), last, grace)
}

func (s *sides) oldHas(start, end int, texts ...string) {
	s.old.Affiliations, s.old.Origins, s.old.Active = nil, nil, false
	for i, text := range texts {
		a := affiliation(text, start, end, legacy.Window)
		a.Main, a.Active = i == 0, a.InForce(today)
		s.old.AddAffiliation(a, legacy.Origin{})
	}
}

func (s *sides) newHas(start, end int, texts ...string) {
	s.new.Affiliations = nil
	for i, text := range texts {
		s.new.Affiliations = append(s.new.Affiliations, affiliation(text, start, end, ourGrace))
		s.new.Affiliations[i].Main = i == 0
	}
}

const job, otherJob, guest = "ANSATT/tekadm@110000", "ANSATT/tekadm@120000", "TILKNYTTET/emeritus@110000"

// add adds someone who is equal on both sides, and makes them the one that the shorthands mean.
func (s *sides) add() {
	id := intermediate.ID(len(s.Ours) + len(s.Legacy.People) + 1)
	record := intermediate.Record{
		Format: 1, ID: id, FirstName: "Oddny", LastName: "Tenkeli", Gender: "F", BirthDate: dfosim.Hire(id).BirthDate,
		IDs: intermediate.IDs{NationalID: dfosim.Hire(id).NationalID}, Titles: intermediate.Titles{Work: intermediate.Title{NB: "Seniorrådgiver"}},
	}
	s.old, s.new = &legacy.Person{Number: "0" + (id + 900).String(), Record: record}, &record
	s.oldHas(0, 0, job)
	s.newHas(0, 0, job)
	s.Legacy.People, s.Ours = append(s.Legacy.People, s.old), append(s.Ours, compare.Record{Record: s.new})
}

func newSides() *sides {
	s := &sides{Input: compare.Input{Day: today, Legacy: &legacy.Snapshot{Kind: legacy.Dump, Grace: legacy.Window, Taken: today.Midnight()}}}
	s.add() // A bystander, who shows our grace.
	s.add()
	return s
}

func (s *sides) dropOld() { s.Legacy.People = s.Legacy.People[:len(s.Legacy.People)-1] }
func (s *sides) dropNew() { s.Ours = s.Ours[:len(s.Ours)-1] }

func (s *sides) report(t T) *compare.Report { return Must(compare.Compare(s.Input))(t).Report(nil) }

func reasons(report *compare.Report) string {
	var people []string
	for _, person := range report.People {
		var codes []string
		for _, d := range person.Differences {
			code := strings.TrimSpace(d.Code + " " + d.ResolvesOn.String())
			if d.EndsAccess {
				code += " (last)"
			}
			codes = append(codes, code)
		}
		if codes != nil {
			people = append(people, fmt.Sprintf("%s: %s", person.Verdict, strings.Join(codes, ", ")))
		}
	}
	return strings.Join(people, "; ")
}

var planted = []struct {
	want  string
	plant func(*sides)
}{
	{"", func(*sides) {}},
	{"fault: access-lost", (*sides).dropNew},
	{"fault: access-lost", func(s *sides) { s.new.Blocked, s.new.Gender = intermediate.Gone, "X" }},
	{"fault: access-lost", func(s *sides) { s.newHas(0, -1, job) }},
	{"fault: access-lost", func(s *sides) { s.newHas(10, 0, job) }},
	{"fault: access-lost, affiliation-gained", func(s *sides) { s.newHas(0, 0, guest) }},
	{"fault: reservation-lost", func(s *sides) { s.old.Reserved = true }},
	{"", func(s *sides) { s.old.Reserved = true; s.oldHas(0, -9, job); s.newHas(0, -9, job) }},
	{"fault: reservation-lost, grace-window 2027-01-08", func(s *sides) { s.old.Reserved = true; s.oldHas(10, 0, job); s.newHas(10, 0, job) }},
	{"", func(s *sides) { s.old.Reserved = true; s.oldHas(30, 0, job); s.newHas(30, 0, job) }},
	{"review: reservation-gained", func(s *sides) { s.new.Reserved = true }},
	{"fault: unit-differs", func(s *sides) { s.newHas(0, 0, otherJob) }},
	{"fault: unit-unmapped", func(s *sides) { s.oldHas(0, 0, job, otherJob); s.newHas(0, 0, job, "ANSATT/tekadm") }},
	{"fault: affiliation-lost", func(s *sides) { s.oldHas(0, 0, job, otherJob) }},
	{"fault: status-differs", func(s *sides) { s.newHas(0, 0, "ANSATT/vitenskapelig@110000") }},
	{"review: code-reclassified", func(s *sides) { s.newHas(0, 0, "ANSATT/vitenskapelig@110000"); s.old.Origins[0].JobCode = 1532 }},
	{"", func(s *sides) { s.oldHas(0, 0, "ANSATT/vitenskapelig@110000", job) }},
	{"review: second-job-status", func(s *sides) { s.newHas(0, 0, "ANSATT/vitenskapelig@110000", job) }},
	{"review: second-job-status", func(s *sides) {
		s.Legacy.Kind = legacy.CerebrumSAP
		s.newHas(0, 0, "ANSATT/vitenskapelig@110000", job)
	}},
	{"fault: primary-differs", func(s *sides) { s.oldHas(0, 0, job, otherJob); s.newHas(0, 0, otherJob, job) }},
	{"review: guest-lost", func(s *sides) { s.oldHas(0, 0, job, guest) }},
	{"review: guest-lost (last)", func(s *sides) { s.oldHas(0, 0, "ANSATT/bilag@110000"); s.dropNew() }},
	{"review: guest-lost (last)", func(s *sides) { s.oldHas(0, 0, guest); s.newHas(0, -9, job) }},
	{"fault: unit-unmapped (last)", func(s *sides) { s.oldHas(0, 0, guest); s.newHas(0, 0, "TILKNYTTET/emeritus") }},
	{"expected: gender-gained", func(s *sides) { s.Legacy.Kind, s.old.Gender = legacy.CerebrumSAP, "X" }},
	{"fault: gender-differs", func(s *sides) { s.Legacy.Kind, s.old.Gender = legacy.CerebrumDFO, "X" }},
	{"fault: access-lost, guest-lost", func(s *sides) { s.oldHas(0, 0, "ANSATT/bilag@110000", job); s.dropNew() }},
	{"fault: primary-differs, guest-lost", func(s *sides) { s.oldHas(0, 0, job, otherJob, guest); s.newHas(0, 0, otherJob, job) }},
	{"review: only-in-dfo", func(s *sides) {
		s.Legacy.Kind, s.Legacy.Grace = legacy.CerebrumDFO, intermediate.Grace{}
		s.newHas(3, 0, job)
		s.dropOld()
	}},
	{"", func(s *sides) {
		s.Legacy.Kind, s.Legacy.NoLeaders, s.old.Number, s.old.IDs.Passport = legacy.CerebrumDFO, true, "3", "SE-1"
		s.Legacy.Reservations = legacy.ReservationsNotKept
		s.new.IDs, s.new.Reserved, s.new.LeaderOf = intermediate.IDs{}, true, []intermediate.Stedkode{"110000"}
	}},
	{"fault: not-written", func(s *sides) {
		s.Legacy.Kind, s.Legacy.Units, s.Enrolled = legacy.CerebrumDFO, map[intermediate.Stedkode]bool{"110000": true}, []intermediate.ID{3}
		s.newHas(0, 0, job, otherJob)
	}},
	{"review: guest-status-differs", func(s *sides) { s.oldHas(0, 0, guest); s.newHas(0, 0, "TILKNYTTET/ekst_partner@110000") }},
	{"review: affiliation-gained", func(s *sides) { s.newHas(0, 0, job, guest) }},
	{"review: only-in-dfo", (*sides).dropOld},
	{"expected: grace-window 2027-01-08", func(s *sides) { s.oldHas(10, 0, job); s.newHas(10, 0, job) }},
	{"expected: grace-window 2027-01-08", func(s *sides) { s.oldHas(10, 0, job); s.dropNew() }},
	{"expected: grace-window 2027-01-07", func(s *sides) { s.oldHas(0, -1, job); s.newHas(0, -1, job) }},
	{"expected: grace-window 2027-01-08", func(s *sides) {
		s.Legacy.Kind, s.old.Affiliations[0].Start, s.old.Affiliations[0].ActiveFrom = legacy.CerebrumSAP, 0, 0
		s.newHas(10, 0, job)
	}},
	{"expected: grace-window 2027-01-10", func(s *sides) {
		s.oldHas(20, 0, job)
		s.new.Affiliations[0] = affiliation(job, 20, 0, intermediate.Grace{Start: 30})
	}},
	{"expected: legacy-skips", func(s *sides) { s.old.Skipped, s.old.LastName = "the name is void", "*" }},
	{"expected: legacy-lacks-unit", func(s *sides) {
		s.Legacy.Units = map[intermediate.Stedkode]bool{"110000": true}
		s.newHas(0, 0, otherJob)
		s.dropOld()
	}},
	{"expected: only-in-legacy-inactive", func(s *sides) { s.oldHas(0, -9, job); s.dropNew() }},
	{"expected: only-in-dfo-inactive", func(s *sides) { s.newHas(0, -9, job); s.dropOld() }},

	{"fault: birth-date-differs, gender-differs, last-name-differs", func(s *sides) { s.new.BirthDate, s.new.Gender, s.new.LastName = 0, "X", "Li" }},
	{"", func(s *sides) {
		s.old.LastName, s.new.LastName, s.new.Titles.Work.NB = "Ås", "A\u030as", "Seniorra\u030adgiver"
	}},
	{"review: middle-name", func(s *sides) { s.old.FirstName += " Marie" }},
	{"review: first-name-differs", func(s *sides) { s.old.FirstName += "marie" }},
	{"review: phone-differs", func(s *sides) { s.old.AddContact("MOBILE", "91000001") }},
	{"", func(s *sides) { s.old.AddContact("MOBILE", "910-00-001"); s.new.Contacts.Mobile = "+4791000001" }},
	{"expected: field-not-imported, address-not-imported, employment-not-imported", func(s *sides) {
		s.old.Dropped = []legacy.Dropped{legacy.DroppedAddress, legacy.DroppedEmployment}
		s.old.AddTitle("WORKTITLE", "nn", "Seniorrådgjevar")
	}},
	{"expected: title-spelling", func(s *sides) { s.old.Titles.Work.NB = "1364 SENIORRÅDGIVER" }},
	{"expected: title-spelling", func(s *sides) { s.old.Titles.Work.NB = "Sen. rådg." }},
	{"expected: title-language", func(s *sides) { s.new.Titles.Work.EN = "Senior Adviser" }},
	{"review: title-differs", func(s *sides) { s.old.Titles.Work.NB = "Senior" }},
	{"review: title-lost", func(s *sides) { s.old.Titles.Personal.NB = "Leder" }},
	{"review: leader-lost", func(s *sides) { s.old.LeaderOf = []intermediate.Stedkode{"110000"} }},
	{"", func(s *sides) { s.new.LeaderOf = []intermediate.Stedkode{"110000"} }},
	{"review: leader-gained", func(s *sides) { s.Legacy.Kind, s.new.LeaderOf = legacy.CerebrumDFO, []intermediate.Stedkode{"110000"} }},
	{"review: record-differs", func(s *sides) {
		s.Legacy = legacy.FromRecords([]*intermediate.Record{s.Ours[0].Record, s.new}, today)
		s.new.Extra = map[string]string{"a": "b"}
	}},

	{"fault: national-id-differs", func(s *sides) {
		s.old.IDs = intermediate.IDs{NationalID: "01550011111", Passport: "SE-1"}
		s.new.IDs.Passport = "SE-1"
	}},
	{"review: national-id-gained", func(s *sides) { s.old.IDs, s.IDMap = intermediate.IDs{}, compare.IDMap{"903": 3} }},
	{"expected: dummy-national-id", func(s *sides) {
		s.old.IDs.NationalID, s.new.IDs.NationalID, s.old.Number, s.SameNumbers = "01550000200", "", "003", true
	}},
	{"fault: access-lost; review: only-in-dfo", func(s *sides) { s.old.IDs.NationalID, s.new.IDs.NationalID = "01550000200", "01550000200" }},
	{"review: passport-country-differs", func(s *sides) {
		s.old.IDs, s.new.IDs = intermediate.IDs{Passport: "SWE-1"}, intermediate.IDs{Passport: "SW-1"}
	}},
	{"review: passport-differs", func(s *sides) { s.old.IDs.Passport = "SE-1" }},
	{"fault: repeated-id; fault: repeated-id; fault: repeated-id", func(s *sides) { ids := s.new.IDs; s.add(); s.new.IDs = ids; s.dropOld() }},
	{"fault: repeated-id; fault: repeated-id; fault: repeated-id", func(s *sides) { ids := s.old.IDs; s.add(); s.old.IDs = ids; s.dropNew() }},
	{"expected: only-in-dfo-inactive", func(s *sides) {
		ids := s.new.IDs
		s.add()
		s.new.IDs, s.new.Blocked = ids, intermediate.Gone
		s.dropOld()
	}},
	{"fault: conflicting-ids; fault: conflicting-ids; fault: conflicting-ids", func(s *sides) {
		s.old.IDs.Passport = "SE-1"
		s.add()
		s.new.IDs.Passport = "SE-1"
		s.dropOld()
	}},

	{"review: last-name-differs, too-recent", func(s *sides) { s.new.LastName, s.Ours[1].SourceChanged = "Li", today.Midnight().Add(time.Hour) }},
	{"fault: last-name-differs", func(s *sides) { s.new.LastName, s.Ours[1].Created = "Li", today.Midnight().Add(time.Hour) }},
	{"review: only-in-dfo, too-recent", func(s *sides) { s.dropOld(); s.Ours[1].Created = today.Midnight().Add(time.Hour) }},
}

func TestEveryReasonIsPlantedAndDocumented(t *testing.T) {
	var found []string
	for i, c := range planted {
		s := newSides()
		c.plant(s)
		report := s.report(t)
		Equal(t, fmt.Sprint("case ", i), reasons(report), c.want)
		Equal(t, "ready", report.Summary.Ready, !strings.HasPrefix(c.want, "fault") && !strings.Contains(c.want, "(last)"))
		for _, count := range report.Summary.Reasons {
			found = append(found, count.Code)
		}
		Lacks(t, fmt.Sprint(*report.People[0]), dfosim.Hire(3).NationalID, "SE-1")
	}
	manual := string(Must(os.ReadFile("../../docs/parallel-run.md"))(t))
	for _, reason := range compare.Reasons {
		Equal(t, reason.Code+" is planted", slices.Contains(found, reason.Code), true)
		Contains(t, manual, fmt.Sprintf("| %s | `%s` |", reason.Verdict, reason.Code))
	}
}

func TestNameAndBirthDateOnlySuggest(t *testing.T) {
	s := newSides()
	s.old.IDs, s.old.LastName = intermediate.IDs{}, "Tenkelid"
	report := s.report(t)
	Equal(t, "reasons", reasons(report), "fault: access-lost; review: only-in-dfo")
	Contains(t, report.People[0].Suggestion, "May be DFØ number 3")
}

func TestAPairThatTheWriterWouldDoubtSaysSo(t *testing.T) {
	s := newSides()
	s.old.LastName = "Gammel"
	Equal(t, "a new surname", s.report(t).People[0].Suggestion, "")
	s.old.FirstName = "Annen"
	Contains(t, s.report(t).People[0].Suggestion, "may be two people")
}

func TestAnythingEqualsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSides()
		var records []*intermediate.Record
		for range rapid.IntRange(1, 8).Draw(t, "people") {
			s.add()
			roles := rapid.SliceOfN(rapid.SampledFrom([]string{job, otherJob, guest, "ANSATT/vitenskapelig@110000", "ANSATT/tekadm"}), 0, 4)
			s.newHas(rapid.IntRange(-20, 20).Draw(t, "start"), rapid.IntRange(-20, 20).Draw(t, "end"), roles.Draw(t, "affiliations")...)
			s.new.IDs.NationalID = rapid.SampledFrom([]string{"", "01550011111", "01550000200"}).Draw(t, "national id")
			s.new.Blocked = rapid.SampledFrom([]intermediate.Block{"", "", intermediate.Gone}).Draw(t, "blocked")
			s.new.Reserved, s.new.LastName = rapid.Bool().Draw(t, "reserved"), rapid.String().Draw(t, "name")
			s.new.LeaderOf = rapid.SliceOfN(rapid.Just[intermediate.Stedkode]("110000"), 0, 1).Draw(t, "leader of")
		}
		for _, record := range s.Ours {
			records = append(records, record.Record)
		}
		s.Legacy = legacy.FromRecords(records, today)
		Equal(t, "reasons", reasons(s.report(t)), "")
	})
}

func TestAUnitHasEveryoneWhoIsThereOnEitherSide(t *testing.T) {
	s := newSides()
	s.newHas(0, 0, otherJob)
	for unit, want := range map[string]int{"11": 2, "12": 1} {
		s.Units = []string{unit}
		summary := s.report(t).Summary
		Equal(t, unit, []int{summary.People, summary.Fault}, []int{want, 1})
	}
	s.Units = nil
	var inChart []int
	for _, faculty := range s.report(t).Summary.Faculties {
		inChart = append(inChart, faculty.People, faculty.Fault)
	}
	Equal(t, "the university's chart agrees", inChart, []int{2, 1, 1, 1})
	Equal(t, "ready with nobody", Must(compare.Compare(s.Input))(t).Report([]string{"13"}).Summary.Ready, false)
	s.Units = []string{"13"}
	_, err := compare.Compare(s.Input)
	Fails(t, err, "nobody on either side")
}

func TestAWrongFileIsNotReportedAsMissingStaff(t *testing.T) {
	s := newSides()
	for range 200 {
		s.add()
	}
	cut := s.Input
	cut.Ours, cut.OursFromFile = s.Ours[:100], true
	_, err := compare.Compare(cut)
	Fails(t, err, "cut short")

	for _, person := range s.Legacy.People {
		person.Skipped = "the gender is empty or unknown"
	}
	_, err = compare.Compare(s.Input)
	Fails(t, err, "0 active people whom its import would not skip")

	for _, person := range s.Legacy.People {
		person.Skipped = ""
		person.IDs = intermediate.IDs{}
	}
	_, err = compare.Compare(s.Input)
	Fails(t, err, "only 0 of 202")
}

func TestALossThatIsTooRecentToJudgeIsNeitherReadyNorFixed(t *testing.T) {
	s := newSides()
	s.old.Reserved = true
	before := s.report(t)
	s.Ours[1].SourceChanged = today.Midnight().Add(time.Hour)
	report := s.report(t)
	report.AddTrend(time.Now(), []compare.Run{{}}, before.Faults())
	Equal(t, "ready", report.Summary.Ready, false)
	Contains(t, report.Summary.Answer, "1 person may lose access or a reservation")
	Equal(t, "in the way", report.Blockers()[0].Reason, "reservation-lost")
	Equal(t, "fixed", report.Summary.Trend.Fixed, nil)
}
