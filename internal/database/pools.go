package database

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/agentrepute/repute/internal/auth"
)

// connectionLifetime bounds how long PostgreSQL's connections stay with a server that the address no longer names.
const connectionLifetime = 10 * time.Minute

// pools keeps each kind of work from queueing behind the others. In a small pool, some fields are the same.
type pools struct {
	reader   *sql.DB // public reads
	priority *sql.DB // reads of judges, admins and background jobs
	checker  *sql.DB // health and token checks
	writer   *sql.DB
	shares   []*sql.DB // each of those that count towards the size, once
}

// openPools divides size connections. SQLite takes one writer at a time, which has a connection on top.
func openPools(s source, size int) (p pools, err error) {
	connector, err := s.pooledConnector(sqliteReading)
	if err != nil {
		return p, err
	}
	if !s.isPostgres() {
		writing, err := s.pooledConnector(sqliteWriting)
		if err != nil {
			return p, err
		}
		p.writer = sql.OpenDB(writing)
		s.limit(p.writer, 1)
	}
	p.reader = sql.OpenDB(connector)
	p.shares = []*sql.DB{p.reader}
	left := size
	share := func(tenths int, otherwise *sql.DB) *sql.DB {
		if left == 1 {
			return otherwise
		}
		pool, count := sql.OpenDB(connector), max(1, size*tenths/10)
		s.limit(pool, count)
		p.shares, left = append(p.shares, pool), left-count
		return pool
	}
	p.checker = share(1, p.reader)
	if s.isPostgres() {
		p.writer = share(3, p.checker)
	}
	p.priority = share(2, p.reader)
	s.limit(p.reader, left)
	return p, nil
}

func (s source) limit(pool *sql.DB, size int) {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	if s.isPostgres() { // SQLite could not open its file again on a full disk
		pool.SetConnMaxLifetime(connectionLifetime)
	}
}

// Close ends all connections.
func (p pools) Close() error {
	return errors.Join(p.reader.Close(), p.priority.Close(), p.checker.Close(), p.writer.Close())
}

// PoolStats sums up the connections that the pool size bounds.
func (p pools) PoolStats() (sum sql.DBStats) {
	for _, pool := range p.shares {
		stats := pool.Stats()
		sum.MaxOpenConnections += stats.MaxOpenConnections
		sum.OpenConnections += stats.OpenConnections
		sum.InUse += stats.InUse
		sum.WaitDuration += stats.WaitDuration
	}
	return sum
}

type priorityKey struct{}

// WithPriority returns a context whose reads do not queue behind public ones. A judge's and an admin's never do.
func WithPriority(ctx context.Context) context.Context {
	return context.WithValue(ctx, priorityKey{}, true)
}

// readRouter sends each read to its caller's pool.
type readRouter struct{ *DB }

func (r readRouter) pool(ctx context.Context) *sql.DB {
	if ctx.Value(priorityKey{}) != nil || auth.From(ctx).Judges() {
		return r.priority
	}
	return r.reader
}

func (r readRouter) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return r.pool(ctx).ExecContext(ctx, query, args...)
}

func (r readRouter) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	silences := r.source.silences.Load()
	rows, err := r.pool(ctx).QueryContext(ctx, query, args...)
	return rows, r.source.silences.explain(err, silences)
}
