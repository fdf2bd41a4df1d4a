package hrimport

import (
	"sync"
	"time"

	"dfoimport/intermediate"
)

// BrakeWindow is the span in which at most the limit may pass.
const BrakeWindow = 24 * time.Hour

// Passage is one person's harm of one kind that the brake has let pass.
type Passage struct {
	Person intermediate.ID
	Kind   Kind
}

// Brake limits how many people a run may harm in each way. It remembers whom it has let pass, so a dry run, which
// stores nothing, comes to the same answers as a real one. It is safe for concurrent use.
type Brake struct {
	limit int

	mu     sync.Mutex
	passed map[Passage]bool
	counts map[Kind]int
}

// NewBrake returns a brake that nothing has passed.
func NewBrake(limit int) *Brake {
	return &Brake{limit: limit, passed: map[Passage]bool{}, counts: map[Kind]int{}}
}

// Note tells the brake what else has passed within the window.
func (b *Brake) Note(passed []Passage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, passage := range passed {
		b.count(passage)
	}
}

func (b *Brake) count(passage Passage) {
	if !b.passed[passage] {
		b.passed[passage] = true
		b.counts[passage.Kind]++
	}
}

// Admit reports whether a harm may pass, and counts it if so. Each kind counts a person once.
func (b *Brake) Admit(passage Passage) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.counts[passage.Kind] < b.limit {
		b.count(passage)
	}
	return b.passed[passage]
}

// Overflowing returns the kinds for which not all of the harms could pass.
func (b *Brake) Overflowing(wanted []Passage) map[Kind]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	more := map[Kind]int{}
	overflowing := map[Kind]bool{}
	for _, passage := range wanted {
		if b.passed[passage] {
			continue
		}
		more[passage.Kind]++
		if b.counts[passage.Kind]+more[passage.Kind] > b.limit {
			overflowing[passage.Kind] = true
		}
	}
	return overflowing
}
