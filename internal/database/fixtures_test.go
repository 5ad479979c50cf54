package database_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tidwall/gjson"

	entmigrate "github.com/agentrepute/repute/ent/migrate"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

var writeFixtures = flag.Bool("write-fixtures", false, "write the fixtures of the current schema version")

const howToWrite = "with REPUTE_TEST_POSTGRES set and pg_dump installed, run: go test ./internal/database -run WriteFixtures -write-fixtures"

func fixtureFolder(version int) string {
	return filepath.Join("testdata", fmt.Sprint("schema", version))
}

func isPostgres(address string) bool { return strings.HasPrefix(address, "postgres") }

// fixtureFiles names a version's database and replies, in the dialect of the address.
func fixtureFiles(folder, address string) (data, replies string) {
	if isPostgres(address) {
		return filepath.Join(folder, "postgres.sql"), filepath.Join(folder, "postgres.json")
	}
	return filepath.Join(folder, "sqlite.db"), filepath.Join(folder, "sqlite.json")
}

func TestUpgradeFromEverySchemaVersion(t *testing.T) {
	for version := 1; version <= database.SchemaVersion(); version++ {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			require.DirExists(t, fixtureFolder(version), howToWrite)
			databasetest.Each(t, func(t *testing.T, address string) {
				site := upgrade(t, version, address, "")
				require.Equal(t, freshLayout(t, address), layout(t, site.Site), "a migration was edited after this fixture was written")
				require.Empty(t, column(t, site.DB, `SELECT a.public_id FROM attempts AS a
					JOIN match_results AS r ON r.attempt_id = a.id WHERE r.agent_id <> a.agent_id`))
				if rescoring, ok := rescorings[version]; ok {
					rescoring.check(t, site)
					checkSampleWrites(t, site.Site)
				} else {
					checkSample(t, site.Site, site.exchanges)
				}
			})
		})
	}
}

func TestUpgradeGivesOldNamesTheirNewKeys(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		data, _ := fixtureFiles(fixtureFolder(1), address)
		restore(t, readFile(t, data), address)
		_, err := connect(t, address).ExecContext(t.Context(), `
			UPDATE challenges SET category = 'straße' WHERE slug = 'prove';
			UPDATE snapshots SET name_key = '`+"i\u0307stanbul"+`' WHERE handle_key = 'ada'`)
		require.NoError(t, err)

		db, admin := serveMigrated(t, address)
		assert.JSONEq(t, `[["straße"], ["Ada"], ["twin"]]`, admin.Must(`{
			challenges(category: "STRASSE") { nodes { category } }
			searched: agents(search: "istanbul") { nodes { handle } }
			ranked: agents(filter: {category: "coding"}) { nodes { handle } }
		}`).Get("[challenges.nodes.#.category,searched.nodes.#.handle,ranked.nodes.#.handle]").Raw)
		pending, err := publish.FitPending(t.Context(), db)
		require.NoError(t, err)
		assert.True(t, pending)
	})
}

func TestUpgradeCountsTotalsAndFindsWords(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		data, _ := fixtureFiles(fixtureFolder(1), address)
		restore(t, readFile(t, data), address)
		_, err := connect(t, address).ExecContext(t.Context(), `UPDATE snapshots SET name_key = 'acme/maple-7b`+"\x01"+`twin',
			texts = '{"displayName": {"value": "acme/Maple-7B"}}' WHERE handle_key = 'twin';
			INSERT INTO claims (agent_id, name, text, asserted_at)
			SELECT id, 'displayName', 'The Elm', created_at FROM agents WHERE handle_key = 'ada'`)
		require.NoError(t, err)

		db, admin := serveMigrated(t, address)
		assert.JSONEq(t, `{"site": {"agentCount": 3, "verifiedAgentCount": 2, "challengeCount": 2}, "models": {"nodes": [{"name": "m-1", "agentCount": 1}]}}`,
			admin.Must(`{ site { agentCount verifiedAgentCount challengeCount } models { nodes { name agentCount } } }`).Raw)
		search := func(text string) string {
			return admin.Must(`{ agents(search: "` + text + `") { nodes { handle } } }`).Get("agents.nodes.#.handle").Raw
		}
		admin.Record("twin", "sort", 50)
		assert.Equal(t, `["twin"]`, search("maple"), "a write upgrades the agent that it meets")
		assert.Equal(t, `[]`, search("elm"))
		_, err = publish.Upgrade(t.Context(), db)
		require.NoError(t, err)
		assert.Equal(t, `["Ada"]`, search("elm"))
	})
}

