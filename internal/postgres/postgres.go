// Package postgres opens connections that cannot hang, and has the few helpers that batch SQL needs.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"net"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

const (
	statementTimeout = 2 * time.Minute
	// ioTimeout ends a wait for a frozen server, which a context cannot: pq only sends it a cancel request.
	ioTimeout = statementTimeout + 10*time.Second
	poolSize  = 8
)

// Open returns a pool for the URL. It connects when first used. Of several hosts, it takes one that can be written to.
func Open(url string) (*sqlx.DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if len(config.Multi) > 0 {
		return openWritable(config)
	}
	return open(config)
}

// OpenWritable is Open for a process that lasts. It takes no connection that is read-only, since that one would
// stay so after the database has stopped being.
func OpenWritable(url string) (*sqlx.DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	return openWritable(config)
}

func openWritable(config pq.Config) (*sqlx.DB, error) {
	config.TargetSessionAttrs = cmp.Or(config.TargetSessionAttrs, pq.TargetSessionAttrsReadWrite)
	return open(config)
}

func open(config pq.Config) (*sqlx.DB, error) {
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	config.FallbackApplicationName = "dfoimport"
	settings := map[string]string{
		"statement_timeout": fmt.Sprint(statementTimeout.Milliseconds()),
		// Frees the locks of a copy that froze or lost its network, in time for another to take over.
		"idle_in_transaction_session_timeout": "15s",
		// Compiling takes longer than any of our statements.
		"jit": "off",
	}
	maps.Copy(settings, config.Runtime)
	config.Runtime = settings
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	connector.Dialer(dialer{})
	db := sqlx.NewDb(sql.OpenDB(connector), "postgres")
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	return db, nil
}

// Transact commits what work does, or none of it. A commit that fails may still have happened.
func Transact(ctx context.Context, db *sqlx.DB, work func(*sqlx.Tx) error) error {
	tx, err := db.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Does nothing after a commit.
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Select returns the rows of a query. A struct's fields are its columns, by their db tags or else in lower case.
func Select[T any](ctx context.Context, db sqlx.QueryerContext, query string, parameters ...any) ([]T, error) {
	var rows []T
	if err := sqlx.SelectContext(ctx, db, &rows, query, parameters...); err != nil {
		return nil, err
	}
	return rows, nil
}

type dialer struct{}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d dialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return d.DialContext(ctx, network, address)
}

func (dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	keepAlive := net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}
	conn, err := (&net.Dialer{KeepAliveConfig: keepAlive}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &deadlineConn{Conn: conn}, nil
}

// deadlineConn gives each read and write ioTimeout, except while pq has set a deadline for connecting.
type deadlineConn struct {
	net.Conn
	connecting bool
}

func (c *deadlineConn) SetDeadline(t time.Time) error {
	c.connecting = !t.IsZero()
	return c.Conn.SetDeadline(t)
}

func (c *deadlineConn) Read(p []byte) (int, error) {
	c.extend()
	return c.Conn.Read(p)
}

func (c *deadlineConn) Write(p []byte) (int, error) {
	c.extend()
	return c.Conn.Write(p)
}

func (c *deadlineConn) extend() {
	if !c.connecting {
		_ = c.Conn.SetDeadline(time.Now().Add(ioTimeout)) // If it fails, so does the I/O that follows.
	}
}
