package compare

import (
	"cmp"
	"slices"
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Run is what is kept of a comparison, for the trend.
type Run struct {
	At   time.Time     `json:"at"`
	Date calendar.Date `json:"date"`
	Tally
}

// KeptFault is what is kept of a fault. It holds no personal data but the numbers.
type KeptFault struct {
	ID       intermediate.ID         `json:"id"`
	LegacyID string                  `json:"legacy_id"`
	Reason   string                  `json:"reason"`
	Units    []intermediate.Stedkode `json:"units"`
}

// Trend sets a run against the earlier ones with the same legacy side and unit.
type Trend struct {
	// Runs end with this one.
	Runs  []Run       `json:"runs"`
	New   []KeptFault `json:"new"`
	Fixed []KeptFault `json:"fixed"`
}

// Faults returns each person's faults, once for each reason.
func (r *Report) Faults() []KeptFault {
	return r.keep(func(d Difference) bool { return d.Verdict == Fault })
}

func (r *Report) keep(wanted func(Difference) bool) (faults []KeptFault) {
	for _, p := range r.People {
		for i, d := range p.Differences {
			if wanted(d) && (i == 0 || d.Code != p.Differences[i-1].Code) {
				units, _ := p.stedkoder()
				faults = append(faults, KeptFault{p.ID, p.LegacyNumber(), d.Code, slices.Compact(append(units, p.Stedkode))})
			}
		}
	}
	return faults
}

// AddTrend takes the earlier runs, oldest first, and the faults of the last of them.
func (r *Report) AddTrend(now time.Time, earlier []Run, lastFaults []KeptFault) {
	r.Summary.Trend = &Trend{Runs: append(earlier, Run{now, r.Summary.Date, r.Summary.Tally})}
	if len(earlier) > 0 {
		faults := r.Faults()
		r.Summary.Trend.New, r.Summary.Trend.Fixed = except(faults, lastFaults), except(lastFaults, append(faults, r.keep(Difference.isUnjudged)...))
	}
}

func except(faults, others []KeptFault) []KeptFault {
	// The legacy number goes first, since it stays when a missing person turns up in DFØ.
	key := func(f KeptFault) string { return cmp.Or(f.LegacyID, "dfo:"+f.ID.String()) + " " + f.Reason }
	known := map[string]bool{}
	for _, fault := range others {
		known[key(fault)] = true
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f KeptFault) bool { return known[key(f)] })
}
