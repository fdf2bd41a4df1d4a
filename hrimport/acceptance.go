package hrimport

import (
	"time"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Acceptance is someone's word that one difference from the legacy import may stand. It holds only for the values
// that they saw, and through the day that it expires.
type Acceptance struct {
	ID intermediate.ID `json:"id"`
	// LegacyID has no leading zeros.
	LegacyID string                  `json:"legacy_id"`
	Name     string                  `json:"name"`
	Units    []intermediate.Stedkode `json:"units"`
	Reason   string                  `json:"reason"`
	// Legacy and DFO are the values, masked. Fingerprint stands for them as they are.
	Legacy      string        `json:"legacy"`
	DFO         string        `json:"dfo"`
	Fingerprint string        `json:"-"`
	Why         string        `json:"why"`
	Expires     calendar.Date `json:"expires"`
	By          string        `json:"by"`
	At          time.Time     `json:"at"`
}

// IsAboutTheSame reports whether two acceptances are of one difference.
func (a Acceptance) IsAboutTheSame(b Acceptance) bool {
	return a.ID == b.ID && a.LegacyID == b.LegacyID && a.Reason == b.Reason && a.Fingerprint == b.Fingerprint
}
