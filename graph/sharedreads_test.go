package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

func TestProfileReadsAtOnceEachGetTheirOwnAgentAsItIsNow(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		var clients sync.WaitGroup
		for n := range 16 {
			handle := fmt.Sprint("agent-", n)
			agent := site.Register(handle + "-old")
			site.Admin.Rename(handle+"-old", handle)
			clients.Go(func() {
				for round := range 5 {
					bio := fmt.Sprint(handle, " ", round)
					_, err := agent.Try(profileMutation, vars{"input": vars{"bio": bio}})
					assert.NoError(t, err)
					reply, err := site.Anonymous.Try(`query($handle: String!, $upper: String!, $former: String!) {
						a: agent(handle: $handle) { ...bio } b: agent(handle: $upper) { ...bio }
						c: agent(handle: $former) { ...bio } d: agent(handle: "nobody") { ...bio } e: agent(handle: "\u0000") { ...bio }
					} fragment bio on Agent { bio { value } }`, vars{"handle": handle, "upper": strings.ToUpper(handle), "former": handle + "-old"})
					assert.NoError(t, err)
					assert.JSONEq(t, fmt.Sprintf(`{"data": {"a": %[1]s, "b": %[1]s, "c": %[1]s, "d": null, "e": null}}`,
						fmt.Sprintf(`{"bio": {"value": %q}}`, bio)), reply.Raw)
				}
			})
		}
		clients.Wait()
	})
}

func TestBoardReadsAtOnceGetWhatEachWouldAlone(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		require.NoError(t, demo.Fill(t.Context(), site.DB))
		site.Admin.Must(`mutation { updateSuite(input: {slug: "demo", published: false}) { userErrors { message } } }`)
		first := site.Anonymous.Must(`{ leaderboard(board: USAGE, first: 2) { pageInfo { endCursor } } models { nodes { name } } }`)
		var query string
		for i, arguments := range []string{
			`board: SUITE, suite: "demo"`, `board: REPUTATION`, `board: USAGE`, `board: USAGE, first: 2`, `board: USAGE, last: 2`,
			fmt.Sprintf(`board: USAGE, after: %s`, first.Get("leaderboard.pageInfo.endCursor").Raw),
			fmt.Sprintf(`board: USAGE, filter: {modelName: %s}`, first.Get("models.nodes.0.name").Raw),
			fmt.Sprintf(`board: USAGE, filter: {framework: %s}`, first.Get("models.nodes.0.name").Raw),
		} {
			query += fmt.Sprintf(`b%d: leaderboard(%s) { totalCount nodes { handle } } `, i, arguments)
		}
		query = "{" + query + "}"
		alone := map[*apitest.Client]string{}
		for _, caller := range []*apitest.Client{site.Anonymous, site.Admin, site.Organize("acme")} { // the last two share a pool
			alone[caller] = caller.Do(query).Raw
		}
		boards := apitest.Strings(gjson.Get(alone[site.Admin], "data.@values.#.nodes"))
		slices.Sort(boards)
		assert.Len(t, slices.Compact(boards), 8, "no two pages of one query are mixed up")
		assert.NotEqual(t, alone[site.Admin], alone[site.Anonymous])

		var clients sync.WaitGroup
		for caller, want := range alone {
			for range 4 {
				clients.Go(func() {
					for range 5 {
						got, err := caller.Try(query)
						assert.NoError(t, err)
						assert.Equal(t, want, got.Raw)
					}
				})
			}
		}
		clients.Wait()
	})
}
