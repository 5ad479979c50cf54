package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/migrate"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestWritesMigrationsOnlyForAChangedSchema(t *testing.T) {
	postgres, root := databasetest.Setting(t, databasetest.PostgresVariable), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(root, "internal", "database", "migrations"), os.DirFS("../migrations")))
	require.NoError(t, os.CopyFS(root, os.DirFS(fmt.Sprint("../testdata/schema", database.SchemaVersion()))))
	t.Chdir(root)
	written := func(name string) []string {
		require.NoError(t, write(t.Context(), name, postgres))
		files, err := filepath.Glob("internal/database/migrations/*/*_" + name + ".sql")
		require.NoError(t, err)
		return files
	}
	require.Empty(t, written("drift"), "the ent schema has changes that no migration holds")

	// SQLite can only make this change by rebuilding a table that many others refer to.
	handle, _ := migrate.AgentsTable.Column("handle")
	handle.Nullable = true
	defer func() { handle.Nullable = false }()
	files := written("change")
	require.Len(t, files, 2)
	assert.Empty(t, written("again"))

	rebuild, err := os.ReadFile(files[1])
	require.NoError(t, err)
	require.Contains(t, string(rebuild), "DROP TABLE `agents`")
	db, err := sql.Open("sqlite", "sqlite.db")
	require.NoError(t, err)
	defer db.Close()
	state := func() (text string) {
		require.NoError(t, db.QueryRow(`SELECT concat_ws(' ',
			(SELECT group_concat(agents.id || handle || record || attempts.id) FROM agents JOIN attempts ON agents.id = agent_id),
			(SELECT group_concat(sql ORDER BY name) FROM sqlite_schema WHERE name <> 'agents'),
			(SELECT count(*) FROM pragma_foreign_key_check))`).Scan(&text))
		return text
	}
	before := state()
	_, err = db.Exec(string(rebuild))
	require.NoError(t, err)
	assert.Equal(t, before, state())
}

func TestEssentialKeepsOnlyRealChanges(t *testing.T) {
	const (
		drop   = "DROP INDEX \"few\";\n"
		older  = "CREATE INDEX \"few\" ON \"t\" (\"a\") WHERE a <> 'x';\n"
		newer  = "CREATE INDEX \"few\" ON \"t\" (\"a\") WHERE a <> 'y';\n"
		column = "ALTER TABLE \"t\" ADD COLUMN \"b\" bigint NULL;\n"
	)
	history := older + drop + newer
	assert.Equal(t, column, essential("PRAGMA foreign_keys = off;\n"+drop+column+newer, history))
	assert.Equal(t, drop+older, essential(drop+older, history))
	assert.Equal(t, drop, essential(drop, history))
}
