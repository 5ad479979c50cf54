// Package databasetest gives tests real, empty databases.
package databasetest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/lib/pq" // for creating and dropping schemas
	"github.com/stretchr/testify/require"
)

// PostgresVariable names the environment variable with the URL of a server for tests.
const PostgresVariable = "REPUTE_TEST_POSTGRES"

// Each runs a parallel subtest with the address of an empty database of each kind.
func Each(t *testing.T, test func(t *testing.T, address string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, SQLite(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "repute.db")
}

// Postgres returns the URL of an empty schema that lasts as long as the test.
// Without a server it skips the test.
func Postgres(t testing.TB) string {
	t.Helper()
	server := Setting(t, PostgresVariable)
	address, err := url.Parse(server)
	require.NoError(t, err)
	db, err := sql.Open("postgres", server)
	require.NoError(t, err)

	schema := "test_" + strings.ToLower(rand.Text())
	_, err = db.ExecContext(t.Context(), "CREATE SCHEMA "+schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := db.Exec("DROP SCHEMA " + schema + " CASCADE")
		require.NoError(t, err)
		require.NoError(t, db.Close())
	})

	query := address.Query()
	query.Set("search_path", schema)
	query.Set("timezone", "Pacific/Kiritimati") // UTC+14, so that no test depends on the server's zone
	address.RawQuery = query.Encode()
	return address.String()
}

// Setting returns an environment variable that a test cannot run without.
func Setting(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("%s is not set", variable)
	}
	return value
}
