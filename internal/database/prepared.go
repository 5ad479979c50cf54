package database

import (
	"context"
	"database/sql/driver"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	preparedPerConnection = 128
	// maxPreparedLength leaves out ent's bulk statements, which are large and rarely the same twice.
	maxPreparedLength = 20_000
)

// preparingConnector makes connections that keep their statements prepared. ent
// sends SQL text every time, and parsing and planning it costs more than running it.
type preparingConnector struct{ driver.Connector }

// driverConn is what both lib/pq and SQLite implement.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type preparingConn struct {
	driverConn
	prepared *simplelru.LRU[string, driverStmt]
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	prepared, err := simplelru.NewLRU(preparedPerConnection, func(_ string, stmt driverStmt) { _ = stmt.Close() })
	if err != nil {
		return nil, err
	}
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(driverConn), prepared}, nil
}

func (c *preparingConn) statement(ctx context.Context, query string) (driverStmt, error) {
	if stmt, ok := c.prepared.Get(query); ok {
		return stmt, nil
	}
	stmt, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	full := stmt.(driverStmt)
	c.prepared.Add(query, full)
	return full, nil
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if len(query) > maxPreparedLength {
		return c.driverConn.QueryContext(ctx, query, args)
	}
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args)
}

func (c *preparingConn) ExecContext(
	ctx context.Context, query string, args []driver.NamedValue,
) (driver.Result, error) {
	if len(query) > maxPreparedLength {
		return c.driverConn.ExecContext(ctx, query, args)
	}
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args)
}

// Close ends the statements first: SQLite keeps its file open while any is left.
func (c *preparingConn) Close() error {
	c.prepared.Purge()
	return c.driverConn.Close()
}
