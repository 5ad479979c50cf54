package database

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
)

const (
	maxTries    = 5
	maxLockWait = 30 * time.Second
	turnLength  = 10 * time.Millisecond
	// pauseLength lets in a waiting SQLite writer of another process, which tries at least every 2 ms.
	pauseLength = 5 * time.Millisecond
)

// writeOptions names the level that row locks rely on: a statement after a lock must see what the last holder wrote.
var writeOptions = &sql.TxOptions{Isolation: sql.LevelReadCommitted}

// Tx is one write transaction.
type Tx struct {
	*ent.Client
	db     *DB
	locks  bool // whether its queries lock rows
	public bool
	queued insertions
}

// Write runs work in a transaction and commits it if work returns nil.
//
// When work loses a race (a constraint or a deadlock stops it), it runs again and
// sees what the winner stored. So work must not keep state from an earlier run.
func (db *DB) Write(ctx context.Context, work func(*Tx) error) error {
	for try := 1; ; try++ {
		err := db.writeOnce(ctx, work)
		if try == maxTries || !lostRace(err) {
			return Classify(err)
		}
		if err := sleep(ctx, rand.N(time.Duration(try)*turnLength)); err != nil {
			return err
		}
	}
}

// Writing is Write for work with a result.
func Writing[T any](ctx context.Context, db *DB, work func(*Tx) (T, error)) (T, error) {
	var result, none T
	err := db.Write(ctx, func(tx *Tx) (err error) {
		result, err = work(tx)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

func (db *DB) writeOnce(ctx context.Context, work func(*Tx) error) error {
	span := db.startSpan(ctx, "BEGIN")
	sqlTx, err := db.begin(ctx)
	if span.end(err) != nil {
		return err
	}
	defer func() { _ = sqlTx.Rollback() }()
	tx := &Tx{Client: db.client(watchedTx{sqlTx}), db: db, locks: db.source.isPostgres()}
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	span = db.startSpan(ctx, "COMMIT")
	err = span.end(sqlTx.Commit())
	if tx.public { // even on an error, which does not prove that the commit failed
		db.publicChanges.Add(1)
	}
	return err
}

// watchedTx spares each statement a goroutine that watches its context. The transaction watches that already.
type watchedTx struct{ *sql.Tx }

func (tx watchedTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	result, err := tx.Tx.ExecContext(context.WithoutCancel(ctx), query, args...)
	return result, orEnded(ctx, err)
}

func (tx watchedTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	rows, err := tx.Tx.QueryContext(context.WithoutCancel(ctx), query, args...)
	return rows, orEnded(ctx, err)
}

// orEnded names the cause when a statement fails because its transaction's context has ended.
func orEnded(ctx context.Context, err error) error {
	if errors.Is(err, sql.ErrTxDone) && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (db *DB) begin(ctx context.Context) (*sql.Tx, error) {
	giveUp, silences := time.Now().Add(maxLockWait), db.source.silences.Load()
	for {
		tx, err := db.writer.BeginTx(ctx, writeOptions)
		if !isBusy(err) || time.Now().After(giveUp) {
			return tx, db.source.silences.explain(err, silences)
		}
	}
}

// Yield lets other writers in. Long work calls it between its transactions.
func (db *DB) Yield(ctx context.Context) error {
	if db.source.isPostgres() {
		return ctx.Err()
	}
	return sleep(ctx, pauseLength)
}

// YieldRows adds to Yield if the next transaction may lock the rows that the last one held for some time.
// PostgreSQL does not serve a row's waiters in order.
func (db *DB) YieldRows(ctx context.Context, held time.Duration) error {
	if !db.source.isPostgres() {
		return ctx.Err()
	}
	return sleep(ctx, held/8)
}

// sleep waits, unless the context ends first.
func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ExecCount runs a statement, and returns how many rows it wrote.
func (tx *Tx) ExecCount(ctx context.Context, statement string, args ...any) (int, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	return int(rows), err
}

// Builder writes statements in the database's dialect.
func (tx *Tx) Builder() *entsql.DialectBuilder { return tx.db.Builder() }

// Now is the time as it would be stored.
func (tx *Tx) Now() time.Time { return tx.db.Now() }

// MarkPublic notes that the transaction changes what anyone can read.
func (tx *Tx) MarkPublic() { tx.public = true }

// ForUpdate is a query modifier that locks the selected rows until the commit.
// SQLite needs none: its transaction already excludes every other writer.
func (tx *Tx) ForUpdate(options ...entsql.LockOption) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if tx.locks {
			s.ForUpdate(options...)
		}
	}
}

// ForKeyShare is the weakest lock: it waits only for ForUpdate, and for LockTable's EXCLUSIVE.
func (tx *Tx) ForKeyShare(s *entsql.Selector) {
	if tx.locks {
		s.For(entsql.LockKeyShare)
	}
}

// LockName makes the transactions that name the same thing take turns, where there is no row to lock.
func (tx *Tx) LockName(ctx context.Context, name string) (err error) {
	if tx.db.source.isPostgres() {
		_, err = tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name)
	}
	return err
}

// LockTable takes one of PostgreSQL's table locks until the commit.
func (tx *Tx) LockTable(ctx context.Context, table, mode string) (err error) {
	if tx.db.source.isPostgres() {
		_, err = tx.ExecContext(ctx, "LOCK TABLE "+table+" IN "+mode+" MODE")
	}
	return err
}
