package importer

import (
	"fmt"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
)

// Outcome is what became of one person.
type Outcome string

// The outcomes.
const (
	Created    Outcome = "created"
	Changed    Outcome = "changed"
	Unchanged  Outcome = "unchanged"
	Held       Outcome = "held"
	Unknown    Outcome = "unknown"    // Neither DFØ nor we have the id.
	Superseded Outcome = "superseded" // A newer fetch was stored first.
	Failed     Outcome = "failed"

	// deferred is never reported: the run comes back to the person.
	deferred Outcome = "deferred"
)

// Result is one person's outcome, with the decision behind it.
type Result struct {
	ID      intermediate.ID
	Cause   string
	Outcome Outcome
	hrimport.Decision
	// Err is why it Failed.
	Err error

	update update
}

// Summary counts the people of a run.
type Summary struct {
	Outcomes map[Outcome]int `json:"outcomes"`
	// LookedUp is how many a sync had to fetch singly.
	LookedUp int `json:"looked_up"`
	// NeedSync is how many a remap could not give a new extra field.
	NeedSync int `json:"need_sync"`
}

func (s Summary) String() string {
	var parts []string
	for _, outcome := range []Outcome{Created, Changed, Unchanged, Held, Unknown, Superseded, Failed} {
		if count := s.Outcomes[outcome]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, outcome))
		}
	}
	if len(parts) == 0 {
		return "nobody"
	}
	return strings.Join(parts, ", ")
}
