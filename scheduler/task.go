package scheduler

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hibiken/asynq"
	"golang.org/x/sync/errgroup"

	"dfoimport/internal/health"
	"dfoimport/internal/message"
	"dfoimport/internal/metrics"
)

// taskType names the form of a task. Tasks wait for years, so every later release must read this one.
const taskType = "delayed-message:1"

// waiting is a task's payload. Bytes, since neither the key nor the body need be UTF-8.
type waiting struct {
	NotBefore   int64  `json:"nbf"`
	RoutingKey  []byte `json:"routing_key"`
	ContentType []byte `json:"content_type"`
	Body        []byte `json:"body"`
}

// Accept makes a task of each message that has an nbf.
func (s *Scheduler) Accept(ctx context.Context, messages []message.Message) error {
	var group errgroup.Group
	group.SetLimit(16) // asynq cannot enqueue a batch.
	for _, m := range messages {
		var body message.NotBefore
		// What the scheduler has published is never taken again, so that a wrong binding cannot loop.
		if m.Delayed || message.Decode(m, &body) != nil {
			count("ignored")
			continue
		}
		switch due, err := body.Time(); {
		case err != nil:
			count("invalid")
			slog.Warn("message not scheduled", "reason", err)
		case due.IsZero():
			count("ignored")
		default:
			group.Go(func() error { return s.enqueue(ctx, m, due) })
		}
	}
	return group.Wait()
}

func (s *Scheduler) enqueue(ctx context.Context, m message.Message, due time.Time) error {
	payload, err := json.Marshal(waiting{due.Unix(), []byte(m.RoutingKey), []byte(m.ContentType), m.Body})
	if err != nil {
		return err
	}
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%s", m.RoutingKey, m.Body)))
	// math.MaxInt would be stored as "no retry".
	_, err = s.tasks.EnqueueContext(ctx, asynq.NewTask(taskType, payload),
		asynq.Queue(s.queue), asynq.TaskID(id), asynq.ProcessAt(due), asynq.MaxRetry(math.MaxInt32))
	switch {
	case errors.Is(err, asynq.ErrTaskIDConflict):
		count("duplicate")
	case err != nil:
		return fmt.Errorf("redis: %w", err)
	default:
		count("scheduled")
	}
	return nil
}

func (s *Scheduler) publish(ctx context.Context, task *asynq.Task) error {
	var w waiting
	if err := json.Unmarshal(task.Payload(), &w); err != nil || task.Type() != taskType {
		return fmt.Errorf("cannot read a task of type %q; it waits for a release that can", task.Type())
	}
	// Another copy, whose clock is ahead, may have let the task through.
	due := time.Unix(w.NotBefore, 0)
	if early := time.Until(due); early > 0 && !health.Sleep(ctx, early) {
		return ctx.Err()
	}
	err := s.publisher.Publish(ctx, s.broker.DelayedExchange, message.Message{
		RoutingKey: string(w.RoutingKey), ContentType: string(w.ContentType), Body: w.Body, Delayed: true,
	})
	if err == nil {
		count("published")
		metrics.Lateness.WithLabelValues("scheduler").Observe(time.Since(due).Seconds())
	}
	return err
}

func count(outcome string) { metrics.Scheduled.WithLabelValues(outcome).Inc() }
