package database

import (
	"context"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
)

// entDriver runs ent on a pool or a transaction that this package owns.
type entDriver struct {
	*entsql.Driver
	db *DB
}

func (db *DB) client(conn entsql.ExecQuerier) *ent.Client {
	return ent.NewClient(ent.Driver(entDriver{entsql.NewDriver(db.source.dialect, entsql.Conn{ExecQuerier: conn}), db}))
}

func (d entDriver) Exec(ctx context.Context, query string, args, result any) error {
	d.db.statements.Add(1)
	return d.Driver.Exec(ctx, query, args, result)
}

func (d entDriver) Query(ctx context.Context, query string, args, rows any) error {
	d.db.statements.Add(1)
	return d.Driver.Query(ctx, query, args, rows)
}

// Tx keeps ent from opening transactions of its own inside Write's.
func (d entDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }
