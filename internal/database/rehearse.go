package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

// Rehearse runs work on one moment of the database, and drops its writes. It takes no locks, and so
// keeps no writer waiting. The work must not read what it has written.
func (db *DB) Rehearse(ctx context.Context, work func(*Tx) error) error {
	sqlTx, err := db.BeginLongRead(ctx)
	if err != nil {
		return Classify(err)
	}
	defer func() { _ = sqlTx.Rollback() }()
	return Classify(work(&Tx{Client: db.client(rehearsal{watchedTx{sqlTx}}), db: db}))
}

type rehearsal struct{ watchedTx }

func (rehearsal) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return driver.RowsAffected(0), nil
}
