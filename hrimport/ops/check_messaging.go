package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"dfoimport/consumer"
	"dfoimport/internal/broker"
	"dfoimport/scheduler"
)

// Messaging says how to reach RabbitMQ and Redis, for the few operations that need them.
type Messaging struct {
	Broker   broker.Broker
	RedisURL string
}

// checkRedis reports whether it takes tasks.
func checkRedis(ctx context.Context, list *Checklist, messaging Messaging) bool {
	s, err := scheduler.New(messaging.Broker, messaging.RedisURL)
	if err == nil {
		defer s.Close()
		err = s.Ping(ctx)
	}
	remedy := Notice{Text: "Start Redis, or correct `redis`. It must be a primary with memory to spare, " +
		"and its user must be allowed to write keys and run scripts."}
	if !list.Judge("redis", "answers, and takes writes", err, remedy) {
		return false
	}
	checkPersistence(ctx, list, s)
	return true
}

func checkPersistence(ctx context.Context, list *Checklist, s *scheduler.Scheduler) {
	faults, err := s.UnsafeSettings(ctx)
	if err != nil {
		list.Fail("redis persistence", err.Error(), Notice{Text: "Allow the Redis user the command INFO."})
		return
	}
	if len(faults) == 0 {
		list.Pass("redis persistence", "appendonly and noeviction")
		return
	}
	list.Fail("redis persistence", strings.Join(faults, ", and "), Notice{
		Text: "Set `appendonly yes` and `maxmemory-policy noeviction` in redis.conf, or waiting messages can be lost.",
	})
}

func (s *Service) checkBroker(ctx context.Context, list *Checklist, messaging Messaging, isRedisWorking bool) {
	b := messaging.Broker
	remedy := Notice{Text: "Start RabbitMQ, or correct `broker.url` and `broker.tls`. " +
		"With `broker.declare`, its user must be allowed to make what is missing."}
	if !list.Judge("rabbitmq", "answers", b.Connect(ctx), remedy) {
		return
	}
	for _, binding := range b.Bindings() {
		name := "binding " + binding.Exchange + " → " + binding.Queue
		if binding.Queue == b.SchedulerQueue && !isRedisWorking {
			list.Warn(name, "not tested, since the scheduler cannot pass a probe on without Redis", Notice{})
			continue
		}
		err := consumer.Probe(ctx, b, binding, s.Store.HasMessage)
		if errors.Is(err, consumer.ErrUnproven) {
			list.Warn(name, err.Error(),
				Notice{Text: "Check again when the whole daemon runs and has no backlog, or is stopped."})
			continue
		}
		list.Judge(name, "a probe arrived", err, Notice{Text: fmt.Sprintf(
			"Make the durable topic exchange %s and the quorum queue %s, and bind them with #. "+
				"Or set `broker.declare: true`, which makes only what is missing.", binding.Exchange, binding.Queue)})
	}
}
