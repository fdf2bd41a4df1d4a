package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"dfoimport/internal/health"
)

func newClient(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New("not a Redis URL such as redis://127.0.0.1:6379/0") // The cause quotes the password.
	}
	return redis.NewClient(options), nil
}

// CheckURL checks the form of a Redis URL.
func CheckURL(url string) error {
	client, err := newClient(url)
	if err != nil {
		return err
	}
	return client.Close()
}

// Ping fails while Redis would not take a task: it is down, full, a replica, or refuses our user. So it writes,
// and does that from a script, as asynq does.
func (s *Scheduler) Ping(ctx context.Context) error {
	key := "asynq:{" + s.queue + "}:ping"
	if err := s.redis.Eval(ctx, `return redis.call('SET', KEYS[1], 1, 'EX', 10)`, []string{key}).Err(); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// UnsafeSettings returns those of the server's settings that can lose tasks.
func (s *Scheduler) UnsafeSettings(ctx context.Context) ([]string, error) {
	// INFO, since managed servers refuse CONFIG.
	info, err := s.redis.InfoMap(ctx).Result()
	if err != nil {
		return nil, err
	}
	var faults []string
	if info["Persistence"]["aof_enabled"] != "1" {
		faults = append(faults, "appendonly is not yes")
	}
	if info["Memory"]["maxmemory_policy"] != "noeviction" {
		faults = append(faults, "maxmemory-policy is not noeviction")
	}
	return faults, nil
}

// refusalPause is how long asynq's server is kept waiting after a command has failed.
const refusalPause = 500 * time.Millisecond

// serverClient is what asynq's server gets. It mends two faults that asynq 0.26 has when Redis refuses it.
type serverClient struct {
	*redis.Client

	mu           sync.Mutex
	subscription *redis.PubSub
}

// Subscribe closes the last subscription. asynq tries again every 5 s if the user has no channels, and leaves the
// connection open. We cancel no tasks, so we do not miss the channel.
func (c *serverClient) Subscribe(ctx context.Context, channels ...string) *redis.PubSub {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscription != nil {
		_ = c.subscription.Close()
	}
	c.subscription = c.Client.Subscribe(ctx, channels...)
	return c.subscription
}

// EvalSha and Eval pause after a failure, since asynq would try again at once.
func (c *serverClient) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	return pauseIfFailed(ctx, c.Client.EvalSha(ctx, sha, keys, args...))
}

func (c *serverClient) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return pauseIfFailed(ctx, c.Client.Eval(ctx, script, keys, args...))
}

func pauseIfFailed(ctx context.Context, command *redis.Cmd) *redis.Cmd {
	err := command.Err()
	if err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
		health.Sleep(ctx, refusalPause)
	}
	return command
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
