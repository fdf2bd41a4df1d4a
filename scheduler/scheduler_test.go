package scheduler_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"

	"dfoimport/internal/broker"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
	"dfoimport/scheduler"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type fixture struct {
	t       *testing.T
	broker  broker.Broker
	redis   string
	board   *health.Board
	channel *amqp.Channel
	output  <-chan amqp.Delivery

	scheduler *scheduler.Scheduler
}

// newFixture reads the consumer's queue itself.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, broker: Broker(t), redis: Redis(t)}
	Check(t, f.broker.Connect(t.Context()))
	f.broker.Declare = false
	connection := Must(amqp.Dial(f.broker.URL))(t)
	t.Cleanup(func() { _ = connection.Close() })
	f.channel = Must(connection.Channel())(t)
	Check(t, f.channel.QueueUnbind(f.broker.ConsumerQueue, "#", f.broker.EventsExchange, nil))
	f.output = Must(f.channel.Consume(f.broker.ConsumerQueue, "", true, false, false, false, nil))(t)
	return f
}

func (f *fixture) start() (stop func()) {
	f.scheduler = Must(scheduler.New(f.broker, f.redis))(f.t)
	f.t.Cleanup(f.scheduler.Close)
	f.board = &health.Board{}
	return Background(f.t, f.scheduler.Daemon(f.board, true))
}

func (f *fixture) awaitReadiness(part string) {
	f.t.Helper()
	Eventually(f.t, "readiness says "+part, func() bool {
		answer := httptest.NewRecorder()
		f.board.ServeHTTP(answer, nil)
		return strings.Contains("\n"+answer.Body.String(), "\n"+part)
	})
}

func (f *fixture) publish(key string, bodies ...string) {
	publisher := f.broker.Publisher()
	defer publisher.Close()
	for _, body := range bodies {
		Check(f.t, publisher.Publish(f.t.Context(), f.broker.EventsExchange, message.Message{RoutingKey: key, ContentType: "text/plain", Body: []byte(body)}))
	}
}

func (f *fixture) next() (delivery amqp.Delivery) {
	f.t.Helper()
	select {
	case delivery = <-f.output:
	case <-time.After(2 * time.Minute):
		f.t.Fatal("nothing was published")
	}
	return delivery
}

