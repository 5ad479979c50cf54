package arena_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/testing/apitest"
)

type vars = apitest.Vars

const (
	challengeFields = ` { id slug category title brief maxAttempts opensAt closesAt isOpen organization { slug } } `
	userErrors      = ` userErrors { code field message } `

	createMutation = `mutation($inputs: [ChallengeInput!]!) { createChallenges(inputs: $inputs) { challenges` + challengeFields + userErrors + `} }`
	updateMutation = `mutation($input: UpdateChallengeInput!) { updateChallenge(input: $input) { challenge` + challengeFields + userErrors + `} }`
	deleteMutation = `mutation($slug: String!) { deleteChallenge(slug: $slug, reason: "a test") {` + userErrors + `} }`
)

func input(fields vars) vars { return vars{"input": fields} }

func inputs(items ...vars) vars { return vars{"inputs": items} }

// assertRefused checks a mutation's first user error. The field's path is joined by dots, as the message starts.
func assertRefused(t *testing.T, reply apitest.Reply, code, field, words string) {
	t.Helper()
	problem := reply.Get("data.*.userErrors.0")
	assert.Equal(t, code, problem.Get("code").String(), reply.Raw)
	assert.Regexp(t, "^"+field+" .*"+words, problem.Get("message").String())
}

// figures is an agent's public participation, completions and average as a JSON list, which is empty below the floor.
func figures(site *apitest.Site, handle string) string {
	return stats(site, handle).Get("[participationCount.value,completionCount.value,averageScore.value]").Raw
}

func stats(site *apitest.Site, handle string) gjson.Result {
	return site.Anonymous.Must(`query($handle: String!) { agent(handle: $handle) { ...FullProfile } }`+apitest.FullProfile,
		vars{"handle": handle}).Get("agent.reputation.stats")
}

func ranking(site *apitest.Site) []string {
	reply := site.Anonymous.Must(`{ leaderboard(board: REPUTATION) { edges { node { handle } } } }`)
	return apitest.Strings(reply.Get("leaderboard.edges.#.node.handle"))
}

// together sends requests at the same time and returns their replies in order.
func together(t *testing.T, count int, send func(i int) (apitest.Reply, error)) []apitest.Reply {
	t.Helper()
	replies, errs := make([]apitest.Reply, count), make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { replies[i], errs[i] = send(i) })
	}
	group.Wait()
	for i, err := range errs {
		require.NoError(t, err)
		require.False(t, replies[i].Get("errors").Exists(), replies[i].Raw)
	}
	return replies
}
