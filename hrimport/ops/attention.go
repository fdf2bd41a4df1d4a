package ops

import (
	"context"
	"fmt"
	"time"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/internal/calendar"
	"dfoimport/internal/words"
)

// These are the same as in the alert rules.
const (
	stalledAfter = 30 * time.Minute
	overdueAfter = 48 * time.Hour
)

// CauseCount counts the people whom one cause of cases affects.
type CauseCount struct {
	Cause  hrimport.Cause `json:"cause"`
	People int            `json:"people"`
	// AtCost are those of them who may be locked out, or left in, because of it.
	AtCost int `json:"at_cost"`
}

// CountCauses returns every cause, worst first, also those that affect nobody.
func (s *Service) CountCauses(ctx context.Context, actor Actor) ([]CauseCount, error) {
	if err := actor.requireForEveryone(Viewer); err != nil {
		return nil, err
	}
	open, err := s.Store.CountCauses(ctx)
	byCause := map[hrimport.Cause]store.CauseCount{}
	for _, count := range open {
		byCause[count.Cause] = count
	}

	counts := make([]CauseCount, len(advices))
	for i, advice := range advices {
		count := byCause[advice.Cause]
		counts[i] = CauseCount{Cause: advice.Cause, People: count.People}
		switch advice.Cost {
		case hrimport.CostsAccess:
			counts[i].AtCost = count.People
		case hrimport.CostsTheInactive:
			counts[i].AtCost = count.Inactive
		default:
		}
	}
	return counts, err
}

// Attention is the status, with what in it needs a person today.
type Attention struct {
	Status Status `json:"status"`
	// Problems is empty if all is well. Ordinary cases are not among them.
	Problems []Notice `json:"problems"`
}

// Attention says whether all is well.
func (s *Service) Attention(ctx context.Context, actor Actor) (Attention, error) {
	status, err := s.Status(ctx, actor)
	if err != nil {
		return Attention{}, err
	}
	causes, err := s.CountCauses(ctx, actor)
	if err != nil {
		return Attention{}, err
	}

	daemonNotices, err := s.DaemonNotices(ctx, actor)
	if err != nil {
		return Attention{}, err
	}

	attention := Attention{Status: status}
	add := func(verb hrimport.Verb, format string, args ...any) {
		attention.Problems = append(attention.Problems, Notice{Text: fmt.Sprintf(format, args...), Action: verb.Action()})
	}
	isOlder := func(at *time.Time, limit time.Duration) bool { return at != nil && status.Now.Sub(*at) > limit }

	if status.Daemons == 0 {
		add(hrimport.StartDaemon, "no daemon is running")
	} else {
		attention.Problems = append(attention.Problems, daemonNotices...)
	}
	if status.Held > 0 {
		add(hrimport.ListHolds, "the brake holds changes for %s", words.People(status.Held))
	}
	for _, cause := range causes {
		if cause.AtCost > 0 {
			add(hrimport.ListCases, "the cause %s costs %s the right access", cause.Cause, words.People(cause.AtCost))
		}
	}
	if isOlder(status.OldestPending, stalledAfter) {
		add(hrimport.ListFailing, "a change has waited since %s", calendar.Clock(*status.OldestPending))
	}
	if isOlder(status.OldestUnwritten, stalledAfter) {
		add(hrimport.Check, "a write to Cerebrum has waited since %s", calendar.Clock(*status.OldestUnwritten))
	}
	switch {
	case isOlder(status.LastSync, overdueAfter):
		add(hrimport.Sync, "no sync has finished since %s", calendar.Clock(*status.LastSync))
	case status.LastSync == nil && (status.People == 0 || isOlder(status.RunningSince, overdueAfter)):
		add(hrimport.Sync, "no sync has ever finished")
	case status.ListingError != "":
		add(hrimport.Check, "the last sync had no listings, so it could not see new hires")
	}
	return attention, nil
}
