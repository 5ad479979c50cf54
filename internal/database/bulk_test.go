package database_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/claim"
	"github.com/agentrepute/repute/ent/pendingchange"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestPreferringIndexesCompilesNoScan(t *testing.T) {
	db := apitest.Start(t, databasetest.Postgres(t)).DB
	var line, plan string
	require.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
		require.NoError(t, tx.PreferIndexes(t.Context()))
		const scan = "EXPLAIN SELECT count(*) FROM holds WHERE first_attempt_id > 0"
		return database.EachRow(t.Context(), tx.Client, scan, nil, []any{&line}, func() { plan += line })
	}))
	assert.Contains(t, plan, "Seq Scan")
	assert.NotContains(t, plan, "JIT")
}

func TestOneResultTakesTenStatements(t *testing.T) {
	site := apitest.Start(t, databasetest.Postgres(t))
	site.Register("ada")
	site.Judge.CreateChallenge("sort", "coding")
	site.Judge.Record("ada", "sort", 50, 60, 70)
	var statements []string
	site.DB.Trace(func(query string, _ []any) { statements = append(statements, query) })
	for range 3 { // two wait, and the third releases a block
		statements = nil
		site.Judge.Record("ada", "sort", 90)
		assert.Len(t, statements, 10)
	}
}

// The order of locks depends on this.
func TestQueuedInsertsRunInOrder(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		var want []string
		require.NoError(t, site.DB.Write(t.Context(), func(tx *database.Tx) error {
			for _, size := range []int{1, 2, 1, 20, 1, 1} {
				rows := make([][]any, size)
				for i := range rows {
					name := strconv.Itoa(len(want))
					want, rows[i] = append(want, name), []any{name}
				}
				require.NoError(t, tx.Queue(t.Context(), pendingchange.Table, pendingchange.Columns[1:], rows))
			}
			return nil
		}))
		assert.Equal(t, want, site.DB.Read.PendingChange.Query().Order(pendingchange.ByID()).
			Select(pendingchange.FieldPublicID).StringsX(t.Context()))
	})
}

func TestInsertsKeepEachValueAndSendSharedOnesOnce(t *testing.T) {
	texts := []string{"", "NULL", `"a,b"`, `{\}\`, " $1 ? '); --", "é\n\t"}
	columns := []string{claim.FieldAgentID, claim.FieldName, claim.FieldText, claim.FieldAssertedAt}
	at := time.Date(2026, time.June, 15, 12, 0, 0, 123_456_000, time.UTC)
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		ada := site.DB.Read.Agent.Query().OnlyIDX(t.Context())
		for _, size := range []int{1, 6, 64, 587, 4100} {
			name, rows := strconv.Itoa(size), make([][]any, size)
			for i := range rows {
				rows[i] = []any{ada, new(name), &texts[i%len(texts)], at.Add(time.Duration(i/100) * time.Second)}
			}
			var ids []int
			var parameters int
			require.NoError(t, site.DB.Write(t.Context(), func(tx *database.Tx) (err error) {
				site.DB.Trace(func(_ string, args []any) { parameters += len(args) })
				defer site.DB.Trace(func(string, []any) {})
				ids, err = tx.InsertForIDs(t.Context(), claim.Table, columns, rows)
				return err
			}))
			assert.LessOrEqual(t, parameters, 3*size+20)
			stored := site.DB.Read.Claim.Query().Where(claim.Name(name)).Order(claim.ByID()).AllX(t.Context())
			require.Len(t, stored, size)
			for i, row := range stored {
				require.Equal(t, []any{ids[i], texts[i%len(texts)], rows[i][3]}, []any{row.ID, row.Text, row.AssertedAt.UTC()})
			}
		}
	})
}
