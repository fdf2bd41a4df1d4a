// Package scheduler holds each message that carries nbf, and publishes it again when that time has come.
// It needs only RabbitMQ and Redis, and reads nothing else in a message.
package scheduler

import (
	"context"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"dfoimport/internal/broker"
	"dfoimport/internal/health"
)

const (
	// pollInterval bounds lateness. At asynq's defaults a task can be over six seconds late.
	pollInterval = 100 * time.Millisecond
	concurrency  = 32
	retryDelay   = 2 * time.Second
)

// Scheduler is one copy of the scheduler. Copies that share a Redis share their tasks.
type Scheduler struct {
	broker    broker.Broker
	redis     *redis.Client
	tasks     *asynq.Client
	publisher *broker.Publisher
	// queue keeps installations apart that share a Redis database.
	queue string
}

// New returns a scheduler that connects when first used.
func New(b broker.Broker, redisURL string) (*Scheduler, error) {
	vhost, err := b.Vhost()
	if err != nil {
		return nil, err
	}
	client, err := newClient(redisURL)
	if err != nil {
		return nil, err
	}
	return &Scheduler{
		broker:    b,
		redis:     client,
		tasks:     asynq.NewClientFromRedisClient(client),
		publisher: b.Publisher(),
		queue:     "dfoimport:" + vhost + ":" + b.SchedulerQueue,
	}, nil
}

// Close closes the connections.
func (s *Scheduler) Close() {
	s.publisher.Close()
	_ = s.redis.Close()
}

// Daemon adds the scheduler's parts to the board, and returns what runs them until ctx ends. Unless it runs
// alone, its queue may be missing and the daemon still be ready.
func (s *Scheduler) Daemon(board *health.Board, alone bool) func(context.Context) {
	addIntake := board.Optional
	if alone || s.broker.Declare {
		addIntake = board.Vital
	}
	store := board.Vital("redis")
	intake := addIntake("scheduler")
	output := board.Optional("delayed exchange")

	handle := func(ctx context.Context, task *asynq.Task) error {
		err := s.publish(ctx, task)
		output.Set(err)
		return err
	}
	return func(ctx context.Context) {
		server := s.newServer()
		if err := server.Start(asynq.HandlerFunc(handle)); err != nil {
			store.Set(err)
			return
		}
		defer server.Shutdown()
		var group sync.WaitGroup
		group.Go(func() { store.Watch(ctx, s.Ping) })
		s.broker.Subscribe(ctx, s.broker.SchedulerQueue, s, intake)
		group.Wait()
	}
}

func (s *Scheduler) newServer() *asynq.Server {
	return asynq.NewServerFromRedisClient(&serverClient{Client: s.redis}, asynq.Config{
		Queues:                   map[string]int{s.queue: 1},
		Concurrency:              concurrency,
		TaskCheckInterval:        pollInterval,
		DelayedTaskCheckInterval: pollInterval,
		RetryDelayFunc:           func(int, error, *asynq.Task) time.Duration { return retryDelay },
		// A failure that is not counted cannot use up the retries, after which asynq would drop the task.
		IsFailure:       func(error) bool { return false },
		Logger:          quiet{},
		ShutdownTimeout: 5 * time.Second,
	})
}
