package ops

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/broker"
	"dfoimport/internal/message"
)

// File is something to read, with the name that errors call it by.
type File struct {
	Name    string
	Content io.Reader
}

// ReplayRequest names the messages to run again: those in a file, those in a queue, or else those that the filter selects.
type ReplayRequest struct {
	Intent
	Filter JournalFilter
	File   *File
	Queue  *Queue
}

// Queue is one that the daemon does not read, such as a dead-letter queue.
type Queue struct {
	Broker broker.Broker
	Name   string
}

// Replayed counts what the messages asked for.
type Replayed struct {
	Messages int                    `json:"messages"`
	States   map[hrimport.State]int `json:"states"`
	// Skipped counts the parts of a file that could not be read. They are not parked: the file still has them.
	Skipped int `json:"skipped"`
	// SkippedWhy names the first of them.
	SkippedWhy []string `json:"skipped_why,omitempty"`
	// Subjects are what the daemon will fetch.
	Subjects []dfo.Subject `json:"-"`
}

// Replay journals messages anew in the actor's name. Those among the originals that are parked count as replayed.
func (s *Service) Replay(ctx context.Context, actor Actor, request ReplayRequest) (Replayed, error) {
	source := "from the journal"
	if request.File != nil {
		source = "from a file"
	}
	if request.Queue != nil {
		source = "from the queue " + request.Queue.Name
	}
	r, err := s.startReplay(ctx, actor, request.Intent, source)
	if err != nil {
		return Replayed{}, err
	}
	switch {
	case request.File != nil:
		err = r.fromFile(ctx, *request.File)
	case request.Queue != nil:
		err = r.fromQueue(ctx, *request.Queue)
	default:
		err = r.fromJournal(ctx, request.Filter)
	}
	r.result.Subjects = slices.Collect(maps.Keys(r.subjects))
	return r.result, err
}

// MendRequest gives a parked message another body.
type MendRequest struct {
	Intent
	Number int64
	Body   string
}

// Mend journals the new body in the actor's name. The parked message then counts as replayed.
func (s *Service) Mend(ctx context.Context, actor Actor, request MendRequest) error {
	filter, err := journalFilterFor(actor, Operator, JournalFilter{Numbers: []int64{request.Number}, State: hrimport.Parked})
	if err != nil {
		return err
	}
	parked, err := s.Store.Journal(ctx, filter)
	if err != nil {
		return err
	}
	if len(parked) == 0 {
		return notFound("message %d is not parked", request.Number)
	}
	mended := message.Message{RoutingKey: replayKey, Body: []byte(request.Body)}
	event, err := dfo.ParseEvent(mended)
	switch {
	case err != nil:
		return invalid("the message still cannot be read, since %v", err)
	case event.Kind == dfo.Employees:
		err = s.requireFor(ctx, actor, Operator, event.ID)
	default:
		err = actor.requireForEveryone(Operator)
	}
	if err != nil {
		return err
	}
	r, err := s.startReplay(ctx, actor, request.Intent, fmt.Sprint("message ", request.Number, ", mended"))
	if err != nil {
		return err
	}
	return r.send(ctx, []message.Message{mended}, []int64{request.Number})
}

// replayKey is the routing key of a message that has none from the broker.
const replayKey = "dfoimport.replay"

// PreviewFetches fetches now what a replay would have the daemon fetch, and reports what would change.
func (s *Service) PreviewFetches(
	ctx context.Context, actor Actor, subjects []dfo.Subject, request RunRequest,
) (importer.Summary, error) {
	if err := actor.require(Operator); err != nil {
		return importer.Summary{}, err
	}
	ids, err := s.Importer.Concerned(ctx, subjects)
	if err != nil {
		return importer.Summary{}, err
	}
	request.DryRun = true
	return s.Import(ctx, actor, ImportRequest{RunRequest: request, IDs: ids})
}

// replay is one that is under way.
type replay struct {
	service   *Service
	actor     Actor
	dryRun    bool
	operation store.Operation

	result   Replayed
	subjects map[dfo.Subject]bool
}

