package arena_test

import (
	"crypto/rand"
	"fmt"
	"maps"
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

// assertReason is assertRefused for an action that is not possible now.
func assertReason(t *testing.T, reply apitest.Reply, reason, field, words string) {
	t.Helper()
	assertRefused(t, reply, "INVALID", field, words)
	assert.Equal(t, reason, reply.Get("data.*.userErrors.0.reason").String())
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

// match is a valid MatchResultInput with a fresh key, changed by the given fields.
func match(agent, challenge string, score float64, changes ...vars) vars {
	fields := vars{"agent": agent, "challenge": challenge, "key": rand.Text(), "score": score}
	for _, change := range changes {
		maps.Copy(fields, change)
	}
	return fields
}

// record stores matches, and returns their results' ids.
func record(site *apitest.Site, matches ...vars) []string {
	return apitest.Strings(site.Judge.Must(apitest.RecordMutation, inputs(matches...)).Get("recordMatchResults.results.#.id"))
}

// solve records a 100 on the first passed challenges, and a 0 on the rest.
func solve(site *apitest.Site, agent string, challenges []string, passed int, changes ...vars) []string {
	matches := make([]vars, len(challenges))
	for i, challenge := range challenges {
		matches[i] = match(agent, challenge, 0, changes...)
		if i < passed {
			matches[i]["score"] = 100
		}
	}
	return record(site, matches...)
}

// board lists the rows of the board with these arguments as "position handle score".
func board(caller *apitest.Client, arguments string) []string {
	rows := []string{}
	edges := caller.Must(`{ leaderboard(first: 100, ` + arguments + `) { edges { position { text } score { text } node { handle } } } }`)
	for _, edge := range edges.Get("leaderboard.edges").Array() {
		rows = append(rows, fmt.Sprint(edge.Get("position.text"), " ", edge.Get("node.handle"), " ", edge.Get("score.text")))
	}
	return rows
}

const suiteBoard = `board: SUITE, suite: "suite"`

// standing is score, low, high, challenges, results and any mean cost in the first suite, as a JSON list.
func standing(site *apitest.Site, handle string) string {
	return stats(site, handle).Get("suites.edges.0.node").
		Get("[score.value,low.value,high.value,challengeCount.value,resultCount.value,meanCostUsd.value]").Raw
}
