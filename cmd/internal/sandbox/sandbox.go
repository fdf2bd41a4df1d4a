// Package sandbox is a whole installation around the real binary: a simulated DFØ and Orgreg, a
// configuration, and copies of the daemon. The demo, the end-to-end tests and the benchmarks run in one.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"

	"dfoimport/deploy"
	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/ops"
	"dfoimport/intermediate"
	"dfoimport/internal/broker"
	"dfoimport/internal/message"
	"dfoimport/orgreg/orgregsim"
)

// Sandbox is one installation. Set the exported fields, then call Open.
type Sandbox struct {
	Binary, Dir     string
	Database, Redis string
	Broker          broker.Broker
	// DFO and Orgreg are served behind one gateway.
	DFO, Orgreg http.Handler
	// DFOSettings are more lines for the dfo section, and Settings more for the whole file.
	DFOSettings, Settings string

	GatewayURL string
	ConfigPath string

	gateway   *httptest.Server
	publisher *broker.Publisher
}

// Gateway serves both simulators, as INTARK's gateway would.
func Gateway(dfo, orgreg http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/lonn/v1/", dfo)
	mux.Handle("/orgreg/", orgreg)
	return mux
}

// SourceConfig returns the configuration's sections for a Gateway. The dfo section comes last.
func SourceConfig(url string) string {
	return fmt.Sprintf(`orgreg:
  url: %s/orgreg/
  api_key: plaintext:%s
dfo:
  url: %s/lonn/v1/
  api_key: plaintext:%s
`, url, orgregsim.Key, url, dfosim.Key)
}

// Open starts the simulators, and writes the profile and the configuration to Dir.
func (s *Sandbox) Open() error {
	s.publisher = s.Broker.Publisher()
	s.gateway = httptest.NewServer(Gateway(s.DFO, s.Orgreg))
	s.GatewayURL = s.gateway.URL
	s.ConfigPath = filepath.Join(s.Dir, "dfoimport.yaml")
	if _, err := deploy.WriteProfile("university", s.Dir); err != nil {
		return err
	}
	return s.WriteConfig()
}

// WriteConfig writes the configuration again, after a change of settings.
func (s *Sandbox) WriteConfig() error { return os.WriteFile(s.ConfigPath, s.config(), 0o600) }

func (s *Sandbox) config() []byte {
	b := s.Broker
	return fmt.Appendf(nil, `profile: university/profile.yaml
database: %s
redis: %s
broker:
  url: %s
  declare: %t
  events_exchange: %s
  delayed_exchange: %s
  consumer_queue: %s
  scheduler_queue: %s
%s%s
%s
`, s.Database, s.Redis, b.URL, b.Declare, b.EventsExchange, b.DelayedExchange, b.ConsumerQueue, b.SchedulerQueue,
		SourceConfig(s.GatewayURL), s.DFOSettings, s.Settings)
}

// Close stops the simulators. Stop the daemons first.
func (s *Sandbox) Close() {
	s.publisher.Close()
	s.gateway.CloseClientConnections()
	s.gateway.Close()
}

// Event returns DFØ's message about an employee.
func Event(id intermediate.ID) string { return fmt.Sprintf(`{"id": "%08d", "uri": "dfo:ansatte"}`, id) }

// Publish sends bodies to the events exchange, as DFØ would.
func (s *Sandbox) Publish(ctx context.Context, bodies ...string) error {
	for batch := range slices.Chunk(bodies, broker.MaxInFlight) {
		messages := make([]message.Message, len(batch))
		for i, body := range batch {
			messages[i] = message.Message{RoutingKey: "dfo.event", Body: []byte(body)}
		}
		if err := s.publisher.Publish(ctx, s.Broker.EventsExchange, messages...); err != nil {
			return err
		}
	}
	return nil
}

// Command prepares a run of the binary with this installation's configuration.
func (s *Sandbox) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.Binary, args...) //nolint:gosec // Our own binary.
	command.Env = append(os.Environ(), "DFOIMPORT_CONFIG="+s.ConfigPath)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return command
}

// Run returns a command's standard output. An error holds its standard error.
func (s *Sandbox) Run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := s.Command(ctx, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("dfoimport %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(output), err
}

// Status runs the status command.
func (s *Sandbox) Status(ctx context.Context) (status ops.Status, err error) {
	output, err := s.Run(ctx, "status", "--json")
	if err == nil {
		err = json.Unmarshal([]byte(output), &status)
	}
	return status, err
}