func (s *Service) startReplay(ctx context.Context, actor Actor, intent Intent, detail string) (*replay, error) {
	if err := actor.require(Operator); err != nil {
		return nil, err
	}
	r := &replay{service: s, actor: actor, dryRun: intent.DryRun, subjects: map[dfo.Subject]bool{}}
	r.result.States = map[hrimport.State]int{}
	var err error
	r.operation, err = s.begin(ctx, actor, change{Intent: intent, action: "replay", detail: detail})
	return r, err
}

func (r *replay) fromJournal(ctx context.Context, filter JournalFilter) error {
	filter, err := journalFilterFor(r.actor, Operator, filter)
	if err != nil {
		return err
	}
	return r.service.Store.EachJournalPage(ctx, filter, func(entries []Entry) error {
		messages := make([]message.Message, len(entries))
		originals := make([]int64, len(entries))
		for i, entry := range entries {
			messages[i] = entry.Message()
			originals[i] = entry.Number
		}
		return r.send(ctx, messages, originals)
	})
}

// fromQueue parks what cannot be read, since the queue will no longer have it.
func (r *replay) fromQueue(ctx context.Context, queue Queue) error {
	if err := r.actor.requireForEveryone(Operator); err != nil {
		return err
	}
	if queue.Name == queue.Broker.ConsumerQueue || queue.Name == queue.Broker.SchedulerQueue {
		return invalid("%s is the daemon's own queue, which it works off by itself", queue.Name)
	}
	return queue.Broker.Drain(ctx, queue.Name, !r.dryRun, func(messages []message.Message) error {
		return r.send(ctx, messages, nil)
	})
}

func (r *replay) fromFile(ctx context.Context, file File) error {
	if err := r.actor.requireForEveryone(Operator); err != nil {
		return err
	}
	const batchSize = 1000
	var batch []message.Message
	err := message.EachInFile(file.Name, file.Content, func(place string, m message.Message) error {
		m.RoutingKey = replayKey
		if _, err := dfo.ParseEvent(m); err != nil {
			r.skip(fmt.Sprintf("%s: skipped: %v", place, err))
			return nil
		}
		batch = append(batch, m)
		if len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return r.send(ctx, full, nil)
	})
	if err != nil {
		return err
	}
	if r.result.Messages+r.result.Skipped+len(batch) == 0 {
		return fmt.Errorf("%s holds no messages", file.Name)
	}
	return r.send(ctx, batch, nil)
}

func (r *replay) skip(why string) {
	const named = 100
	r.result.Skipped++
	if r.result.Skipped <= named {
		r.result.SkippedWhy = append(r.result.SkippedWhy, why)
	}
}

func (r *replay) send(ctx context.Context, messages []message.Message, originals []int64) error {
	if len(messages) == 0 {
		return nil
	}
	var triaged []hrimport.Triage
	err := r.service.Store.Update(ctx, func(tx store.Tx) (err error) {
		if r.dryRun {
			triaged, err = r.service.Importer.Triage(ctx, tx, messages)
		} else {
			triaged, err = r.journal(ctx, tx, messages, originals)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, triage := range triaged {
		r.result.Messages++
		r.result.States[triage.State]++
		if triage.State == hrimport.Accepted {
			r.subjects[triage.Subject] = true
		}
	}
	return nil
}

func (r *replay) journal(
	ctx context.Context, tx store.Tx, messages []message.Message, originals []int64,
) ([]hrimport.Triage, error) {
	triaged, err := r.service.Importer.Journal(ctx, tx, messages, r.actor.Name())
	if err != nil {
		return nil, err
	}
	if err := tx.SettleParked(ctx, originals, hrimport.Replayed, r.actor.Name()); err != nil {
		return nil, err
	}
	var employees []intermediate.ID
	for _, triage := range triaged {
		employees = appendEmployee(employees, triage.Subject)
	}
	return triaged, tx.Audit(ctx, r.operation, employees)
}
