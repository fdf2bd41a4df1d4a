package hrimport

import (
	"slices"

	"dfoimport/intermediate"
)

// gain is one affiliation in the new record that gives more than the stored record did.
type gain struct {
	index int
	// without is the affiliation as a hold leaves it, or nil if a hold drops it.
	without *intermediate.Affiliation
}

func (c change) findGain() *Harm {
	if c.record.Blocked != "" {
		return nil
	}
	if c.isBlockLifted() {
		return &Harm{What: "blocked", Old: string(c.stored.Blocked), New: c.describe(c.record.Affiliations)}
	}
	var before, after []intermediate.Affiliation
	for _, g := range c.gains() {
		after = append(after, c.record.Affiliations[g.index])
		if g.without != nil {
			before = append(before, *g.without)
		}
	}
	if len(after) == 0 {
		return nil
	}
	return &Harm{What: "affiliations", Old: c.describe(before), New: c.describe(after)}
}

// isBlockLifted does not count someone who was gone. They come back as a new hire.
func (c change) isBlockLifted() bool {
	return c.stored.Blocked == intermediate.NotExternalUser && c.isCurrent(c.record)
}

func (c change) gains() []gain {
	var gains []gain
	for i, a := range c.record.Affiliations {
		if a.Held || a.IsOverOn(c.today) {
			continue
		}
		earlier := c.storedAs(a)
		if len(earlier) == 0 {
			if a.Type == intermediate.Employed && c.gaveNothing(a) {
				gains = append(gains, gain{index: i})
			}
			continue
		}
		if without := c.withoutGain(a, earlier); without != a {
			gains = append(gains, gain{index: i, without: &without})
		}
	}
	return gains
}

// storedAs returns the stored affiliations for the same contract. One that starts after they end is a new one.
func (c change) storedAs(a intermediate.Affiliation) []intermediate.Affiliation {
	var same []intermediate.Affiliation
	for _, old := range c.stored.Affiliations {
		if old.Position == a.Position && old.Overlaps(a) {
			same = append(same, old)
		}
	}
	return same
}

// gaveNothing reports whether the profile mapped the position to none. A gap that is mended is no gain.
func (c change) gaveNothing(a intermediate.Affiliation) bool {
	isThere := func(old intermediate.Affiliation) bool { return old.Position == a.Position }
	if c.stored.HasGap() || slices.ContainsFunc(c.stored.Affiliations, isThere) {
		return false
	}
	// A record does not list such a side job. But one that had begun when the record was made is not new.
	wasEmployed := hasAffiliation(c.stored.Affiliations, intermediate.Employed, c.today)
	isOldSideJob := !a.Main && a.Start < c.stored.Date && c.isCurrent(c.stored) && !wasEmployed
	return a.Position == c.stored.MainPosition || isOldSideJob
}

func (c change) withoutGain(a intermediate.Affiliation, earlier []intermediate.Affiliation) intermediate.Affiliation {
	wasEmployed := false
	wasOpen := false
	lastDay := earlier[0].End
	for _, old := range earlier {
		wasEmployed = wasEmployed || old.Type == intermediate.Employed
		wasOpen = wasOpen || old.End.IsZero()
		lastDay = max(lastDay, old.End)
	}
	if a.Type == intermediate.Employed && !wasEmployed {
		a.Role = earlier[0].Role
	}
	// The side jobs of someone who has left end by a date that is not their own, so that one can disappear too.
	hasLeft := c.stored.MainPosition == 0 && c.record.MainPosition == 0 && !c.isCurrent(c.stored)
	if !wasOpen && (a.End.IsZero() || hasLeft) {
		a = a.During(a.Start, lastDay, c.grace)
	}
	if a.Start.IsZero() && earlier[0].ActiveFrom > c.today {
		a = a.During(earlier[0].Start, a.End, c.grace)
	}
	return a
}

func (c change) holdGain(Harm) {
	if c.isBlockLifted() {
		c.record.Blocked = c.stored.Blocked
		return
	}
	for _, g := range slices.Backward(c.gains()) {
		if g.without == nil {
			c.record.Affiliations = slices.Delete(c.record.Affiliations, g.index, g.index+1)
		} else {
			c.record.Affiliations[g.index] = *g.without
		}
	}
}
