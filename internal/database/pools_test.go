package database

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

// OccupyPublicReads holds every connection that a public read may use, until the test ends.
func (db *DB) OccupyPublicReads(t *testing.T) {
	t.Helper()
	for range db.reader.Stats().MaxOpenConnections {
		rows, err := db.Read.QueryContext(t.Context(), "SELECT 1") //nolint:rowserrcheck // never read
		require.NoError(t, err)
		t.Cleanup(func() { _ = rows.Close() })
	}
}

func TestPoolSizeIsDivided(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		for size, want := range map[int]map[string]string{
			1:  {"sqlite": "[1]", "postgres": "[1]"},
			2:  {"sqlite": "[1 1]", "postgres": "[1 1]"},
			3:  {"sqlite": "[1 1 1]", "postgres": "[1 1 1]"},
			4:  {"sqlite": "[2 1 1]", "postgres": "[1 1 1 1]"},
			10: {"sqlite": "[7 1 2]", "postgres": "[4 1 3 2]"},
		} {
			db, err := Open(t.Context(), Options{Address: address, PoolSize: size})
			require.NoError(t, err)
			var shares []int
			for _, pool := range db.shares {
				shares = append(shares, pool.Stats().MaxOpenConnections)
			}
			kind := "sqlite"
			if db.source.isPostgres() {
				kind = "postgres"
			}
			assert.Equal(t, want[kind], fmt.Sprint(shares))
			assert.Equal(t, size, db.PoolStats().MaxOpenConnections)
			assert.NoError(t, db.Ping(t.Context()))
			assert.NoError(t, db.Write(t.Context(), func(*Tx) error { return nil }))
			require.NoError(t, db.Close())
		}
	})
}
