package database

import (
	"context"
	"database/sql"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
)

// entDriver runs ent on a pool or a transaction that this package owns.
type entDriver struct {
	*entsql.Driver
	db *DB
}

// Builder writes statements in the database's dialect.
func (db *DB) Builder() *entsql.DialectBuilder { return entsql.Dialect(db.source.dialect) }

func (db *DB) client(conn entsql.ExecQuerier) *ent.Client {
	return ent.NewClient(ent.Driver(entDriver{entsql.NewDriver(db.source.dialect, entsql.Conn{ExecQuerier: conn}), db}))
}

func (d entDriver) Exec(ctx context.Context, query string, args, result any) error {
	span := d.db.observe(ctx, query, args)
	return span.end(d.Driver.Exec(ctx, query, args, result))
}

func (d entDriver) Query(ctx context.Context, query string, args, rows any) error {
	span := d.db.observe(ctx, query, args)
	return span.end(d.Driver.Query(ctx, query, args, rows))
}

func (d entDriver) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	span := d.db.observe(ctx, query, args)
	result, err := d.Driver.ExecContext(ctx, query, args...)
	return result, span.end(err)
}

func (d entDriver) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	span := d.db.observe(ctx, query, args)
	rows, err := d.Driver.QueryContext(ctx, query, args...)
	return rows, span.end(err)
}

// Tx keeps ent from opening transactions of its own inside Write's.
func (d entDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }

// Trace passes each later statement to a function, so that tests can ask for its plan.
func (db *DB) Trace(statement func(query string, args []any)) { db.trace.Store(&statement) }

func (db *DB) observe(ctx context.Context, query string, args any) statementSpan {
	db.statements.Add(1)
	if trace := db.trace.Load(); trace != nil {
		list, _ := args.([]any)
		(*trace)(query, list)
	}
	return db.startSpan(ctx, query)
}
