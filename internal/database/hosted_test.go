package database_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

const readAda = `{ agent(handle: "ada") { handle } }`

func TestPublicReadsHoldUpNothingElse(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		site.DB.OccupyPublicReads(t)

		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site.URL+"/readyz", nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusOK, response.StatusCode)

		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 50)
		ada.Must(`mutation { enterChallenge(slug: "sort") { attempt { id } userErrors { message } } }`)
		site.Admin.Must(readAda)
		require.NoError(t, site.DB.TryLease(t.Context(), database.Lease{Name: "job"}, func(ctx context.Context) error {
			_, err := site.DB.Read.Agent.Query().Count(ctx)
			return err
		}))
	})
}

func TestMaxAttemptsHoldsAtAnyDefaultIsolation(t *testing.T) {
	t.Parallel()
	address := databasetest.Postgres(t)
	site := apitest.Start(t, address+"&default_transaction_isolation=repeatable+read")
	ada := site.Register("ada")
	// A private entry leaves the agent's row as it is, so PostgreSQL sees no conflict.
	site.Organize("acme", "ada").Must(`mutation { createChallenges(inputs: [{slug: "@acme/sort", category: "coding", maxAttempts: 1}]) { userErrors { message } } }`)

	// The entries begin their transactions, and then meet at the agent's lock.
	direct := connect(t, address)
	holder, err := direct.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { _ = holder.Rollback() }()
	var pid int
	require.NoError(t, holder.QueryRowContext(t.Context(), "SELECT pg_backend_pid() FROM agents FOR UPDATE").Scan(&pid))
	var entries sync.WaitGroup
	for range 10 {
		entries.Go(func() {
			reply, err := ada.Try(apitest.EnterMutation, apitest.Vars{"slug": "@acme/sort"})
			assert.NoError(t, err)
			assert.Empty(t, reply.Code(), reply.Raw)
		})
	}
	assert.Eventually(t, func() (queued bool) {
		return direct.QueryRowContext(t.Context(), `SELECT count(*) > 0 FROM pg_stat_activity AS first, pg_stat_activity AS second
			WHERE $1 = ANY (pg_blocking_pids(first.pid)) AND first.pid = ANY (pg_blocking_pids(second.pid))`, pid).Scan(&queued) == nil && queued
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, holder.Rollback())
	entries.Wait()
	assert.Len(t, site.Admin.Must(`{ attempts { nodes { id } } }`).Get("attempts.nodes").Array(), 1)
}

func TestChangedColumnTypeHeals(t *testing.T) {
	t.Parallel()
	site := apitest.Start(t, databasetest.Postgres(t))
	site.Register("ada")
	site.Judge.CreateChallenge("sort", "coding")
	site.Judge.Record("ada", "sort", 50)

	site.Tamper("ALTER TABLE agents ALTER handle TYPE varchar(500)")
	site.Tamper("ALTER TABLE tokens ALTER label TYPE varchar(500)")
	site.Judge.Must(readAda) // a statement outside a transaction is tried again
	for range database.DefaultPoolSize {
		reply := site.Judge.Do(apitest.RecordMutation, apitest.Vars{"inputs": []apitest.Vars{{"agent": "ada", "challenge": "sort", "key": "k", "score": 1}}})
		require.Contains(t, []string{"", "UNAVAILABLE"}, reply.Code(), reply.Raw)
	}
	site.Judge.Record("ada", "sort", 50)
}

func TestServerTimeoutsAreUnavailable(t *testing.T) {
	for _, setting := range []string{"statement_timeout", "lock_timeout"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			address := databasetest.Postgres(t)
			site := apitest.Start(t, address+"&"+setting+"=1000")
			site.Register("ada")
			holder, err := connect(t, address).BeginTx(t.Context(), nil)
			require.NoError(t, err)
			defer func() { _ = holder.Rollback() }()
			_, err = holder.ExecContext(t.Context(), "LOCK TABLE agents, challenges")
			require.NoError(t, err)

			for _, query := range []string{`{ challenges { nodes { slug } } }`, `mutation { registerAgent(input: {handle: "bob"}) { token } }`} {
				reply := site.Admin.Do(query)
				assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
				assert.Contains(t, reply.Raw, "the database cancelled the statement")
			}
			require.NoError(t, holder.Rollback())
			site.Register("bob")
		})
	}
}

func TestDatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	server := databasetest.Setting(t, databasetest.PostgresVariable)
	admin, name := connect(t, server), "test_"+strings.ToLower(rand.Text())
	_, err := admin.ExecContext(t.Context(), "CREATE DATABASE "+name+" ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec("DROP DATABASE " + name + " WITH (FORCE)")
		assert.NoError(t, err)
	})
	address, err := url.Parse(server)
	require.NoError(t, err)
	address.Path = name

	var logged strings.Builder
	options := database.Options{Address: address.String(), Logger: slog.New(slog.NewTextHandler(&logged, nil))}
	for range 2 { // a refusal leaves it empty
		_, err = database.Open(t.Context(), options)
		require.ErrorContains(t, err, "encoding is LATIN1")
	}
	database.MigrateUnchecked(t, options.Address)
	db, err := database.Open(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	assert.Contains(t, logged.String(), "not UTF-8")
}

func TestASessionThatTheServerEndsIsALostConnection(t *testing.T) {
	t.Parallel()
	address := databasetest.Postgres(t)
	site, watcher := apitest.Start(t, address), connect(t, address)
	lost := func(work func(*database.Tx) error) {
		t.Helper()
		require.ErrorContains(t, site.DB.Write(t.Context(), work), "the database cannot be reached")
	}
	lost(func(tx *database.Tx) error {
		name := rand.Text()
		_, err := tx.ExecContext(t.Context(), `SELECT set_config('application_name', $1, true),
			set_config('idle_in_transaction_session_timeout', '200', true)`, name)
		require.NoError(t, err)
		require.Eventually(t, func() (ended bool) {
			const query = "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = $1"
			return watcher.QueryRowContext(t.Context(), query, name).Scan(&ended) == nil && ended
		}, time.Minute, 20*time.Millisecond)
		_, err = tx.ExecContext(t.Context(), "SELECT 1")
		return err
	})

	// lib/pq knows those errors only by the word FATAL, which a server may translate. These lack it too.
	for _, state := range []string{"25P03", "25P04", "57P01", "57P05"} {
		before := column(t, site.DB, "SELECT pg_backend_pid()::text")
		lost(func(tx *database.Tx) error {
			_, err := tx.ExecContext(t.Context(), "DO $$ BEGIN RAISE SQLSTATE '"+state+"'; END $$")
			return err
		})
		assert.NotEqual(t, before, column(t, site.DB, "SELECT pg_backend_pid()::text"), state)
	}
	site.Register("ada")
}
