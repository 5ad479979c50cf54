package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	entmigrate "github.com/agentrepute/repute/ent/migrate"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func allIDs(t *testing.T, db *database.DB) (ids []string) {
	t.Helper()
	for _, table := range entmigrate.Tables {
		ids = append(ids, column(t, db, "SELECT '"+table.Name+" ' || id FROM "+table.Name+" ORDER BY id")...)
	}
	return ids
}

func openDatabase(t *testing.T, address string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), database.Options{Address: address})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func TestCopyMovesTheWholeSite(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		target := databasetest.Postgres(t)
		exchanges, ids := fillSample(t, site), allIDs(t, site.DB)

		rows, err := site.DB.CopyTo(t.Context(), target)
		require.NoError(t, err)
		assert.Len(t, ids, int(rows))
		assert.Equal(t, ids, allIDs(t, openDatabase(t, target)))

		moved := apitest.Start(t, target)
		assert.Equal(t, site.Anonymous.PublicView(), moved.Anonymous.PublicView())
		checkSample(t, moved, exchanges)
	})
}

func TestCopyReusesNoErasedID(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		target := databasetest.Postgres(t)
		site.Register("first")
		site.Register("second")
		site.Admin.Must(`mutation {
			deleteAgent(handle: "second", reason: "a test") { userErrors { message } }
			releaseHandle(handle: "second", reason: "a test") { userErrors { message } }
		}`)
		_, err := site.DB.CopyTo(t.Context(), target)
		require.NoError(t, err)

		moved := apitest.Start(t, target)
		moved.Register("third")
		assert.Equal(t, []string{"1", "3"}, column(t, moved.DB, "SELECT id FROM agents ORDER BY id"))
	})
}

func TestCopyOfALiveSiteIsConsistent(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		target := databasetest.Postgres(t)
		acknowledged := whileWriting(t, site, func() {
			_, err := site.DB.CopyTo(t.Context(), target)
			require.NoError(t, err)
		})
		moved := apitest.Start(t, target)
		assert.GreaterOrEqual(t, busyCompletions(moved), acknowledged)
		assert.Empty(t, moved.Differences())
	})
}

func TestCopyNeedsAnEmptyPostgres(t *testing.T) {
	site := apitest.Start(t, databasetest.SQLite(t))
	site.Register("ada")
	file := databasetest.SQLite(t)
	_, err := site.DB.CopyTo(t.Context(), file)
	require.ErrorContains(t, err, "the target must be a postgres:// URL")
	assert.NoFileExists(t, file)

	used := apitest.Start(t, databasetest.Postgres(t))
	before := allIDs(t, used.DB)
	for _, from := range []*database.DB{site.DB, used.DB} {
		_, err = from.CopyTo(t.Context(), used.Address)
		require.ErrorContains(t, err, "the database is not empty")
		assert.Equal(t, before, allIDs(t, used.DB))
	}
}

func TestFailedCopyStoresNothing(t *testing.T) {
	target := databasetest.Postgres(t)
	site := apitest.Start(t, databasetest.SQLite(t))
	site.Register("ada")
	site.Tamper("UPDATE tokens SET sandbox = 'perhaps'")
	_, err := site.DB.CopyTo(t.Context(), target)
	require.ErrorContains(t, err, "table tokens")
	assert.Empty(t, allIDs(t, openDatabase(t, target)))

	site.Tamper("UPDATE tokens SET sandbox = false")
	_, err = site.DB.CopyTo(t.Context(), target)
	require.NoError(t, err)
}
