// Package servers starts throw-away PostgreSQL, Redis and RabbitMQ servers on loopback, for the demo and
// the tests. Each has its own directory and ports, and dies with the process that started it.
package servers

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"dfoimport/internal/health"
)

const (
	startTimeout = 90 * time.Second
	stopTimeout  = 15 * time.Second
)

// Server is one running server.
type Server struct {
	URL string
	// Dir holds its data and its log.
	Dir string

	program []string
	env     []string
	user    *syscall.Credential
	ready   func(context.Context) bool
	// helper must outlive the server.
	helper *Server

	process *os.Process
	exited  chan struct{}
}

func newServer(name string) (*Server, error) {
	dir, err := os.MkdirTemp("", "dfoimport-"+name+"-")
	return &Server{Dir: dir}, err
}

// FreeAddress returns a loopback port that nobody listens on, below the range of outgoing connections.
func FreeAddress() (address, port string) {
	for {
		port = strconv.Itoa(12000 + rand.IntN(20000)) //nolint:gosec // Only spreads the choice.
		address = "127.0.0.1:" + port
		if listener, err := net.Listen("tcp", address); err == nil {
			_ = listener.Close()
			return address, port
		}
	}
}

func accepts(address string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return err == nil && conn.Close() == nil
	}
}

// find returns the last match of the patterns, which is the newest version, or else the program on the PATH.
func find(program string, directories ...string) (string, error) {
	for _, directory := range directories {
		if matches, _ := filepath.Glob(filepath.Join(directory, program)); directory != "" && len(matches) > 0 {
			return slices.Max(matches), nil
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not installed; install postgresql, redis-server and rabbitmq-server, or let `make demo` do it", program)
	}
	return path, nil
}

func (s *Server) command(ctx context.Context, program ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program[0], program[1:]...) //nolint:gosec // Our own server programs.
	command.Dir = s.Dir
	// A small environment, so that no PG or RABBITMQ variable points the server at somebody's real data.
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.Dir, "LANG=C.UTF-8"}, s.env...)
	// In a group of its own, Ctrl-C reaches only us, and we stop things in order.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL, Credential: s.user}
	return command
}

// started returns the server once it runs, and cleans up if it does not.
func (s *Server) started(ctx context.Context, err error) (*Server, error) {
	if err == nil {
		err = s.Start(ctx)
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// Start runs the server, on the same ports and data if it has run before, and waits until it answers.
func (s *Server) Start(ctx context.Context) error {
	logPath := filepath.Join(s.Dir, "server.log")
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	command := s.command(context.WithoutCancel(ctx), s.program...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = command.Process, exited
	go func() {
		_ = command.Wait()
		close(exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !s.ready(ctx) {
		if !s.isRunning() || !health.Sleep(ctx, 25*time.Millisecond) {
			output, _ := os.ReadFile(logPath)
			return fmt.Errorf("%s did not start: %w\n%s", s.program[0], cmp.Or(ctx.Err(), os.ErrProcessDone), output[max(0, len(output)-2000):])
		}
	}
	return nil
}

func (s *Server) isRunning() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.process != nil
	}
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if !s.isRunning() {
		return
	}
	s.Freeze() // So that it starts no more children.
	family := s.signal(syscall.SIGKILL)
	<-s.exited
	// PostgreSQL does not start again while an old backend holds its shared memory.
	for deadline := time.Now().Add(stopTimeout); slices.ContainsFunc(family, isAlive) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

// Freeze stops the server without closing its connections.
func (s *Server) Freeze() { s.signal(syscall.SIGSTOP) }

// Thaw lets a frozen server go on.
func (s *Server) Thaw() { s.signal(syscall.SIGCONT) }

// Remove ends the server and deletes its data.
func (s *Server) Remove() {
	if s.isRunning() && filepath.Base(s.program[0]) == "postgres" {
		// Lets it give back its shared memory.
		s.Thaw()
		_ = s.process.Signal(syscall.SIGQUIT)
		select {
		case <-s.exited:
		case <-time.After(stopTimeout):
		}
	}
	s.Kill()
	if s.helper != nil {
		s.helper.Remove()
	}
	_ = os.RemoveAll(s.Dir)
}

// signal reaches the server's own descendants too: PostgreSQL's leave its process group.
func (s *Server) signal(signal syscall.Signal) (family []int) {
	if !s.isRunning() {
		return nil
	}
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			_, parent := processStatus(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	family = []int{s.process.Pid}
	for i := 0; i < len(family); i++ {
		_ = syscall.Kill(family[i], signal)
		family = append(family, children[family[i]]...)
	}
	return family
}

func isAlive(pid int) bool {
	state, _ := processStatus(pid)
	return state != "" && state != "Z"
}

func processStatus(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[strings.LastIndex(string(stat), ")")+1:]), &state, &parent)
	return state, parent
}
