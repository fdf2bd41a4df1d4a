package hrimport

import (
	"sync"
	"time"

	"dfoimport/intermediate"
)

// BrakeWindow is the span in which at most the limit may pass.
const BrakeWindow = 24 * time.Hour

// Brake limits how many people a run may harm. It remembers whom it has let pass, so a dry run, which stores
// nothing, comes to the same answers as a real one. It is safe for concurrent use.
type Brake struct {
	limit int

	mu     sync.Mutex
	passed map[intermediate.ID]bool
}

// NewBrake returns a brake that nothing has passed.
func NewBrake(limit int) *Brake {
	return &Brake{limit: limit, passed: map[intermediate.ID]bool{}}
}

// Note tells the brake who else has passed within the window.
func (b *Brake) Note(passed []intermediate.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, person := range passed {
		b.passed[person] = true
	}
}

// Admit reports whether a person's loss may pass, and counts it if so. The limit counts each person once.
func (b *Brake) Admit(person intermediate.ID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.passed) < b.limit {
		b.passed[person] = true
	}
	return b.passed[person]
}

// HasRoomFor reports whether all of the people could pass.
func (b *Brake) HasRoomFor(people []intermediate.ID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	uncounted := 0
	for _, person := range people {
		if !b.passed[person] {
			uncounted++
		}
	}
	return uncounted <= max(0, b.limit-len(b.passed))
}
