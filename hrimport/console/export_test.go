package console

import (
	"maps"
	"slices"
	"time"
)

// Routes returns the pattern of each one that needs a sign-in.
func Routes() []string { return slices.Sorted(maps.Keys(routes)) }

// MoveClock makes the sessions older.
func (c *Console) MoveClock(by time.Duration) {
	c.sessions.mutex.Lock()
	defer c.sessions.mutex.Unlock()
	earlier := c.sessions.now
	c.sessions.now = func() time.Time { return earlier().Add(by) }
}
