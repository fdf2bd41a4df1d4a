package cerebrum

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Situation is what the other imports are doing, and how far we have come. It decides which steps are safe.
type Situation struct {
	Progress
	Now    time.Time
	Legacy Legacy
	// LacksLegacyGroup means that the configuration names a legacy reservation group that does not exist.
	LacksLegacyGroup bool
	// OwnImportChange is the last change in the last day by Cerebrum's own DFØ import, or nil.
	OwnImportChange *time.Time
	// OwnImportPeople counts those whom that import has, and we do not maintain.
	OwnImportPeople int
	// HasTasksNobodyTakes means that the help desk has queued tasks, and that we may not take them.
	HasTasksNobodyTakes bool

	awaitingUnderAll []string
}

// Legacy is the live affiliations of source SAP.
type Legacy struct {
	// Affiliations counts them by unit.
	Affiliations map[intermediate.Stedkode]int
	// Confirmed is the last day on which the legacy import wrote one.
	Confirmed calendar.Date
	// IsRunning means that this was too lately for us to believe that it is stopped.
	IsRunning bool
}

func readLegacy(ctx context.Context, tx *tables.Tx) (Legacy, error) {
	units, err := tx.LegacyUnits(ctx)
	legacy := Legacy{Affiliations: map[intermediate.Stedkode]int{}}
	for _, unit := range units {
		legacy.Confirmed = max(legacy.Confirmed, unit.Confirmed)
		if stedkode := tx.Site.Units.Stedkode(unit.Unit); stedkode != "" {
			legacy.Affiliations[stedkode] += unit.Affiliations
		}
	}
	legacy.IsRunning = len(units) > 0 && tx.Site.Today < legacy.QuietFrom()
	return legacy, err
}

// QuietFrom is the first day on which the legacy import counts as stopped, if it does not run again.
func (l Legacy) QuietFrom() calendar.Date { return l.Confirmed.Add(plan.QuietDays) }

// faculties returns, in order, those that have a chosen unit with live affiliations.
func (l Legacy) faculties(isChosen func(intermediate.Stedkode) bool) []string {
	faculties := map[string]bool{}
	for unit := range l.Affiliations {
		if isChosen(unit) {
			faculties[unit.Faculty()] = true
		}
	}
	return slices.Sorted(maps.Keys(faculties))
}

// Situation reads it in one view of Cerebrum.
func (w *Writer) Situation(ctx context.Context) (Situation, error) {
	progress, err := ReadProgress(ctx, w.store)
	if err != nil {
		return Situation{}, err
	}
	s := Situation{Progress: progress}
	if err := w.db.Rehearse(ctx, func(tx *tables.Tx) error { return w.readSituation(ctx, tx, &s) }); err != nil {
		return Situation{}, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return s, nil
}

func (w *Writer) readSituation(ctx context.Context, tx *tables.Tx, s *Situation) (err error) {
	s.LacksLegacyGroup = tx.Site.Settings.LegacyReservationGroup != w.config.LegacyReservationGroup
	if s.Now, err = tx.Now(ctx); err != nil {
		return err
	}
	if s.Legacy, err = readLegacy(ctx, tx); err != nil {
		return err
	}
	if s.OwnImportChange, err = tx.OwnImportChange(ctx, time.Time{}); err != nil {
		return err
	}
	if _, s.OwnImportPeople, err = w.findNotEnrolled(ctx, tx); err != nil {
		return err
	}

	underAll := gate{Progress: s.Progress, permit: All}
	if err := w.findAwaiting(ctx, tx, &underAll); err != nil {
		return err
	}
	s.awaitingUnderAll = underAll.awaiting

	hasTasks, err := tx.HasManualTasks(ctx)
	if err != nil {
		return err
	}
	canTake, err := tx.CanTakeTasks(ctx)
	s.HasTasksNobodyTakes = hasTasks && !canTake && underAll.writesForEveryone()
	return err
}

// NotEnrolled returns the faculties under a prefix that have live SAP affiliations in a unit that is not enrolled.
// For a prefix within a faculty, it returns that prefix.
func (s Situation) NotEnrolled(prefix string) []string {
	faculties := s.Legacy.faculties(func(unit intermediate.Stedkode) bool {
		return unit.Under(prefix) && !s.Units.IsEnrolled(unit)
	})
	if len(faculties) > 0 && len(prefix) > len(faculties[0]) {
		return []string{prefix}
	}
	return faculties
}

// NotRetired returns the faculties that have live SAP affiliations in a unit that is not retired.
func (s Situation) NotRetired() []string {
	return s.Legacy.faculties(func(unit intermediate.Stedkode) bool { return !s.Units.IsRetired(unit) })
}

// AwaitingApply returns the prefixes that a permit of all does not enrol by itself.
func (s Situation) AwaitingApply(permit Permit) []string {
	if !permit.IsAll() {
		return nil
	}
	return s.awaitingUnderAll
}

// IsOwnImportInCharge reports whether Cerebrum's own DFØ import is the one to take over from. A few people left from
// a trial of it do not make it so, and neither does a trial beside a legacy import that runs.
func (s Situation) IsOwnImportInCharge() bool {
	if s.Units.IsEnrolled(wholeInstitution) {
		return false
	}
	isTheOneAtWork := s.OwnImportPeople > 0 && s.OwnImportChange != nil && !s.Legacy.IsRunning
	return s.FromOwnImport || isTheOneAtWork || s.OwnImportPeople > s.Legacy.Total()
}

// Total counts the live affiliations in all units.
func (l Legacy) Total() int {
	total := 0
	for _, count := range l.Affiliations {
		total += count
	}
	return total
}

// IsOverwrittenByOwnImport reports whether that import has made a change since we took over.
func (s Situation) IsOverwrittenByOwnImport() bool {
	return s.hasTakenOver() && s.OwnImportChange != nil && s.OwnImportChange.After(s.AppliedAt)
}

func (p Progress) hasTakenOver() bool {
	return p.Units.has(store.Enrolled) || p.Units.has(store.Retired)
}
