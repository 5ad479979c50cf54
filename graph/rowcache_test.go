package graph_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

// The clock stands still throughout, and the writes go to another replica, so only the database can tell of them.
func TestCachedRowsAreNeverStale(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		reader := apitest.Start(t, site.Address)
		site.Judge.CreateChallenge("c1", "debugging")
		ada := site.Register("ada")
		reportElo(ada, 1500)
		results := site.Judge.Record("ada", "c1", 60, 70, 80, 90)

		var wholeReads atomic.Int64
		reader.DB.Trace(func(query string, _ []any) {
			if strings.Contains(query, `"texts"`) {
				wholeReads.Add(1)
			}
		})
		expect := func(want string) {
			t.Helper()
			wholeReads.Store(0)
			for _, caller := range []*apitest.Client{reader.Anonymous, reader.Judge, reader.Admin} {
				data := caller.Must(`{ leaderboard(board: USAGE) { nodes { handle bio { value } reputation { stats { completionCount { value } } } } } }`)
				assert.Equal(t, want, data.Get("leaderboard.nodes.#.[handle,bio.value,reputation.stats.completionCount.value]").Raw)
			}
			assert.LessOrEqual(t, wholeReads.Load(), int64(1), "callers with tokens share the rows")
		}
		expect(`[["ada",4]]`)
		assert.EqualValues(t, 1, wholeReads.Load())

		site.Judge.Void(results[0])
		expect(`[["ada",3]]`)
		site.Admin.SetHidden("ada", true)
		expect(`[]`)
		site.Judge.Void(results[1])
		site.Admin.SetHidden("ada", false)
		expect(`[["ada"]]`)

		// Changed while hidden, with no read between.
		site.Admin.SetHidden("ada", true)
		site.Admin.Rename("ada", "lovelace")
		site.Admin.SetHidden("lovelace", false)
		expect(`[["lovelace"]]`)
		ada.Must(profileMutation, vars{"input": vars{"bio": "new"}})
		expect(`[["lovelace","new"]]`)
	})
}