func (f *fixture) client() *redis.Client {
	client := redis.NewClient(Must(redis.ParseURL(f.redis))(f.t))
	f.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (f *fixture) queue() string { return "dfoimport:/:" + f.broker.SchedulerQueue }

func (f *fixture) awaitTasks(count int) {
	f.t.Helper()
	inspector := asynq.NewInspectorFromRedisClient(f.client())
	Eventually(f.t, fmt.Sprint(count, " tasks wait"), func() bool {
		info, err := inspector.GetQueueInfo(f.queue())
		return err == nil && info.Size == count
	})
}

func TestTheSameBytesComeBackOnceAndNeverEarly(t *testing.T) {
	f := newFixture(t)
	due := time.Now().Add(4 * time.Second).Truncate(time.Second)
	body := fmt.Sprintf("{ \"z\": \"\xff\",\n \"nbf\": \"%d\" }", due.Unix())
	f.publish("no.example.thing", body, body, body)
	f.publish("last", fmt.Sprintf(`{"nbf": %d}`, due.Unix()+1))
	f.start()

	first := f.next()
	Equal(t, "early", time.Now().Before(due), false)
	Equal(t, "message", []string{string(first.Body), first.RoutingKey, first.Exchange, first.ContentType},
		[]string{body, "no.example.thing", f.broker.DelayedExchange, "text/plain"})
	Equal(t, "marked and persistent", first.Headers[broker.DelayedHeader] != nil && first.DeliveryMode == amqp.Persistent, true)
	Equal(t, "the next is no duplicate", f.next().RoutingKey, "last")
}

func TestOnlyAReadableNBFIsScheduled(t *testing.T) {
	f := newFixture(t)
	f.publish("key", `{}`, `{"nbf": null}`, `{"nbf": 1803855600000}`, `{"nbf": "soon"}`, `{"a": {"nbf": 1}}`, `junk`, `{"nbf": 253402300799}`, `{"nbf": 0}`)
	f.start()
	Equal(t, "one whose time has passed", string(f.next().Body), `{"nbf": 0}`)
	f.awaitTasks(1)
}

func TestAWrongBindingCannotLoop(t *testing.T) {
	f := newFixture(t)
	Check(t, f.channel.QueueBind(f.broker.SchedulerQueue, "#", f.broker.DelayedExchange, false, nil))
	f.start()
	f.publish("first", `{"nbf": 1}`)
	f.next()
	f.publish("last", fmt.Sprintf(`{"nbf": %d}`, time.Now().Unix()+2))
	Equal(t, "the next", f.next().RoutingKey, "last")
}

func TestATaskOutlivesARestartAndAnUnboundExchange(t *testing.T) {
	f := newFixture(t)
	Check(t, f.channel.QueueUnbind(f.broker.ConsumerQueue, "#", f.broker.DelayedExchange, nil))
	stop := f.start()
	f.publish("key", `{"nbf": 1}`)
	f.awaitReadiness("delayed exchange: rabbitmq, exchange " + f.broker.DelayedExchange + ": no queue is bound")
	stop()
	Check(t, f.channel.QueueBind(f.broker.ConsumerQueue, "#", f.broker.DelayedExchange, false, nil))
	f.start()
	Equal(t, "key", f.next().RoutingKey, "key")
}

// The type, the payload and the queue's name are what every later release must keep reading.
func TestAStoredTaskOfFormatOne(t *testing.T) {
	f := newFixture(t)
	task := asynq.NewTask("delayed-message:1", []byte(`{"nbf":1,"routing_key":"a2V5","content_type":"","body":"eyJuYmYiOjF9"}`))
	Must(asynq.NewClientFromRedisClient(f.client()).Enqueue(task, asynq.Queue(f.queue())))(t)
	f.start()
	delivery := f.next()
	Equal(t, "message", delivery.RoutingKey+" "+string(delivery.Body), `key {"nbf":1}`)
}

func TestMessagesWaitWhileRedisIsDown(t *testing.T) {
	f := newFixture(t)
	server := Own(servers.StartRedis(t.Context()))(t)
	f.redis = server.URL
	f.start()
	f.awaitReadiness("ready")
	server.Kill()
	f.publish("key", `{"nbf": 1}`)
	f.awaitReadiness("scheduler: cannot store")
	Check(t, server.Start(t.Context()))
	Equal(t, "key", f.next().RoutingKey, "key")
	f.awaitReadiness("ready")

	Equal(t, "faults", Must(f.scheduler.UnsafeSettings(t.Context()))(t), nil)
	Check(t, f.client().Do(t.Context(), "config", "set", "appendonly", "no", "maxmemory-policy", "allkeys-lru").Err())
	Equal(t, "faults", len(Must(f.scheduler.UnsafeSettings(t.Context()))(t)), 2)
}

func TestAFullRedisIsNotReady(t *testing.T) {
	f := newFixture(t)
	f.redis = Own(servers.StartRedis(t.Context()))(t).URL
	f.start()
	f.awaitReadiness("ready")
	Check(t, f.client().ConfigSet(t.Context(), "maxmemory", "1").Err())
	f.awaitReadiness("redis: redis: OOM")
}

// asUser starts the scheduler as a Redis user with these rights, and returns the administrator's client.
func (f *fixture) asUser(rights ...any) *redis.Client {
	f.redis = Own(servers.StartRedis(f.t.Context()))(f.t).URL
	administrator := f.client()
	Check(f.t, administrator.Do(f.t.Context(), append([]any{"acl", "setuser", "limited", "on", ">secret"}, rights...)...).Err())
	f.redis = strings.Replace(f.redis, "redis://", "redis://limited:secret@", 1)
	f.start()
	return administrator
}

func (f *fixture) refusals(administrator *redis.Client, command string) (count int) {
	stats := Must(administrator.InfoMap(f.t.Context(), "commandstats").Result())(f.t)["Commandstats"]["cmdstat_"+command]
	_, rest, _ := strings.Cut(stats, "rejected_calls=")
	_, _ = fmt.Sscanf(rest, "%d", &count)
	return count
}

func TestAUserWithoutChannelsLeaksNoConnections(t *testing.T) {
	f := newFixture(t)
	administrator := f.asUser("~asynq:*", "+@all")
	Eventually(t, "asynq has tried thrice", func() bool { return f.refusals(administrator, "subscribe") >= 3 })
	clients := Must(administrator.ClientList(t.Context()).Result())(t)
	Equal(t, "at most the last connection is left", strings.Count(clients, "cmd=subscribe") <= 1, true)
	f.publish("key", `{"nbf": 1}`)
	Equal(t, "key", f.next().RoutingKey, "key")
}

func TestARefusedSchedulerDoesNotSpin(t *testing.T) {
	f := newFixture(t)
	administrator := f.asUser("~*", "+@all", "-@scripting")
	f.awaitReadiness("redis: redis: NOPERM")
	Eventually(t, "it has pinged some times", func() bool { return f.refusals(administrator, "eval") >= 6 })
	Equal(t, "few other tries", f.refusals(administrator, "evalsha") < 200, true)
}
