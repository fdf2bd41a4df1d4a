package consumer_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dfoimport/consumer"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/importer/importertest"
	"dfoimport/hrimport/store"
	"dfoimport/internal/broker"
	"dfoimport/internal/health"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

type fixture struct {
	t        *testing.T
	broker   broker.Broker
	database string
	store    *store.Store
	importer *importer.Importer
	board    *health.Board
}

func newFixture(t *testing.T, b broker.Broker) *fixture {
	t.Helper()
	site := importertest.New(t, 0)
	return &fixture{t: t, broker: b, database: site.Database, store: site.Store, importer: site.Importer}
}

func (f *fixture) start(readiness string) (stop func()) {
	f.t.Helper()
	f.board = &health.Board{}
	stop = Background(f.t, consumer.Daemon(f.broker, f.importer, f.board))
	f.awaitReadiness(readiness)
	return stop
}

func (f *fixture) awaitReadiness(start string) {
	f.t.Helper()
	Eventually(f.t, "readiness says "+start, func() bool {
		answer := httptest.NewRecorder()
		f.board.ServeHTTP(answer, nil)
		return strings.HasPrefix(answer.Body.String(), start)
	})
}

func (f *fixture) publish(count int, fields string) {
	f.t.Helper()
	publisher := f.broker.Publisher()
	defer publisher.Close()
	var messages []message.Message
	for id := range count {
		messages = append(messages, message.Message{RoutingKey: "dfo", Body: fmt.Appendf(nil, `{"id": %d, "uri": "dfo:ansatte"%s}`, id+1, fields)})
	}
	Check(f.t, publisher.Publish(f.t.Context(), f.broker.EventsExchange, messages...))
}

func (f *fixture) awaitJournal(count int) {
	f.t.Helper()
	Eventually(f.t, fmt.Sprint("the journal has ", count), func() bool { return Query[int](f.t, f.database, `SELECT count(*) FROM journal`)[0] == count })
}

func (f *fixture) awaitQueue(queue string, count int) {
	f.t.Helper()
	Eventually(f.t, fmt.Sprint(queue, " has ", count), func() bool {
		state, err := f.broker.Inspect(f.t.Context(), queue)
		return err == nil && state.Messages == count
	})
}

func TestNothingIsAcknowledgedBeforeItIsStored(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Broker(t))
	stop := f.start("ready")
	Exec(t, f.database, `ALTER TABLE journal RENAME TO away`)
	f.publish(700, "")
	f.awaitReadiness("not ready\nconsumer: cannot store messages")
	stop()
	f.awaitQueue(f.broker.ConsumerQueue, 700)

	stop = f.start("not ready\nconsumer: cannot store messages")
	Exec(t, f.database, `ALTER TABLE away RENAME TO journal`)
	f.awaitJournal(700)
	stop()
	f.awaitQueue(f.broker.ConsumerQueue, 0)
	Equal(t, "origin", Query[string](t, f.database, `SELECT DISTINCT exchange || ' ' || routing_key FROM journal`), []string{f.broker.EventsExchange + " dfo"})
}

func TestWakeUpsLeaveThroughTheOutbox(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Broker(t))
	f.start("ready")
	f.publish(600, fmt.Sprintf(`, "gyldigEtter": "%d-06-01"`, time.Now().Year()+2))
	f.awaitJournal(3 * 600)
	f.awaitQueue(f.broker.SchedulerQueue, 3*600)
	Eventually(t, "the outbox is empty", func() bool { return Must(f.store.Status(t.Context()))(t).Outbox == 0 })
}

func TestATopologyThatSomeoneElseOwns(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Broker(t))
	f.broker.Declare = false
	b := f.broker
	f.start("not ready\nconsumer: rabbitmq, queue " + b.ConsumerQueue)
	// As INTARK's portal makes it: one exchange, and one queue of another type than ours.
	portal := func(channel *amqp.Channel) error {
		Check(t, channel.ExchangeDeclare(b.EventsExchange, "topic", true, false, false, false, nil))
		Must(channel.QueueDeclare(b.ConsumerQueue, true, false, false, false, nil))(t)
		return channel.QueueBind(b.ConsumerQueue, "#", b.EventsExchange, false, nil)
	}
	Check(t, b.Do(t.Context(), portal))
	f.publish(3, "")
	f.awaitJournal(3)

	Check(t, b.Do(t.Context(), func(channel *amqp.Channel) error {
		_, err := channel.QueueDelete(b.ConsumerQueue, false, false, false)
		return err
	}))
	f.awaitReadiness("not ready")
	Check(t, b.Do(t.Context(), portal))
	f.publish(3, "")
	f.awaitJournal(6)

	bindings := b.Bindings()
	Check(t, consumer.Probe(t.Context(), b, bindings[0], f.store.HasMessage))
	Fails(t, consumer.Probe(t.Context(), b, bindings[1], f.store.HasMessage), "no queue '"+b.SchedulerQueue)
	Fails(t, consumer.Probe(t.Context(), b, bindings[2], f.store.HasMessage), "no exchange '"+b.DelayedExchange)
}

func TestProbeFindsAMissingBindingWithNoDaemonRunning(t *testing.T) {
	t.Parallel()
	b := Broker(t)
	Check(t, b.Connect(t.Context()))
	for _, binding := range b.Bindings() {
		Check(t, consumer.Probe(t.Context(), b, binding, nil))
	}
	Check(t, b.Do(t.Context(), func(channel *amqp.Channel) error {
		return channel.QueueUnbind(b.SchedulerQueue, "#", b.EventsExchange, nil)
	}))
	Fails(t, consumer.Probe(t.Context(), b, b.Bindings()[1], nil), "did not arrive")
}
