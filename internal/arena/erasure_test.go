package arena_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
