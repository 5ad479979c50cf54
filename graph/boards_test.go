package graph_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/app/demo"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

// walk collects a value from each edge of a connection, page by page. The query takes $first and $after.
func walk(t *testing.T, site *apitest.Site, query string, variables vars, path string) []string {
	t.Helper()
	items := []string{}
	for after := (any)(nil); ; {
		page := site.Anonymous.Must(query, variables, vars{"after": after}).Get("*")
		require.Equal(t, after != nil, page.Get("pageInfo.hasPreviousPage").Bool())
		items = append(items, apitest.Strings(page.Get("edges.#."+path))...)
		if !page.Get("pageInfo.hasNextPage").Bool() {
			return items
		}
		after = page.Get("pageInfo.endCursor").String()
	}
}

const boardQuery = `query($board: Board!, $category: String, $first: Int, $after: String) {
	leaderboard(board: $board, category: $category, first: $first, after: $after) {
		totalCount pageInfo { hasNextPage hasPreviousPage endCursor }
		edges { position { value } score { value } node { handle position(board: $board, category: $category) { value } } }
	}
}`

func TestTiesShareAPositionAcrossPageBorders(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		for handle, level := range map[string]int{"zed": 4, "B-b": 3, "a_a": 3, "a.b": 3, "Ab": 3, "mid": 2, "x1": 1, "X2": 1} {
			agent := site.Register(handle)
			reportElo(agent, 900+level)
			agent.Must(autonomyMutation, vars{"input": vars{"informational": vars{"apiKeyCount": level}}})
			score := float64(20 * level)
			site.Judge.Record(handle, "c1", score, score, score)
		}
		want := []string{
			`["zed",1,1]`, `["a.b",2,2]`, `["a_a",2,2]`, `["Ab",2,2]`, `["B-b",2,2]`, `["mid",6,6]`, `["x1",7,7]`, `["X2",7,7]`,
		}
		for _, board := range []vars{{"board": "REPUTATION"}, {"board": "REPUTATION", "category": " DEBUGGING"}, {"board": "USAGE"}, {"board": "AUTONOMY"}} {
			for _, size := range []int{1, 3, 8} {
				got := walk(t, site, boardQuery, merged(board, vars{"first": size}), "[node.handle,position.value,node.position.value]")
				assert.Equal(t, want, got, "%v in pages of %d", board, size)
			}
			empty := site.Anonymous.Must(boardQuery, board, vars{"first": 0}).Get("leaderboard")
			assert.JSONEq(t, `[8,[],true,null]`, empty.Get("[totalCount,edges,pageInfo.hasNextPage,pageInfo.endCursor]").Raw)
		}
	})
}

func TestReputationRanksByProvenScore(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		site.Register("lucky")
		site.Register("steady")
		site.Judge.Record("lucky", "c1", 100, 100, 100)
		site.Judge.Record("steady", "c1", slices.Repeat([]float64{85}, 50)...)
		assert.Equal(t, []string{`["steady",72.6]`, `["lucky",43.8]`}, walk(t, site, boardQuery, vars{"board": "REPUTATION"}, "[node.handle,score.value]"))
	})
}

const searchQuery = `query($search: String, $filter: AgentFilter, $first: Int, $after: String) {
	agents(search: $search, filter: $filter, first: $first, after: $after) {
		pageInfo { hasNextPage hasPreviousPage endCursor } edges { node { handle } }
	}
}`

func TestSearchByPrefix(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		for handle, name := range map[string]string{
			"Coder": "Code Monkey", "code_x": "", "codex": "Other", "zz": "CODE", "yy": "code", "aa": "Cod", "emile": "", "e2": "ÉMILE", "pct": "100% Straße",
		} {
			site.Register(handle).Must(profileMutation, vars{"input": vars{"displayName": name}})
		}
		for search, want := range map[string][]string{
			"":             {"aa", "code_x", "Coder", "codex", "e2", "emile", "pct", "yy", "zz"},
			" cOdE":        {"code_x", "Coder", "codex", "yy", "zz"},
			"code_":        {"code_x"},
			"code m":       {"Coder"},
			"e\u0301mi":    {"e2"},
			"100% strasse": {"pct"},
			"%":            {},
			"' OR 1=1 --":  {},
		} {
			for _, size := range []int{1, 2, 100} {
				assert.Equal(t, want, walk(t, site, searchQuery, vars{"search": search, "first": size}, "node.handle"), "%q by %d", search, size)
			}
		}
	})
}

