package database

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func open(t *testing.T, address string) *DB {
	t.Helper()
	db, err := Open(t.Context(), Options{Address: address})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func exec(t *testing.T, db *DB, statement string) {
	t.Helper()
	_, err := db.writer.ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

func number(t *testing.T, db *DB, query string) (n int) {
	t.Helper()
	require.NoError(t, db.reader.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

const countApplied = "SELECT count(*) FROM " + versionTable + " WHERE version_id > 0"

// nextRelease returns the real migrations and some more.
func nextRelease(t *testing.T, s source, scripts ...string) fs.FS {
	t.Helper()
	files := fstest.MapFS{}
	names, err := fs.Glob(migrationsOf(s), "*.sql")
	require.NoError(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(migrationsOf(s), name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	for _, script := range scripts {
		files[fmt.Sprintf("%04d_next.sql", len(files)+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + script)}
	}
	return files
}

func TestMigrationsRunOnce(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		first := open(t, address)
		assert.Equal(t, SchemaVersion(), number(t, first, countApplied))
		assert.Equal(t, SchemaVersion(), number(t, first, "SELECT max(version_id) FROM "+versionTable))
		exec(t, first, "INSERT INTO organizations (slug, slug_key) VALUES ('Acme', 'acme')")

		second := open(t, address)
		assert.Equal(t, SchemaVersion(), number(t, second, countApplied))
		assert.Equal(t, 1, number(t, second, "SELECT count(*) FROM organizations"))
	})
}

func TestSimultaneousStartsMigrateOnce(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s, err := parseSource(address)
		require.NoError(t, err)
		atOnce := func(files fs.FS) {
			var starts sync.WaitGroup
			for range 6 {
				starts.Go(func() { assert.NoError(t, migrate(t.Context(), s, files)) })
			}
			starts.Wait()
		}
		atOnce(migrationsOf(s))
		db := open(t, address)
		assert.Equal(t, SchemaVersion(), number(t, db, countApplied))

		// This one would succeed twice, and is slow enough for every start to find it pending.
		atOnce(nextRelease(t, s, `INSERT INTO audit_entries (at, action, actor, subject)
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
			SELECT '2026-01-01 00:00:00', 'a', 'b', 'c' FROM n;`))
		assert.Equal(t, 5000, number(t, db, "SELECT count(*) FROM audit_entries"))
		assert.Equal(t, SchemaVersion()+1, number(t, db, countApplied))
	})
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		db := open(t, address)
		require.NoError(t, migrate(t.Context(), db.source, nextRelease(t, db.source, "CREATE TABLE later (id integer);")))

		_, err := Open(t.Context(), Options{Address: address})
		require.ErrorContains(t, err, fmt.Sprintf(
			"schema version %d, and this release knows only up to %d; use a newer release", SchemaVersion()+1, SchemaVersion()))
	})
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		db := open(t, address)
		exec(t, db, "INSERT INTO organizations (slug, slug_key) VALUES ('Acme', 'acme')")

		files := nextRelease(t, db.source, "DELETE FROM organizations;\nDELETE FROM missing;")
		require.ErrorContains(t, migrate(t.Context(), db.source, files), "missing")
		assert.Equal(t, 1, number(t, open(t, address), "SELECT count(*) FROM organizations"))
	})
}

const (
	family = `CREATE TABLE parents (id integer PRIMARY KEY);
CREATE TABLE children (parent_id integer REFERENCES parents (id) ON DELETE CASCADE);
INSERT INTO parents VALUES (1), (2);
INSERT INTO children VALUES (1), (2), (2);`
	rebuild = `CREATE TABLE new_parents (id integer PRIMARY KEY, name text NOT NULL DEFAULT '');
INSERT INTO new_parents (id) SELECT id FROM parents WHERE id >= %d;
DROP TABLE parents;
ALTER TABLE new_parents RENAME TO parents;`
)

func TestSQLiteRebuildKeepsChildRows(t *testing.T) {
	db := open(t, databasetest.SQLite(t))
	require.NoError(t, migrate(t.Context(), db.source, nextRelease(t, db.source, family, fmt.Sprintf(rebuild, 1))))
	assert.Equal(t, 3, number(t, db, "SELECT count(*) FROM children JOIN parents ON id = parent_id WHERE name = ''"))

	exec(t, db, "DELETE FROM parents WHERE id = 2")
	assert.Equal(t, 1, number(t, db, "SELECT count(*) FROM children"), "the reference still holds")
}

func TestSQLiteMigrationThatBreaksReferencesIsUndone(t *testing.T) {
	db := open(t, databasetest.SQLite(t))
	files := nextRelease(t, db.source, family, fmt.Sprintf(rebuild, 2))
	for range 2 {
		require.ErrorIs(t, migrate(t.Context(), db.source, files), errBrokenReferences)
		assert.Equal(t, 2, number(t, db, "SELECT count(*) FROM parents"))
		assert.Equal(t, SchemaVersion()+1, number(t, db, countApplied))
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	text, other := databasetest.SQLite(t), databasetest.SQLite(t)
	require.NoError(t, os.WriteFile(text, []byte("agent,challenge,category,score\n"), 0o600))
	pool, err := sql.Open("sqlite", other)
	require.NoError(t, err)
	_, err = pool.ExecContext(t.Context(), "CREATE TABLE goose_db_version (version_id integer); CREATE TABLE notes (body text)")
	require.NoError(t, err)
	require.NoError(t, pool.Close())

	for _, file := range []string{text, other} {
		before := contents(t, file)
		_, err = Open(t.Context(), Options{Address: file})
		require.ErrorContains(t, err, file+": the file is not a Repute database")
		require.ErrorIs(t, Backup(t.Context(), file, databasetest.SQLite(t)), errNotRepute)
		assert.Equal(t, before, contents(t, file))
	}
}

func contents(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return data
}

// MigrateUnchecked settles in a database that Open would refuse.
func MigrateUnchecked(t *testing.T, address string) {
	t.Helper()
	s, err := parseSource(address)
	require.NoError(t, err)
	require.NoError(t, migrate(t.Context(), s, migrationsOf(s)))
}

func TestMigrationIgnoresTheSessionsDefaults(t *testing.T) {
	t.Parallel()
	db := open(t, databasetest.Postgres(t)+"&statement_timeout=1000&lock_timeout=100&default_transaction_isolation=serializable")
	files := nextRelease(t, db.source, `CREATE TABLE seen AS SELECT 1 FROM pg_sleep(1.2)
		WHERE current_setting('transaction_isolation') = 'read committed' AND current_setting('lock_timeout') = '0';`)
	var starts sync.WaitGroup
	for range 2 { // one waits for the other's lock
		starts.Go(func() { assert.NoError(t, migrate(t.Context(), db.source, files)) })
	}
	starts.Wait()
	assert.Equal(t, 1, number(t, db, "SELECT count(*) FROM seen"))
}
