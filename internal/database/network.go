package database

import (
	"context"
	"database/sql/driver"
	"net"
	"time"

	"github.com/lib/pq"
)

// cancelGrace is how long PostgreSQL has to answer once nobody waits for the answer.
const cancelGrace = time.Second

// boundedConnector makes PostgreSQL connections that cannot outlast their caller's context for long.
// lib/pq only asks the server to cancel and goes on reading, which on a dead network is for ever.
type boundedConnector struct{ address string }

func (boundedConnector) Driver() driver.Driver { return pq.Driver{} }

func (c boundedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	connector, err := pq.NewConnector(c.address)
	if err != nil {
		return nil, err
	}
	dialer := &socketDialer{}
	connector.Dialer(dialer)
	conn, err := preparingConnector{connector}.Connect(ctx)
	if err != nil {
		return nil, err
	}
	dialer.connected = true
	return &boundedConn{driverConn: conn.(driverConn), socket: dialer.socket}, nil
}

// socketDialer dials for one connection: first its socket, and later its requests to cancel.
type socketDialer struct {
	net.Dialer
	socket    net.Conn
	connected bool
}

func (d *socketDialer) DialContext(ctx context.Context, network, address string) (socket net.Conn, err error) {
	if !d.connected {
		d.socket, err = d.Dialer.DialContext(ctx, network, address)
		return d.socket, err
	}
	ctx, cancel := context.WithTimeout(ctx, cancelGrace)
	defer cancel()
	if socket, err = d.Dialer.DialContext(ctx, network, address); err == nil {
		time.AfterFunc(cancelGrace, func() { _ = socket.Close() })
	}
	return socket, err
}

// DialTimeout completes pq.Dialer, but lib/pq prefers DialContext.
func (d *socketDialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return d.DialContext(ctx, network, address)
}

// boundedConn watches a context from the first call until it returns to the pool, which covers rows and commits too.
type boundedConn struct {
	driverConn
	socket  net.Conn
	unwatch func() bool
}

func (c *boundedConn) watch(ctx context.Context) {
	if c.unwatch == nil {
		c.unwatch = context.AfterFunc(ctx, c.expire)
	}
}

func (c *boundedConn) expire() { _ = c.socket.SetDeadline(time.Now().Add(cancelGrace)) }

// IsValid is called on the way back to the pool, which a connection with a deadline must not enter.
func (c *boundedConn) IsValid() bool {
	expired := c.unwatch != nil && !c.unwatch()
	c.unwatch = nil
	return !expired && c.driverConn.IsValid()
}

func (c *boundedConn) Close() error {
	if c.unwatch == nil || c.unwatch() {
		c.expire()
	}
	return c.driverConn.Close()
}

func (c *boundedConn) Ping(ctx context.Context) error {
	c.watch(ctx)
	return c.driverConn.Ping(ctx)
}

func (c *boundedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	c.watch(ctx)
	return c.driverConn.BeginTx(ctx, options)
}

func (c *boundedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	c.watch(ctx)
	return c.driverConn.QueryContext(ctx, query, args)
}

func (c *boundedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	c.watch(ctx)
	return c.driverConn.ExecContext(ctx, query, args)
}