// Until an agent is counted anew, a replica serves what the migration has made of its snapshot.
func TestMigrationKeepsTheStoredReputation(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		data, _ := fixtureFiles(fixtureFolder(2), address)
		restore(t, readFile(t, data), address)
		var want, categories, months string
		require.NoError(t, connect(t, address).QueryRowContext(t.Context(), `
			SELECT '[' || participation || ',' || completions || ',0,' || consistency || ',' || average || ',' || proven || ']',
				categories, months FROM snapshots WHERE handle_key = 'twin'`).Scan(&want, &categories, &months))

		_, admin := serveMigrated(t, address)
		stats := admin.Must(`{ agent(handle: "twin") { reputation {
			figures: stats {
				participationCount { value } completionCount { value } waitingCount { value }
				consistencyScore { value } averageScore { value } provenScore { value }
			}
			stats { categoryStrengths { category } }
		} } }`).Get("agent.reputation")
		assert.JSONEq(t, want, stats.Get("figures.@values.#.value").Raw)
		assert.JSONEq(t, gjson.Get(categories, "#.name").Raw, stats.Get("stats.categoryStrengths.#.category").Raw)
		stored := column(t, openDatabase(t, address), "SELECT reputation -> 'Months' FROM snapshots WHERE handle_key = 'twin'")
		assert.JSONEq(t, months, stored[0])
	})
}

func TestUpgradeKeepsPendingJobs(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		data, _ := fixtureFiles(fixtureFolder(2), address)
		restore(t, readFile(t, data), address)
		_, err := connect(t, address).ExecContext(t.Context(), `UPDATE jobs SET last_agent_id = 1 WHERE suite_id IS NOT NULL;
			INSERT INTO jobs (words, last_agent_id) VALUES (true, 1)`)
		require.NoError(t, err)

		site := apitest.Start(t, address)
		assert.Equal(t, []string{"recount_suite 2 1", "erase_run 3 0", "recount_challenges 0 0"},
			column(t, site.DB, "SELECT kind || ' ' || subject_id || ' ' || last_agent_id FROM jobs ORDER BY id"))
		site.RunJobs()
		assert.Empty(t, column(t, site.DB, `SELECT 'job' FROM jobs UNION SELECT name FROM runs WHERE deleted
			UNION SELECT slug FROM suites WHERE stale OR state <> 'ready' UNION SELECT slug FROM challenges WHERE stale`))
		assert.Empty(t, site.Differences())
	})
}

func TestWriteFixtures(t *testing.T) {
	if !*writeFixtures {
		t.Skip(howToWrite)
	}
	folder, draft := fixtureFolder(database.SchemaVersion()), t.TempDir()
	require.NoDirExists(t, folder, "a released version's fixtures never change; remove those of an unreleased one first")
	require.NotEmpty(t, os.Getenv(databasetest.PostgresVariable), howToWrite)
	for _, address := range []string{databasetest.SQLite(t), databasetest.Postgres(t)} {
		exchanges, err := json.MarshalIndent(fillSample(t, apitest.Start(t, address)), "", "\t")
		require.NoError(t, err)
		data, replies := fixtureFiles(draft, address)
		require.NoError(t, os.WriteFile(replies, append(exchanges, '\n'), 0o600))
		if isPostgres(address) {
			require.NoError(t, os.WriteFile(data, dumpPostgres(t, address), 0o600))
		} else {
			require.NoError(t, database.Backup(t.Context(), address, data))
		}
	}
	require.False(t, t.Failed())
	require.NoError(t, os.CopyFS(folder, os.DirFS(draft)))
}

func TestSampleFillsEveryTable(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	fillSample(t, site)
	for _, table := range entmigrate.Tables {
		assert.NotEmpty(t, column(t, site.DB, "SELECT id FROM "+table.Name), "fillSample leaves %s empty", table.Name)
	}
}

// dumpPostgres returns plain SQL that fills whichever schema comes first on the search path.
func dumpPostgres(t *testing.T, address string) []byte {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	schema := parsed.Query().Get("search_path")
	command := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--no-privileges", "--schema", schema, os.Getenv(databasetest.PostgresVariable))
	command.Stderr = t.Output()
	dump, err := command.Output()
	require.NoError(t, err)
	preamble := regexp.MustCompile(`(?m)^(--|\\(un)?restrict |SET |CREATE SCHEMA |SELECT pg_catalog.set_config).*\n+`)
	return preamble.ReplaceAll([]byte(strings.ReplaceAll(string(dump), schema+".", "")), nil)
}

func restore(t *testing.T, data []byte, address string) {
	t.Helper()
	if !isPostgres(address) {
		require.NoError(t, os.WriteFile(address, data, 0o600))
		return
	}
	_, err := connect(t, address).ExecContext(t.Context(), string(data))
	require.NoError(t, err)
}

func freshLayout(t *testing.T, like string) []string {
	t.Helper()
	if isPostgres(like) {
		return layout(t, apitest.Start(t, databasetest.Postgres(t)))
	}
	return layout(t, apitest.Start(t, databasetest.SQLite(t)))
}

// layout describes a database's tables and indexes.
func layout(t *testing.T, site *apitest.Site) []string {
	t.Helper()
	if !isPostgres(site.Address) {
		return column(t, site.DB, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' AND name <> 'repute_migrations' ORDER BY 1")
	}
	return column(t, site.DB, `
		SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, collation_name, column_default) COLLATE "C"
		FROM information_schema.columns WHERE table_schema = current_schema()
		UNION SELECT pg_get_indexdef(indexrelid, 0, true) FROM pg_index JOIN pg_class ON oid = indrelid WHERE relnamespace = current_schema()::regnamespace
		UNION SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = current_schema()::regnamespace
		ORDER BY 1`)
}
