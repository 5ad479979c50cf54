package database_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestBackupHoldsTheWholeSite(t *testing.T) {
	site, file := apitest.Start(t, databasetest.SQLite(t)), databasetest.SQLite(t)
	exchanges := fillSample(t, site)
	require.NoError(t, database.Backup(t.Context(), site.Address, file))

	entries, err := os.ReadDir(filepath.Dir(file))
	require.NoError(t, err)
	require.Len(t, entries, 1)
	info, err := entries[0].Info()
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	checkSample(t, apitest.Start(t, file), exchanges)
}

func TestBackupOfALiveSiteIsConsistent(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	files := []string{databasetest.SQLite(t), databasetest.SQLite(t), databasetest.SQLite(t)}
	acknowledged := whileWriting(t, site, func() {
		for _, file := range files {
			require.NoError(t, database.Backup(t.Context(), site.Address, file))
		}
	})
	for _, file := range files {
		restored := apitest.Start(t, file)
		assert.GreaterOrEqual(t, busyCompletions(restored), acknowledged)
		assert.Empty(t, restored.Differences())
	}
}

func TestBackupTakesAnySchemaVersion(t *testing.T) {
	site, file := apitest.Start(t, databasetest.SQLite(t)), databasetest.SQLite(t)
	site.Tamper("INSERT INTO repute_migrations (version_id, is_applied) VALUES (9999, true)")
	require.NoError(t, database.Backup(t.Context(), site.Address, file))
	_, err := database.Open(t.Context(), database.Options{Address: file})
	require.ErrorContains(t, err, "schema version 9999")
}

func TestRefusedBackupWritesNothing(t *testing.T) {
	site, folder := apitest.Start(t, databasetest.SQLite(t)), t.TempDir()
	older, file := filepath.Join(folder, "older.db"), filepath.Join(folder, "new.db")
	require.NoError(t, os.WriteFile(older, []byte("older"), 0o600))
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()

	require.ErrorContains(t, database.Backup(t.Context(), site.Address, older), "overwrites nothing")
	require.ErrorContains(t, database.Backup(t.Context(), site.Address, site.Address), "overwrites nothing")
	require.ErrorIs(t, database.Backup(t.Context(), site.Address, filepath.Join(folder, "missing", "new.db")), os.ErrNotExist)
	require.ErrorContains(t, database.Backup(t.Context(), filepath.Join(folder, "typo.db"), file), "check --database")
	require.ErrorContains(t, database.Backup(t.Context(), "postgres://localhost/repute", file), "pg_dump")
	require.ErrorIs(t, database.Backup(interrupted, site.Address, file), context.Canceled)

	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	assert.Equal(t, "older", string(readFile(t, older)))
}
