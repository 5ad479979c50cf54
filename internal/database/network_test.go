package database

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// openSingle opens a database whose work all goes through one connection.
func openSingle(t *testing.T, address string) *DB {
	t.Helper()
	db, err := Open(t.Context(), Options{Address: address, PoolSize: 1})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

// A failure here is a hang, which the test binary's time-out reports.
func TestDeadNetworkHoldsNobodyForEver(t *testing.T) {
	count := func(ctx context.Context, db *DB) error {
		_, err := db.Read.Agent.Query().Count(ctx)
		return err
	}
	for name, use := range map[string]func(ctx context.Context, db *DB, kill func()) error{
		"query": func(ctx context.Context, db *DB, kill func()) error { kill(); return count(ctx, db) },
		"ping":  func(ctx context.Context, db *DB, kill func()) error { kill(); return db.Ping(ctx) },
		"begin": func(ctx context.Context, db *DB, kill func()) error {
			kill()
			return db.Write(ctx, func(*Tx) error { return nil })
		},
		"statement": func(ctx context.Context, db *DB, kill func()) error {
			return db.Write(ctx, func(tx *Tx) error {
				kill()
				_, err := tx.Agent.Delete().Exec(ctx)
				return err
			})
		},
		"commit": func(ctx context.Context, db *DB, kill func()) error {
			return db.Write(ctx, func(*Tx) error { kill(); return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link := databasetest.NewLink(t, databasetest.Postgres(t))
			db := openSingle(t, link.Address)
			require.NoError(t, count(t.Context(), db))

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := use(ctx, db, func() {
				link.Kill()
				time.AfterFunc(500*time.Millisecond, cancel)
			})
			require.ErrorContains(t, Classify(err), "try again")
			link.Mend()
			require.NoError(t, count(t.Context(), db))
		})
	}
}

func TestCancelledStatementSparesTheNextCaller(t *testing.T) {
	t.Parallel()
	db := openSingle(t, databasetest.Postgres(t))

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := db.reader.ExecContext(ctx, "SELECT pg_sleep(60)")
	require.Error(t, err)
	_, err = db.reader.ExecContext(t.Context(), "SELECT pg_sleep($1)", 1.5*cancelGrace.Seconds())
	require.NoError(t, err)
}

func TestContextThatEndsLaterKeepsTheConnection(t *testing.T) {
	t.Parallel()
	db := openSingle(t, databasetest.Postgres(t))
	before := number(t, db, "SELECT pg_backend_pid()")
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, db.Write(ctx, func(*Tx) error { return nil }))
	cancel()
	assert.Equal(t, before, number(t, db, "SELECT pg_backend_pid() FROM pg_sleep(1.2)"))
}
