package e2e

import (
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"dfoimport/cmd/internal/sandbox"
	"dfoimport/dfo"
	"dfoimport/dfo/dfotest"
	"dfoimport/internal/message"
	. "dfoimport/internal/testenv"
)

func TestAQueueLosesOnlyWhatIsJournaled(t *testing.T) {
	t.Parallel()
	i := install(t, &sandbox.Sandbox{DFO: dfotest.New()})
	i.run("status")
	connection := Must(amqp.Dial(i.Broker.URL))(t)
	defer connection.Close()
	channel := Must(connection.Channel())(t)
	queue := Must(channel.QueueDeclare(i.Broker.ConsumerQueue+"_dead", true, false, false, false, nil))(t).Name
	for _, body := range []string{sandbox.Event(1), sandbox.Event(2), "unreadable"} {
		Check(t, channel.PublishWithContext(t.Context(), "", queue, false, false, amqp.Publishing{Body: []byte(body)}))
	}
	awaitQueued := func(what string, count int) {
		Eventually(t, what, func() bool { return Must(i.Broker.Inspect(t.Context(), queue))(t).Messages == count })
	}
	awaitQueued("they are queued", 3)

	i.run("replay", "--queue", queue, "--dry-run")
	awaitQueued("a dry run takes none", 3)
	Exec(t, i.Database, `ALTER TABLE journal ADD CONSTRAINT refuses CHECK (false)`)
	_, err := i.Run(t.Context(), "replay", "--queue", queue)
	Fails(t, err, "refuses")
	awaitQueued("what is not journaled goes back", 3)

	Exec(t, i.Database, `ALTER TABLE journal DROP CONSTRAINT refuses`)
	i.run("replay", "--queue", queue)
	Check(t, connection.Close())
	Equal(t, "journaled", Query[string](t, i.Database, `SELECT state FROM journal ORDER BY id`), []string{"accepted", "accepted", "parked"})
	_, err = i.Run(t.Context(), "replay", "--queue", queue, "--dry-run", "--json")
	Check(t, err)
	awaitQueued("none is left", 0)
}

func TestWhatTheMessageSchemaAllowsIsRead(t *testing.T) {
	t.Parallel()
	schema := Must(jsonschema.NewCompiler().Compile(WriteFile(t, t.TempDir(), "schema.json", dfo.MessageSchema)))(t)
	for body, isValid := range map[string]bool{
		`{"id": "00123456", "uri": "dfo:ansatte", "gyldigEtter": "20270801", "nbf": "1803855600"}`: true,
		`{"id": 999999999, "uri": "dfo:stillinger", "gyldigEtter": "", "nbf": 253402300799}`:       true,
		`{"uri": "dfo:organisasjoner", "nbf": null}`:                                               true,
		`{"uri": "dfo:ansatte"}`:                                       false,
		`{"id": 0, "uri": "dfo:ansatte"}`:                              false,
		`{"id": 1, "uri": "dfo:ansatte", "nbf": 1803855600000}`:        false,
		`{"id": 1, "uri": "dfo:ansatte", "gyldigEtter": "01.08.2027"}`: false,
	} {
		value := Must(jsonschema.UnmarshalJSON(strings.NewReader(body)))(t)
		event, err := dfo.ParseEvent(message.Message{Body: []byte(body)})
		isRead := err == nil && !event.IsValidFromUnreadable
		Equal(t, "valid and read: "+body, []bool{schema.Validate(value) == nil, isRead}, []bool{isValid, isValid})
	}
}
