//go:build faults

package faulttest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestThreeReplicasActAsOne(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		replicas := []*server{launch(t, command(address)), launch(t, command(address)), launch(t, command(address))}
		for _, replica := range replicas {
			replica.listening()
		}
		assert.Equal(t, database.SchemaVersion(), appliedMigrations(t, address))

		l := newLedger(t, address, replicas[0])
		var subscriptions []subscription
		for _, replica := range replicas {
			subscriptions = append(subscriptions, subscribe(t, replica, l.token))
		}
		for i, writer := range replicas {
			// A report moves everyone's percentile, so each replica has to notice the others' reports.
			token := run(t, command(address, "token", "create", "--role", "agent", "--agent", handles[i]))
			writer.as(token).Must(`mutation($hours: Float) { submitUsageReport(input: {agentHoursPerWeek: $hours, reportedBy: "itself"}) { userErrors { message } } }`,
				apitest.Vars{"hours": 30 - 10*i})
			l.mustWrite(writer)

			// Anonymous callers may be served from a cache for a moment, so this compares what a token reads.
			view := writer.as(token).PublicView()
			for _, replica := range replicas {
				assert.Equal(t, view, replica.as(token).PublicView())
			}
			for _, events := range subscriptions {
				events.await(t, l.count())
			}
		}

		var waits []func() []apitest.Reply
		for _, replica := range replicas[1:] {
			waits = append(waits, l.load(replica))
		}
		for i, replica := range replicas[1:] {
			l.awaitMore(30)
			replica.kill()
			for _, refusal := range waits[i]() {
				assert.Empty(t, refusal.Code(), "only the kill may stop a writer")
			}
		}
		subscriptions[0].await(t, l.count())
		l.audit(replicas[0])
	})
}

func appliedMigrations(t *testing.T, address string) (applied int) {
	t.Helper()
	db, err := database.Open(t.Context(), database.Options{Address: address})
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
		rows, err := tx.QueryContext(t.Context(), "SELECT 1 FROM repute_migrations WHERE version_id > 0")
		require.NoError(t, err)
		defer rows.Close()
		for rows.Next() {
			applied++
		}
		return rows.Err()
	}))
	return applied
}

func TestImportReachesASubscriber(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s := serve(t, address)
		l := newLedger(t, address, s)
		events := subscribe(t, s, l.token)

		importing := command(address, "import", "--attach", "-")
		importing.Stdin = strings.NewReader("agent,challenge,category,score\nada,sort,coding,70\nada,search,coding,80\n")
		run(t, importing)
		events.await(t, l.count()+2)
	})
}

func TestOneConnectionIsEnough(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		s := launch(t, command(address, "--pool-size=1")).listening()
		l := newLedger(t, address, s)
		events := subscribe(t, s, l.token)
		l.mustWrite(s)
		events.await(t, l.count())
		l.audit(s)
	})
}