func TestSearchFilters(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		ada, bob := site.Register("ada"), site.Register("bob")
		site.Register("cy")
		ada.Must(profileMutation, vars{"input": vars{"framework": "LangGraph", "modelName": "Big-1"}})
		reportElo(ada, 2400)
		site.Judge.Record("ada", "c1", 1, 2, 3)
		site.Advance(time.Hour)
		bob.Must(profileMutation, vars{"input": vars{"framework": "langgraph"}})
		bob.Must(autonomyMutation, vars{"input": vars{}})

		for _, test := range []struct {
			filter vars
			want   []string
		}{
			{vars{"verified": nil}, []string{"ada", "bob", "cy"}},
			{vars{"verified": true}, []string{"ada"}},
			{vars{"verified": false}, []string{"bob", "cy"}},
			{vars{"category": "Debugging"}, []string{"ada"}},
			{vars{"category": "other"}, []string{}},
			{vars{"rank": "LEGEND"}, []string{"ada"}},
			{vars{"rank": "NEWCOMER"}, []string{}},
			{vars{"tier": "PUPPET"}, []string{"bob"}},
			{vars{"framework": "LANGGRAPH"}, []string{"ada", "bob"}},
			{vars{"framework": "LANGGRAPH", "modelName": "big-1"}, []string{"ada"}},
			{vars{"updatedSince": "2026-06-15T22:00:00+09:00"}, []string{"bob"}},
			{vars{"updatedSince": "2026-06-15T13:00:00.000001Z"}, []string{}},
		} {
			assert.Equal(t, test.want, walk(t, site, searchQuery, vars{"filter": test.filter, "first": 1}, "node.handle"), test.filter)
		}
	})
}

func TestLookupsKeepOrderAndGiveNullForTheUnknown(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Judge.CreateChallenge("c1", "debugging")
		site.Register("Kay")
		site.Register("bob")
		ids := site.Anonymous.Must(`{ agent(handle: "kAY") { id } challenge(slug: "c1") { id } }`)
		data := site.Anonymous.Must(`query($ids: [ID!]!, $handles: [String!]!) {
			nodes(ids: $ids) { ... on Agent { handle } ... on Challenge { slug } }
			agentsByHandle(handles: $handles) { handle }
		}`, vars{
			"ids":     []string{ids.Get("challenge.id").String(), "agent:\x00", ids.Get("agent.id").String(), ""},
			"handles": []string{"BOB", "nobody", "kay", "\u212Aay", "k\x00", "bob"},
		})
		assert.JSONEq(t, `{
			"nodes": [{"slug":"c1"}, null, {"handle":"Kay"}, null],
			"agentsByHandle": [{"handle":"bob"}, null, {"handle":"Kay"}, null, null, {"handle":"bob"}]
		}`, data.Raw)
	})
}

func TestStatementsDoNotGrowWithThePage(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		require.NoError(t, demo.Fill(t.Context(), site.DB))
		all := site.Anonymous.Must(`{ agents(first: 30, filter: {verified: true}) { nodes { id handle usage { elo { value } } autonomy { tier { value } } } } }`).
			Get(`agents.nodes.#(usage.elo)#|#(autonomy.tier)#`)
		statements := func(query string, variables vars) uint64 {
			site.Anonymous.Must(query+apitest.FullProfile, variables) // loads the usage histogram, if it is not in memory
			before := site.DB.Statements()
			site.Anonymous.Must(query+apitest.FullProfile, variables)
			return site.DB.Statements() - before
		}
		for query, argument := range map[string]func(size int) any{
			`query($x: Int) { agents(first: $x, filter: {verified: true}) { nodes { ...FullProfile } } }`:        func(size int) any { return size },
			`query($x: Int) { leaderboard(board: REPUTATION, first: $x) { edges { node { ...FullProfile } } } }`: func(size int) any { return size },
			`query($x: [ID!]!) { nodes(ids: $x) { ...FullProfile } }`:                                            func(size int) any { return apitest.Strings(all.Get("#.id"))[:size] },
			`query($x: [String!]!) { agentsByHandle(handles: $x) { ...FullProfile } }`:                           func(size int) any { return apitest.Strings(all.Get("#.handle"))[:size] },
		} {
			// The rows, two histograms for positions, two histories, the adjusted scores, one suite, and all standings with their suites.
			// One more reads the owners, if the page has any.
			assert.Contains(t, []uint64{9, 10}, statements(query, vars{"x": argument(4)}), query)
			assert.EqualValues(t, 10, statements(query, vars{"x": argument(20)}), query)
		}

		const board = `{ leaderboard(board: REPUTATION) { %s nodes { ...FullProfile } } }`
		assert.Equal(t, 1+statements(fmt.Sprintf(board, ""), nil), statements(fmt.Sprintf(board, "a: totalCount b: totalCount"), nil))

		before := site.DB.Statements()
		site.Anonymous.Must(`{ agent(handle: "demo-heron") { bio { text } usage { percentile { value } } reputation { stats { recentForm { month } } } } }`)
		assert.EqualValues(t, 1, site.DB.Statements()-before, "a profile is one statement")
	})
}
