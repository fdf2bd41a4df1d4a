package compare

import (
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

// Who is the same from run to run. The legacy number goes first, since it stays when a missing person turns up in DFØ.
func (f KeptFault) Who() string {
	if f.LegacyID != "" {
		return legacyKey + f.LegacyID
	}
	return dfoKey + f.ID.String()
}

// Who is that of the person's kept faults.
func (p *Person) Who() string { return KeptFault{ID: p.ID, LegacyID: string(p.LegacyID)}.Who() }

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

// Blockers is Faults for all that stands in the way of the switch.
func (r *Report) Blockers() []KeptFault { return r.keep(Difference.Blocks) }

func (r *Report) keep(isWanted func(Difference) bool) []KeptFault {
	var faults []KeptFault
	for _, person := range r.People {
		lastCode := ""
		for _, d := range person.Differences {
			if isWanted(d) && d.Code != lastCode {
				faults = append(faults, KeptFault{ID: person.ID, LegacyID: string(person.LegacyID), Reason: d.Code, Units: person.Units})
				lastCode = d.Code
			}
		}
	}
	return faults
}

// AddTrend takes the earlier runs, oldest first, and the faults of the last of them.
func (r *Report) AddTrend(now time.Time, earlier []Run, lastFaults []KeptFault) {
	thisRun := Run{At: now, Date: r.Summary.Date, Tally: r.Summary.Tally}
	trend := &Trend{Runs: append(earlier, thisRun)}
	r.Summary.Trend = trend
	if len(earlier) == 0 {
		return
	}
	faults := r.Faults()
	trend.New = except(faults, lastFaults)
	isStillThere := func(d Difference) bool { return d.isUnjudged() || d.Accepted != "" }
	trend.Fixed = except(lastFaults, slices.Concat(faults, r.keep(isStillThere)))
}

func except(faults, others []KeptFault) []KeptFault {
	isOther := map[[2]string]bool{}
	for _, fault := range others {
		isOther[[2]string{fault.Who(), fault.Reason}] = true
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f KeptFault) bool { return isOther[[2]string{f.Who(), f.Reason}] })
}
