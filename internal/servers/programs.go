package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"

	"dfoimport/internal/postgres"
)

// StartPostgres starts a server whose superuser is postgres, with no password. Commits are durable.
func StartPostgres(ctx context.Context) (*Server, error) {
	initdb, err := find("initdb", "/usr/lib/postgresql/*/bin")
	if err != nil {
		return nil, err
	}
	s, err := newServer("postgres")
	if err != nil {
		return nil, err
	}
	address, port := FreeAddress()
	data := filepath.Join(s.Dir, "data")
	s.URL = "postgres://postgres@" + address + "/postgres?sslmode=disable"
	s.program = []string{
		filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-p", port,
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=300",
		"-c", "dynamic_shared_memory_type=mmap",
	}
	s.ready = func(ctx context.Context) bool {
		db, err := postgres.Open(s.URL)
		return err == nil && errors.Join(db.PingContext(ctx), db.Close()) == nil
	}
	if err = s.leaveRoot(); err == nil {
		err = s.run(ctx, initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
	}
	return s.started(ctx, err)
}

// leaveRoot is for PostgreSQL, which refuses to run as root.
func (s *Server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.ParseUint(nobody.Uid, 10, 31)
	gid, _ := strconv.ParseUint(nobody.Gid, 10, 31)
	s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.Dir, int(uid), int(gid))
}

// CreateDatabase makes an empty database on a PostgreSQL server, and returns its URL.
func (s *Server) CreateDatabase(ctx context.Context, name string) (string, error) {
	db, err := postgres.Open(s.URL)
	if err != nil {
		return "", err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, "CREATE DATABASE "+name)
	return strings.Replace(s.URL, "/postgres?", "/"+name+"?", 1), err
}

// StartRedis starts a server with the settings that the scheduler needs.
func StartRedis(ctx context.Context) (*Server, error) {
	program, err := find("redis-server")
	if err != nil {
		return nil, err
	}
	s, err := newServer("redis")
	if err != nil {
		return nil, err
	}
	address, port := FreeAddress()
	s.URL = "redis://" + address + "/0"
	s.program = []string{
		program, "--bind", "127.0.0.1", "--port", port, "--dir", s.Dir, "--save", "",
		"--appendonly", "yes", "--maxmemory-policy", "noeviction",
	}
	s.ready = func(ctx context.Context) bool {
		client := redis.NewClient(&redis.Options{Addr: address})
		defer client.Close()
		return accepts(address)(ctx) && client.Ping(ctx).Err() == nil
	}
	return s.started(ctx, nil)
}

// StartRabbitMQ starts a broker, with more lines for its configuration. RABBITMQ_BIN names the folder of
// another release's scripts.
func StartRabbitMQ(ctx context.Context, settings ...string) (*Server, error) {
	// The script on Debian's PATH is a wrapper that switches to the system's user and data.
	program, err := find("rabbitmq-server", os.Getenv("RABBITMQ_BIN"), "/usr/lib/rabbitmq/bin")
	if err != nil {
		return nil, err
	}
	// Without a port mapper of our own, Erlang leaves one behind that listens on every interface.
	mapper, mapperPort, err := startPortMapper(ctx)
	if err != nil {
		return nil, err
	}
	s, err := newServer("rabbitmq")
	s.helper = mapper
	address, _ := FreeAddress()
	_, distributionPort := FreeAddress()
	s.URL, s.program, s.ready = "amqp://guest:guest@"+address+"/", []string{program}, accepts(address)
	const loopback = "-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false"
	s.env = []string{
		"ERL_EPMD_PORT=" + mapperPort, "RABBITMQ_NODENAME=dfoimport@localhost", "RABBITMQ_DIST_PORT=" + distributionPort,
		"RABBITMQ_MNESIA_BASE=" + s.Dir + "/data", "RABBITMQ_LOG_BASE=" + s.Dir, "RABBITMQ_CONFIG_FILE=" + s.Dir + "/rabbitmq.conf",
		"RABBITMQ_CONF_ENV_FILE=" + s.Dir + "/env", "RABBITMQ_ENABLED_PLUGINS_FILE=" + s.Dir + "/plugins",
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + s.Dir + "/advanced.config",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=" + loopback + " +sbwt none +sbwtdcpu none +sbwtdio none", "RABBITMQ_CTL_ERL_ARGS=" + loopback,
		"RUNNING_UNDER_SYSTEMD=true", // Makes the script exec the VM.
	}
	if err == nil {
		config := strings.Join(append(settings, "listeners.tcp.1 = "+address), "\n") + "\n"
		err = os.WriteFile(s.Dir+"/rabbitmq.conf", []byte(config), 0o600)
	}
	return s.started(ctx, err)
}

func startPortMapper(ctx context.Context) (mapper *Server, port string, err error) {
	program, err := find("epmd")
	if err != nil {
		return nil, "", err
	}
	if mapper, err = newServer("epmd"); err != nil {
		return nil, "", err
	}
	address, port := FreeAddress()
	mapper.program, mapper.ready = []string{program, "-address", "127.0.0.1", "-port", port}, accepts(address)
	mapper, err = mapper.started(ctx, nil)
	return mapper, port, err
}

// Control runs rabbitmqctl on a broker.
func (s *Server) Control(ctx context.Context, arguments ...string) error {
	return s.run(ctx, append([]string{filepath.Join(filepath.Dir(s.program[0]), "rabbitmqctl")}, arguments...)...)
}

func (s *Server) run(ctx context.Context, program ...string) error {
	if output, err := s.command(ctx, program...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program[0], err, output)
	}
	return nil
}
