package console

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
)

const (
	// A session lasts a working day at most, and ends sooner if it is not used.
	sessionLife = 10 * time.Hour
	idleLife    = time.Hour
)

// sessions are in memory, so a restart signs everyone out, and a changed list of users holds at once.
type sessions struct {
	mutex   sync.Mutex
	byToken map[string]*session
	now     func() time.Time
}

type session struct {
	actor         ops.Actor
	began, usedAt time.Time
	outcome       *outcome
}

// outcome is what an action did. The next page shows it, once.
type outcome struct {
	Text    string
	IsBad   bool
	Changes []intermediate.Change
}

func newSessions() *sessions { return &sessions{byToken: map[string]*session{}, now: time.Now} }

func (s *session) hasExpired(now time.Time) bool {
	return now.Sub(s.began) > sessionLife || now.Sub(s.usedAt) > idleLife
}

// begin returns the new session's token.
func (s *sessions) begin(actor ops.Actor) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := s.now()
	maps.DeleteFunc(s.byToken, func(_ string, old *session) bool { return old.hasExpired(now) })
	token := rand.Text()
	s.byToken[token] = &session{actor: actor, began: now, usedAt: now}
	return token
}

// resume returns whose session a token is, if that is still live.
func (s *sessions) resume(token string) (actor ops.Actor, isLive bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found := s.byToken[token]
	if found == nil || found.hasExpired(s.now()) {
		return ops.Actor{}, false
	}
	found.usedAt = s.now()
	return found.actor, true
}

func (s *sessions) end(token string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.byToken, token)
}

// swapOutcome leaves an outcome for the next page, or none, and returns the one that was left before.
func (s *sessions) swapOutcome(token string, next *outcome) *outcome {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found := s.byToken[token]
	if found == nil {
		return nil
	}
	earlier := found.outcome
	found.outcome = next
	return earlier
}
