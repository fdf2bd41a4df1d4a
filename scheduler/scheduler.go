// Package scheduler holds each message that carries nbf, and publishes it again when that time has come.
// It needs only RabbitMQ and Redis, and reads nothing else in a message.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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
	concurrency  = 64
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
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, CheckURL(redisURL)
	}
	vhost, err := b.Vhost()
	if err != nil {
		return nil, err
	}
	client := redis.NewClient(options)
	return &Scheduler{
		broker: b, redis: client, tasks: asynq.NewClientFromRedisClient(client), publisher: b.Publisher(),
		queue: "dfoimport:" + vhost + ":" + b.SchedulerQueue,
	}, nil
}

// CheckURL checks the form of a Redis URL.
func CheckURL(url string) error {
	if _, err := redis.ParseURL(url); err != nil {
		return errors.New("not a Redis URL such as redis://127.0.0.1:6379/0") // The cause quotes the password.
	}
	return nil
}

// Close closes the connections.
func (s *Scheduler) Close() {
	s.publisher.Close()
	_ = s.redis.Close()
}

// Ping fails while Redis does not answer.
func (s *Scheduler) Ping(ctx context.Context) error {
	if err := s.redis.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// Daemon adds the scheduler's parts to the board, and returns what runs them until ctx ends. Unless it runs
// alone, its queue may be missing and the daemon still be ready.
func (s *Scheduler) Daemon(board *health.Board, alone bool) func(context.Context) {
	addIntake := board.Optional
	if alone || s.broker.Declare {
		addIntake = board.Vital
	}
	store, intake, output := board.Vital("redis"), addIntake("scheduler"), board.Optional("delayed exchange")
	return func(ctx context.Context) {
		server := asynq.NewServerFromRedisClient(s.redis, asynq.Config{
			Queues: map[string]int{s.queue: 1}, Concurrency: concurrency,
			TaskCheckInterval: pollInterval, DelayedTaskCheckInterval: pollInterval,
			RetryDelayFunc: func(int, error, *asynq.Task) time.Duration { return retryDelay },
			// A failure that is not counted cannot use up the retries, after which asynq would drop the task.
			IsFailure: func(error) bool { return false },
			Logger:    quiet{}, ShutdownTimeout: 5 * time.Second,
		})
		err := server.Start(asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
			err := s.publish(ctx, task)
			output.Set(err)
			return err
		}))
		if err != nil {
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

// CheckRedis returns the settings of the server that can lose tasks.
func CheckRedis(ctx context.Context, url string) (faults []string, err error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, CheckURL(url)
	}
	client := redis.NewClient(options)
	defer client.Close()
	// INFO, since managed servers refuse CONFIG.
	info, err := client.InfoMap(ctx).Result()
	if err != nil {
		return nil, err
	}
	if info["Persistence"]["aof_enabled"] != "1" {
		faults = append(faults, "appendonly is not yes")
	}
	if info["Memory"]["maxmemory_policy"] != "noeviction" {
		faults = append(faults, "maxmemory-policy is not noeviction")
	}
	return faults, nil
}

// quiet moves the libraries' logs to debug level. They repeat an outage ten times a second, and the
// health board reports it once.
type quiet struct{}

func init() { redis.SetLogger(quiet{}) }

func (quiet) Printf(_ context.Context, format string, args ...any) {
	slog.Debug(fmt.Sprintf(format, args...))
}
func (quiet) Debug(...any)      {}
func (quiet) Info(...any)       {}
func (quiet) Warn(args ...any)  { slog.Debug(fmt.Sprint(args...)) }
func (quiet) Error(args ...any) { slog.Debug(fmt.Sprint(args...)) }
func (quiet) Fatal(args ...any) { slog.Error(fmt.Sprint(args...)) }
