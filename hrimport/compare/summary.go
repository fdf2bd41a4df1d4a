package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/internal/calendar"
)

// Summary is the answer, and the counts behind it.
type Summary struct {
	Institution string        `json:"institution"`
	Date        calendar.Date `json:"date"`
	Legacy      legacy.Kind   `json:"legacy"`
	LegacyTaken time.Time     `json:"legacy_taken,omitzero"`
	Unit        string        `json:"unit"`
	// Ready means that there is no fault, and no loss that is too recent to judge. Answer says so, or why not.
	Ready  bool   `json:"ready"`
	Answer string `json:"answer"`
	Tally
	AccessLost      int `json:"access_lost"`
	ReservationLost int `json:"reservation_lost"`
	TooRecent       int `json:"too_recent"`
	// Accepted counts differences. All other counts are of people.
	Accepted        int              `json:"accepted"`
	Reasons         []ReasonCount    `json:"reasons"`
	Fields          []Group          `json:"fields"`
	Faculties       []Group          `json:"faculties"`
	StaleExceptions []StaleException `json:"stale_exceptions"`
	Trend           *Trend           `json:"trend"`
}

// Tally counts people by verdict.
type Tally struct {
	People   int `json:"people"`
	Equal    int `json:"equal"`
	Expected int `json:"expected"`
	Review   int `json:"review"`
	Fault    int `json:"fault"`
}

func (t *Tally) add(verdict Verdict) {
	t.People++
	switch verdict {
	case Equal:
		t.Equal++
	case Expected:
		t.Expected++
	case Review:
		t.Review++
	case Fault:
		t.Fault++
	}
}

// Group is the tally of one field or faculty.
type Group struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	Tally
}

// ReasonCount is how many people have a reason with a verdict. An accepted or too recent difference has a
// milder verdict than its reason.
type ReasonCount struct {
	Reason
	People int `json:"people"`
}

func summarise(in Input, people []*Person, stale []StaleException) Summary {
	s := Summary{Date: in.Day, Legacy: in.Legacy.Kind, LegacyTaken: in.Legacy.Taken, Unit: in.Unit, StaleExceptions: stale}
	if len(in.Ours) > 0 {
		s.Institution = in.Ours[0].Institution
	}
	for _, field := range Fields {
		s.Fields = append(s.Fields, Group{Key: field, Name: strings.ReplaceAll(field, "_", " ")})
	}
	faculties, reasons := map[string]Group{}, map[int]ReasonCount{}
	unjudgedLosses := 0
	for _, p := range people {
		unjudgedLosses += oneIf(slices.ContainsFunc(p.Differences, func(d Difference) bool {
			return d.isUnjudged() && (d.Code == AccessLost.Code || d.Code == ReservationLost.Code)
		}))
		s.add(p.Verdict)
		s.AccessLost += oneIf(p.Has(AccessLost))
		s.ReservationLost += oneIf(p.Has(ReservationLost))
		s.TooRecent += oneIf(p.TooRecent)
		for i, d := range p.Differences {
			s.Accepted += oneIf(d.Accepted != "")
			if i == 0 || d.severity() != p.Differences[i-1].severity() {
				count := ReasonCount{*Reasons[d.rank], reasons[d.severity()].People + 1}
				count.Verdict = d.Verdict
				reasons[d.severity()] = count
			}
		}
		s.tallyFields(p)
		// A faculty's own report is divided by institute.
		key := string(p.Stedkode[:min(len(p.Stedkode), len(in.Unit)/2*2+2)])
		faculty := faculties[key]
		faculty.add(p.Verdict)
		faculties[key] = faculty
	}
	for _, severity := range slices.Sorted(maps.Keys(reasons)) {
		s.Reasons = append(s.Reasons, reasons[severity])
	}
	for _, key := range slices.Sorted(maps.Keys(faculties)) {
		name := "no unit"
		if key != "" {
			name = strings.TrimSpace(key + " " + in.UnitNames[(key + "0000")[:6]])
		}
		s.Faculties = append(s.Faculties, Group{key, name, faculties[key].Tally})
	}
	s.Ready, s.Answer = s.Fault == 0 && unjudgedLosses == 0, s.answer()
	if unjudgedLosses > 0 {
		s.Answer += fmt.Sprintf(" Of those, %d may lose access or a reservation: compare again with a newer snapshot.", unjudgedLosses)
	}
	s.Answer = strings.TrimSpace(s.Answer + " " + in.Legacy.Warning)
	return s
}

// tallyFields counts someone on one side only under their affiliations alone.
func (s *Summary) tallyFields(p *Person) {
	if p.legacy == nil || p.ours == nil || p.legacy.Skipped != "" {
		s.Fields[0].add(p.Verdict)
		return
	}
	for i, field := range Fields {
		verdict := Equal
		if worst := slices.IndexFunc(p.Differences, func(d Difference) bool { return d.Field == field }); worst >= 0 {
			verdict = p.Differences[worst].Verdict
		}
		s.Fields[i].add(verdict)
	}
}

func (s *Summary) answer() string {
	count := func(n int, one, many string) string {
		if n == 1 {
			return "1 person " + one
		}
		return fmt.Sprintf("%d people %s", n, many)
	}
	answer := "Nobody has a fault."
	if s.Fault > 0 {
		answer = fmt.Sprintf("%s: %d would lose access, and %d would be published against their will.",
			count(s.Fault, "has a fault", "have faults"), s.AccessLost, s.ReservationLost)
	}
	if s.Review > 0 {
		answer += " " + count(s.Review, "needs a review", "need a review")
		if s.TooRecent > 0 {
			answer += fmt.Sprintf(", and %d changed too recently to judge", s.TooRecent)
		}
		answer += "."
	}
	return answer
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
