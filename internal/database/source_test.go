package database

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func fileNames(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestOddFileNames(t *testing.T) {
	for _, name := range []string{"my site.db", "what?mode=memory", "no#1.db", "100%.db", "a%20b.db", "it's", "file:x.db", "me@home", "評判.db"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			db, err := Open(t.Context(), Options{Address: name})
			require.NoError(t, err)
			require.NoError(t, db.Close())
			require.NoError(t, Backup(t.Context(), name, name+"2"))
			assert.Equal(t, []string{name, name + "2"}, fileNames(t, "."))
			assert.Equal(t, SchemaVersion(), number(t, open(t, name+"2"), countApplied))
		})
	}
}

func TestBadAddresses(t *testing.T) {
	t.Chdir(t.TempDir())
	for address, message := range map[string]string{
		"":                                  "must be a SQLite file or a postgres:// URL",
		":memory:":                          "must be a SQLite file or a postgres:// URL",
		"sqlite://repute.db":                "must be a SQLite file or a postgres:// URL",
		filepath.Join("missing", "site.db"): "check that its folder exists",
		".":                                 "the database file cannot be opened",
	} {
		_, err := Open(t.Context(), Options{Address: address})
		require.ErrorContains(t, err, message, address)
	}
	require.ErrorContains(t, MustExist("typo.db"), "check --database")
	assert.Empty(t, fileNames(t, "."))
}

// refusing returns the address of a server that says no to TLS and hangs up.
func refusing(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Read(make([]byte, 1024))
			_, _ = conn.Write([]byte("N"))
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestErrorsHoldNoPassword(t *testing.T) {
	db, server := open(t, databasetest.SQLite(t)), refusing(t)
	t.Chdir(t.TempDir())
	for _, address := range []string{
		"postgres://me:sesame@HOST/site",
		"postgresql://me@HOST/site?password=sesame",
		"postgres://me:sesame@HOST/site?sslmode=wrong",
		"postgres://me:sesame@HOST/site?connect_timeout=soon",
		"postgres://me:sesame%@HOST/site",
		"postgres://me:open sesame@HOST/site",
		"postgres://me:sesame/@HOST/site",
		"postgres://HOST/sesame@HOST/site", // the password starts with digits and a slash
		"postgres://HOST#sesame@HOST/site",
		"postgres://me:a@HOST/sesame@HOST/site",
		"postgres:/me:sesame@HOST/site",
		"mysql://me:sesame@HOST/site",
		"me:sesame@HOST/site",
		"host=HOST password=sesame",
	} {
		address = strings.ReplaceAll(address, "HOST", server)
		_, opening := Open(t.Context(), Options{Address: address})
		_, copying := db.CopyTo(t.Context(), address)
		for _, err := range []error{opening, copying, Backup(t.Context(), address, "copy.db"), Backup(t.Context(), db.String(), address)} {
			require.Error(t, err, address)
			assert.NotContains(t, err.Error(), "sesame")
		}
	}
	assert.Empty(t, fileNames(t, "."))
}

func TestServerWithoutTLSGetsAHint(t *testing.T) {
	_, err := Open(t.Context(), Options{Address: "postgres://me@" + refusing(t) + "/site?sslmode=require"})
	require.ErrorContains(t, err, "add sslmode=disable")
}

func TestNameHoldsNoPassword(t *testing.T) {
	address, err := url.Parse(databasetest.Postgres(t))
	require.NoError(t, err)
	password, given := address.User.Password()
	if !given {
		password = "sesame" // the server does not ask for it
		address.User = url.UserPassword(address.User.Username(), password)
	}
	db := open(t, address.String())
	assert.True(t, db.HasPassword())
	assert.NotContains(t, db.String(), ":"+password+"@")
	assert.Contains(t, db.String(), address.Host)
}
