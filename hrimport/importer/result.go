package importer

import (
	"fmt"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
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
	Movement hrimport.Movement
	// Err is why it Failed.
	Err error

	update update
	// newHarms are those that are not held already, and so are for the brake to count.
	newHarms []hrimport.Passage
	// lacksExtra means that a remap found a source from before the profile had one of its extra fields.
	lacksExtra bool
}

// Summary counts the people of a run.
type Summary struct {
	Outcomes map[Outcome]int `json:"outcomes"`
	Hires    int             `json:"hires"`
	Leavers  int             `json:"leavers"`
	Moves    int             `json:"moves"`
	// Passed and Held count the people with each kind of harm.
	Passed map[hrimport.Kind]int `json:"passed"`
	Held   map[hrimport.Kind]int `json:"held"`
	// LookedUp is how many a sync had to fetch singly.
	LookedUp int `json:"looked_up"`
	// ListingError is why a sync had no listings, and so could not see new hires.
	ListingError string `json:"listing_error,omitzero"`
	// NeedSync is how many a remap could not give a new extra field.
	NeedSync int `json:"need_sync"`
}

func newSummary() Summary {
	return Summary{Outcomes: map[Outcome]int{}, Passed: map[hrimport.Kind]int{}, Held: map[hrimport.Kind]int{}}
}

func (s *Summary) add(result Result) {
	s.Outcomes[result.Outcome]++
	switch result.Movement {
	case hrimport.Hire:
		s.Hires++
	case hrimport.Leaver:
		s.Leavers++
	case hrimport.Move:
		s.Moves++
	default:
	}
	for _, harm := range result.Harms {
		if harm.IsHeld {
			s.Held[harm.Kind]++
		} else {
			s.Passed[harm.Kind]++
		}
	}
	if result.lacksExtra {
		s.NeedSync++
	}
}

// Effects counts the hires, leavers and moves, and each kind of harm.
func (s Summary) Effects() string {
	var harms []string
	for _, kind := range hrimport.Kinds() {
		text := fmt.Sprintf("%s %d", kind, s.Passed[kind]+s.Held[kind])
		if s.Held[kind] > 0 {
			text += fmt.Sprintf(" (%d held)", s.Held[kind])
		}
		harms = append(harms, text)
	}
	return fmt.Sprintf("%s, %s and %s. The brake counted %s", words.Count(s.Hires, "hire", "hires"),
		words.Count(s.Leavers, "leaver", "leavers"), words.Count(s.Moves, "move", "moves"), strings.Join(harms, ", "))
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
