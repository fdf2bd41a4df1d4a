package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"dfoimport/internal/servers"
)

// Daemon is one running copy.
type Daemon struct {
	*exec.Cmd
	LogPath string
	address string
}

// Start starts a copy of the daemon, on a port of its own.
func (s *Sandbox) Start(ctx context.Context, args ...string) (*Daemon, error) {
	address, port := servers.FreeAddress()
	base := filepath.Join(s.Dir, "daemon-"+port)
	if err := os.WriteFile(base+".yaml", append(s.config(), "listen: "+address+"\n"...), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(base + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := s.Command(context.WithoutCancel(ctx), append([]string{"run", "--config", base + ".yaml"}, args...)...)
	command.Stderr = log
	return &Daemon{command, log.Name(), address}, command.Start()
}

// StartConsole starts the web console, and returns the link that it prints. That is "" if it has a provider.
func (s *Sandbox) StartConsole(ctx context.Context, args ...string) (console *Daemon, link string, err error) {
	log, err := os.CreateTemp(s.Dir, "console-*.log")
	if err != nil {
		return nil, "", err
	}
	defer log.Close()
	command := s.Command(context.WithoutCancel(ctx), append([]string{"console"}, args...)...)
	command.Stderr = log
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, "", err
	}
	console = &Daemon{Cmd: command, LogPath: log.Name()}
	if err := command.Start(); err != nil || slices.Contains(args, "--require-provider") {
		return console, "", err
	}
	if _, err := fmt.Fscanln(output, &link); err != nil {
		why, _ := os.ReadFile(log.Name())
		return nil, "", fmt.Errorf("the console printed no link: %s", why)
	}
	return console, link, nil
}

// Get returns the status and the text of one of the daemon's pages. The status is 0 if it does not answer.
func (d *Daemon) Get(ctx context.Context, path string) (status int, text string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+d.address+path, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// IsReady asks /readyz.
func (d *Daemon) IsReady(ctx context.Context) bool {
	status, _ := d.Get(ctx, "/readyz")
	return status == http.StatusOK
}

// Stop sends a signal, and returns how the daemon ended. Stopping it again does nothing.
func (d *Daemon) Stop(signal syscall.Signal) error {
	if d.ProcessState != nil {
		return nil
	}
	_ = d.Process.Signal(signal)
	return d.Wait()
}
