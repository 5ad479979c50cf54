// Package database opens SQLite or PostgreSQL behind one ent client, migrates it, and runs transactions.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/lib/pq"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/input"
)

// DefaultPoolSize is the most connections to hold. SQLite has one more, for writing.
const DefaultPoolSize = 10

// Options says which database to open, and how.
type Options struct {
	Address  string           // a SQLite file or a postgres:// URL
	PoolSize int              // default DefaultPoolSize
	Clock    func() time.Time // default time.Now
	Logger   *slog.Logger     // default slog.Default
}

// DB is an open, migrated database.
type DB struct {
	// Read is for queries outside a transaction. All writes go through Write.
	Read *ent.Client
	// Check is Read for token checks, which are quick and must not wait for other reads.
	Check *ent.Client

	pools
	source        source
	clock         func() time.Time
	statements    atomic.Uint64
	publicChanges atomic.Uint64
	trace         atomic.Pointer[func(query string, args []any)]
}

// Open connects and migrates. It refuses a database that a newer release has migrated.
func Open(ctx context.Context, options Options) (*DB, error) {
	source, err := parseSource(options.Address)
	if err != nil {
		return nil, err
	}
	if options.PoolSize < 0 {
		return nil, errors.New("the pool size must be positive") // to database/sql it would mean no limit
	}
	if options.Clock == nil {
		options.Clock = time.Now
	}
	db := &DB{source: source, clock: options.Clock}
	if err = checkEncoding(ctx, source, cmp.Or(options.Logger, slog.Default())); err == nil {
		err = migrate(ctx, source, migrationsOf(source))
	}
	if errors.Is(err, pq.ErrSSLNotSupported) {
		return nil, fmt.Errorf("open %s: the server does not offer TLS; "+
			"on a network that you trust, add sslmode=disable to the URL", source)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", source, Classify(err))
	}
	if db.pools, err = openPools(source, cmp.Or(options.PoolSize, DefaultPoolSize)); err != nil {
		return nil, fmt.Errorf("open %s: %w", source, err)
	}
	db.Read, db.Check = db.client(readRouter{db}), db.client(db.checker)
	return db, nil
}

// String names the database without its password.
func (db *DB) String() string { return db.source.String() }

// Now is the time as it would be stored.
func (db *DB) Now() time.Time { return input.Stored(db.clock()) }

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return Classify(db.checker.PingContext(ctx)) }

// Statements counts the SQL statements run so far.
func (db *DB) Statements() uint64 { return db.statements.Load() }

// PublicChanges counts this process's transactions that changed something public.
// It rises after the commit and before the write is acknowledged.
func (db *DB) PublicChanges() uint64 { return db.publicChanges.Load() }

// HasPassword reports whether the address holds a password, and so must not be printed.
func (db *DB) HasPassword() bool {
	_, inUser := db.source.url.User.Password()
	options := db.source.url.Query()
	return inUser || options.Has("password") || options.Has("sslpassword")
}
