package cerebrum

import (
	"slices"
	"strings"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Units is how far the cutover has come. For each stedkode, the longest prefix that matches decides.
type Units []store.CutoverUnit

func (u Units) at(stedkode intermediate.Stedkode) store.CutoverUnit {
	var deciding store.CutoverUnit
	for _, unit := range u {
		if strings.HasPrefix(string(stedkode), unit.Prefix) && len(unit.Prefix) >= len(deciding.Prefix) {
			deciding = unit
		}
	}
	return deciding
}

// IsEnrolled reports whether we maintain the people at a unit.
func (u Units) IsEnrolled(stedkode intermediate.Stedkode) bool {
	state := u.at(stedkode).State
	return state == store.Enrolled || state == store.Retired
}

// with returns the units after a step. Enrolling again leaves retired units retired, and retiring leaves
// undone ones undone.
func (u Units) with(step store.CutoverUnit) Units {
	isWithinRetired := step.State == store.Enrolled && u.at(intermediate.Stedkode(step.Prefix)).State == store.Retired
	var next Units
	for _, unit := range u {
		switch {
		case !strings.HasPrefix(unit.Prefix, step.Prefix):
			next = append(next, unit)
		case step.State == store.Enrolled && unit.State == store.Retired:
			next = append(next, unit)
		case step.State == store.Retired && unit.State == store.Undone && unit.Prefix != step.Prefix:
			next = append(next, unit)
		case isWithinRetired && unit.State == store.Undone:
			// It is enrolled again, but not retired like the unit around it: its legacy import is running.
			next = append(next, store.CutoverUnit{Prefix: unit.Prefix, State: store.Enrolled})
		}
	}
	if isWithinRetired {
		return next
	}
	return append(next, step)
}

// cutover tells the planner how far each of Cerebrum's units has come.
func (u Units) cutover(site *plan.Site, permit Permit) plan.Cutover {
	cutover := plan.Cutover{Complete: permit.IsAll(), RetireAfter: map[int64]int{}}
	for id, stedkode := range site.Units.Stedkoder() {
		if unit := u.at(stedkode); unit.State == store.Retired {
			cutover.RetireAfter[id] = unit.AfterDays
		}
	}
	return cutover
}

// admit returns the job for a record, or nil if a writer with this permit is not to touch the person.
func (u Units) admit(write store.Write, permit Permit) *job {
	admitted := &job{write: write, unit: write.Enrolment.Unit}
	if write.Err != nil {
		return admitted // It is to fail by name.
	}
	enrolled := u.enrolledUnitsOf(write.Record, permit)
	isPermitted := func(unit intermediate.Stedkode) bool { return permit.Covers(string(unit)) }
	if i := slices.IndexFunc(enrolled, isPermitted); i >= 0 {
		// The person is filed under where they are now, so that an undo of that unit finds them.
		admitted.unit = enrolled[i]
		return admitted
	}

	switch {
	case permit.IsAll():
		return admitted
	case !write.Enrolment.IsEnrolled:
		return nil
	case u.at(admitted.unit).State == store.Undone && len(enrolled) == 0:
		admitted.undo = true
		return admitted
	case u.at(admitted.unit).State != store.Undone && isPermitted(admitted.unit):
		return admitted
	}
	return nil
}

// enrolledUnitsOf returns the enrolled units where a person is active, that of the main position first.
func (u Units) enrolledUnitsOf(record *intermediate.Record, permit Permit) []intermediate.Stedkode {
	var enrolled []intermediate.Stedkode
	for _, a := range record.ActiveAffiliations() {
		if permit.IsAll() || u.IsEnrolled(a.Stedkode) {
			enrolled = append(enrolled, a.Stedkode)
		}
	}
	return enrolled
}
