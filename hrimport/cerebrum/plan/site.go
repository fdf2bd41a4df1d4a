// Package plan decides what to write to Cerebrum for one employee: to which person, and which rows. It does no
// I/O. Planner.Decide is the place to start reading.
package plan

import (
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Source systems.
const (
	OurSource    = "DFO_SAP"
	LegacySource = "SAP"
	CachedSource = "Cached"
)

// Site is what Cerebrum has besides its people. It is read anew for each batch, since Cerebrum's own jobs add
// codes and units.
type Site struct {
	// Settings has no legacy reservation group if Cerebrum has none by that name. We never make that one.
	Settings Settings
	Today    calendar.Date
	Units    *Units
	// Roles are the affiliation statuses that Cerebrum has a code for.
	Roles map[intermediate.Role]bool
	// CanQueueTasks means that the site has the task queue, and has granted it to us.
	CanQueueTasks bool
}

// Units knows Cerebrum's organisational units by their entity ids.
type Units struct {
	stedkoder  map[int64]intermediate.Stedkode
	byStedkode map[intermediate.Stedkode][]int64
	byDFOID    map[intermediate.ID][]int64
}

// NewUnits returns a register without units.
func NewUnits() *Units {
	return &Units{
		stedkoder:  map[int64]intermediate.Stedkode{},
		byStedkode: map[intermediate.Stedkode][]int64{},
		byDFOID:    map[intermediate.ID][]int64{},
	}
}

// AddStedkode registers a unit's stedkode.
func (u *Units) AddStedkode(unit int64, stedkode intermediate.Stedkode) {
	u.stedkoder[unit] = stedkode
	u.byStedkode[stedkode] = append(u.byStedkode[stedkode], unit)
}

// AddDFOID registers the number that DFØ has for a unit.
func (u *Units) AddDFOID(unit int64, id intermediate.ID) {
	u.byDFOID[id] = append(u.byDFOID[id], unit)
}

// Stedkode returns "" for a unit that has none.
func (u *Units) Stedkode(unit int64) intermediate.Stedkode { return u.stedkoder[unit] }

// Stedkoder returns the stedkode of each unit. Do not change it.
func (u *Units) Stedkoder() map[int64]intermediate.Stedkode { return u.stedkoder }

// find looks for a unit by its DFØ id, and then by its stedkode. It returns 0 unless there is exactly one.
func (u *Units) find(dfoID intermediate.ID, stedkode intermediate.Stedkode) int64 {
	if units := u.byDFOID[dfoID]; len(units) == 1 {
		return units[0]
	}
	if units := u.byStedkode[stedkode]; len(units) == 1 {
		return units[0]
	}
	return 0
}
