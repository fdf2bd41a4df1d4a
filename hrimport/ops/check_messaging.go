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

func checkRedis(ctx context.Context, list *Checklist, messaging Messaging) {
	faults, err := scheduler.CheckRedis(ctx, messaging.RedisURL)
	if !list.Judge("redis", "answers", err, Notice{Text: "Start Redis, or correct `redis`."}) {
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

func (s *Service) checkBroker(ctx context.Context, list *Checklist, messaging Messaging) {
	b := messaging.Broker
	remedy := Notice{Text: "Start RabbitMQ, or correct `broker.url` and `broker.tls`."}
	if !list.Judge("rabbitmq", "answers", b.Connect(ctx), remedy) {
		return
	}
	for _, binding := range b.Bindings() {
		name := "binding " + binding.Exchange + " → " + binding.Queue
		err := consumer.Probe(ctx, b, binding, s.Store.HasMessage)
		if errors.Is(err, consumer.ErrUnproven) {
			list.Warn(name, err.Error(),
				Notice{Text: "Check again when the whole daemon runs and has no backlog, or is stopped."})
			continue
		}
		list.Judge(name, "a probe arrived", err, Notice{Text: fmt.Sprintf(
			"Make the durable topic exchange %s and the quorum queue %s, and bind them with #. "+
				"Or set `broker.declare: true`.", binding.Exchange, binding.Queue)})
	}
}
