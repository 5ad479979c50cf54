package arena_test

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/arena/entries"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/exporter"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestJudgesWorkOnWhileAnAgentIsErased(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		acme := site.Organize("acme")
		site.Judge.CreateChallenge("sort", "coding")
		acme.CreateChallenge("@acme/trial", "coding")

		for round := range 10 {
			handle := fmt.Sprint("agent-", round)
			attempt, results := site.Register(handle).HandIn("sort"), site.Judge.Record(handle, "sort", 10, 20, 30)
			site.Admin.SetMember("acme", handle, true)
			requests := []struct {
				caller    *apitest.Client
				query     string
				variables vars
			}{
				{site.Admin, `mutation($handle: String!) { deleteAgent(handle: $handle, reason: "a test") {` + userErrors + `} }`, vars{"handle": handle}},
				{acme, apitest.RecordMutation, inputs(vars{"agent": handle, "challenge": "@acme/trial", "key": "k", "score": 1})},
				{site.Judge, apitest.JudgeMutation, input(vars{"attemptId": attempt, "score": 1})},
				{site.Judge, apitest.VoidMutation, vars{"ids": results}},
				{site.Judge, apitest.LeaseMutation, nil},
				{site.Judge, `{ matchResults { nodes { agentHandle } } attempts { nodes { agentHandle } } }`, nil},
			}
			together(t, 2*len(requests), func(i int) (apitest.Reply, error) {
				request := requests[i%len(requests)]
				return request.caller.Try(request.query, request.variables)
			})
			require.Empty(t, site.Judge.Must(`{ attempts { nodes { id } } }`).Get("attempts.nodes").Array())
		}
		assert.Empty(t, site.Differences())
	})
}

func TestALongHistoryIsErasedInChunks(t *testing.T) {
	const release = `mutation { releaseHandle(handle: "ada", reason: "a test") {` + userErrors + `} }`
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		ada := site.Register("ada")
		owner, acme := site.CreateOwner("olga", "ada"), site.Organize("acme", "ada")
		site.Judge.CreateChallenge("sort", "coding")
		acme.CreateChallenge("@acme/trial", "coding")
		var ids []string
		for batch := range slices.Chunk(make([]vars, 4100), 1000) {
			for i := range batch {
				batch[i] = match("ada", "sort", 50, vars{"run": "nightly"})
			}
			ids = record(site, batch...)
		}
		acme.Record("ada", "@acme/trial", 70)
		ada.HandIn("sort")
		rows := func() []int {
			read, ctx := site.DB.Read, t.Context()
			return []int{
				read.Attempt.Query().CountX(ctx), read.MatchResult.Query().CountX(ctx),
				read.Completion.Query().CountX(ctx), read.Run.Query().OnlyX(ctx).ResultCount,
			}
		}
		exported := func() int {
			report, err := exporter.Export(t.Context(), site.DB, io.Discard, exporter.Options{Private: true})
			require.NoError(t, err)
			return report.Exported
		}

		owner.Must(apitest.DeleteAgentMutation, vars{"handle": "ada"})
		assert.Equal(t, []int{2101, 2101, 2100, 2100}, rows())
		assert.Equal(t, "null", site.Anonymous.Must(`{ agent(handle: "ada") { id } }`).Get("agent").Raw)
		assert.Empty(t, site.Judge.Lease())
		assert.Equal(t, 1, exported())
		assertRefused(t, site.Admin.Do(release), "CONFLICT", "handle", "still being erased")

		site.Judge.Void(ids[0])
		first := site.DB.Read.Job.Query().OnlyX(t.Context())
		for range 2 { // as by two processes
			require.NoError(t, site.DB.Write(t.Context(), func(tx *database.Tx) error {
				return entries.EraseMore(t.Context(), tx, first)
			}))
			assert.Equal(t, []int{101, 101, 100, 100}, rows())
		}
		assert.Empty(t, site.Differences())
		assert.Equal(t, []int{1, 1, 0, 0}, rows(), "the organization keeps its result")
		assert.NotZero(t, site.DB.Read.Agent.Query().OnlyX(t.Context()).OwnerID)

		site.Admin.Must(apitest.DeleteAgentMutation, vars{"handle": "ada"})
		assert.Equal(t, []int{0, 0, 0, 0}, rows())
		assert.Zero(t, site.DB.Read.Agent.Query().OnlyX(t.Context()).OwnerID)
		site.Admin.Must(release)
	})
}
