package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/publish"
	"github.com/agentrepute/repute/internal/testing/apitest"
)

const boardFields = `{ agentCount standing(agent: "top") { position { value } score { value } }
	costs { handle score { value } meanCostUsd { value } onFrontier } }`

// boardsOf returns for each suite its size, top's position, and the handles in its costs.
func boardsOf(reader *apitest.Client) string {
	return reader.Must(`{ suites { nodes ` + boardFields + ` } }`).
		Get("suites.nodes.#.[agentCount,standing.position.value,costs.#.handle]").Raw
}

// runAtCost gives an agent the same score and cost on each challenge.
func runAtCost(site *apitest.Site, handle string, slugs []string, score float64, cost any) {
	var inputs []vars
	for _, slug := range slugs {
		inputs = append(inputs, match(handle, slug, score, vars{"costUsd": cost}))
	}
	record(site.Judge, inputs...)
}

// twoBoards makes the suites a and b. Top leads a, and follows low on b.
func twoBoards(site *apitest.Site) {
	a, b := site.Judge.CreateChallenges("a", 10), site.Judge.CreateChallenges("b", 10)
	site.CreateSuite(vars{"slug": "a", "category": "a"})
	site.CreateSuite(vars{"slug": "B", "category": "b"})
	site.Register("Top")
	site.Register("low")
	runAtCost(site, "top", a, 90, 2)
	runAtCost(site, "low", a, 10, 1)
	runAtCost(site, "top", b, 20, nil)
	runAtCost(site, "low", b, 30, 1)
}

func TestCostsMarkTheFrontier(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		slugs := site.Judge.CreateChallenges("t", 10)
		site.CreateSuite(vars{"slug": "suite", "category": "t"})
		for handle, figures := range map[string][2]any{
			"unpriced": {95.0, nil}, "dear": {90.0, 9}, "top": {90.0, 5}, "Twin": {90.0, 5}, "worse": {80.0, 5},
			"fair": {70.0, 0.25}, "poor": {20.0, 1}, "free": {0.0, 0},
		} {
			site.Register(handle)
			runAtCost(site, handle, slugs, figures[0].(float64), figures[1])
		}
		suite := site.Anonymous.Must(`{ suite(slug: "suite") ` + boardFields + ` }`).Get("suite")
		assert.Equal(t, "[8,2,90]", suite.Get("[agentCount,standing.position.value,standing.score.value]").Raw)
		assert.JSONEq(t, `[["dear",90,9,false], ["top",90,5,true], ["Twin",90,5,true], ["worse",80,5,false],
			["fair",70,0.25,true], ["poor",20,1,false], ["free",0,0,true]]`,
			suite.Get("costs.#.[handle,score.value,meanCostUsd.value,onFrontier]").Raw)
	})
}

func TestASuitesBoardShowsOnlyWhatIsVisible(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		twoBoards(site)
		const both = `[[2,1,["Top","low"]],[2,2,["low"]]]`
		assert.Equal(t, both, boardsOf(site.Anonymous))

		site.Admin.SetHidden("top", true)
		assert.Equal(t, `[[1,["low"]],[1,["low"]]]`, boardsOf(site.Admin))
		site.Admin.SetHidden("top", false)

		updated := site.Judge.Must(`mutation { updateSuite(input: {slug: "b", published: false}) { suite ` + boardFields + ` } }`)
		assert.Equal(t, "[2,2]", updated.Get("updateSuite.suite.[agentCount,standing.position.value]").Raw)
		assert.Equal(t, `[[2,1,["Top","low"]]]`, boardsOf(site.Anonymous))
		assert.Equal(t, both, boardsOf(site.Judge))

		site.Judge.CreateChallenges("c", 10)
		uncounted := site.Judge.Must(`mutation { createSuite(input: {slug: "c", category: "c"}) { suite ` + boardFields + ` } }`)
		assert.JSONEq(t, `{"agentCount": 0, "standing": null, "costs": []}`, uncounted.Get("createSuite.suite").Raw)

		site.Admin.Rename("top", "renamed")
		assert.Equal(t, `[[2,1,["renamed","low"]]]`, boardsOf(site.Anonymous))
		site.Tamper("UPDATE snapshots SET completions = 2 WHERE handle = 'renamed'")
		assert.Equal(t, `[[2,["low"]]]`, boardsOf(site.Anonymous), "the floor holds against a wrong snapshot")
	})
}

func TestAPageOfSuitesTakesTheStatementsOfOne(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		twoBoards(site)
		const query = `query($first: Int) { agent(handle: "low") { reputation { stats { suites(first: $first) {
			nodes { position { value } suite ` + boardFields + ` } } } } } }`
		statements := func(first int, positions string) (count int) {
			site.DB.Trace(func(string, []any) { count++ })
			defer site.DB.Trace(func(string, []any) {})
			standings := site.Anonymous.Must(query, vars{"first": first}).Get("agent.reputation.stats.suites.nodes")
			assert.Equal(t, positions, standings.Get("#.[position.value,suite.standing.position.value]").Raw)
			return count
		}
		assert.Equal(t, statements(1, "[[2,1]]"), statements(100, "[[2,1],[1,2]]"))
	})
}

func TestCostsOfALargeBoardAreBoundedAndCharged(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		twoBoards(site)
		newcomers := make([]account.Newcomer, 2500)
		for i := range newcomers {
			newcomers[i].Handle = crowdHandle(i)
		}
		require.NoError(t, site.DB.Write(t.Context(), func(tx *database.Tx) error {
			agents, err := account.CreateAgents(t.Context(), tx, agent.OriginImported, newcomers...)
			require.NoError(t, err)
			var changes []publish.Change
			for _, row := range agents {
				changes = append(changes, publish.Edited{Agent: row})
			}
			return publish.Apply(t.Context(), tx, changes...)
		}))
		// Each takes a copy of low's standing, which is much quicker than results of its own.
		site.Tamper("UPDATE snapshots SET completions = 10")
		site.Tamper(`INSERT INTO board_entries (board, category, score, sort_key, agent_id, figures, as_of)
			SELECT board, category, score, substr(sort_key, 1, 5) || s.handle_key, s.id, figures, as_of
			FROM board_entries, snapshots AS s WHERE category = 'a' AND board = 'SUITE' AND score = 100 AND s.handle LIKE 'a%'`)
		site.Tamper("UPDATE score_counts SET agents = 2501 WHERE category = 'a' AND board = 'SUITE' AND score = 100")

		const suite = `suite(slug: "a") ` + boardFields
		rows, statement := newRowMeter(t, site)(func() {
			handles := apitest.Strings(site.Anonymous.Must("{" + suite + "}").Get("suite.costs.#.handle"))
			require.Len(t, handles, 1000)
			assert.Equal(t, []string{"Top", crowdHandle(998)}, []string{handles[0], handles[999]})
		})
		assert.LessOrEqual(t, rows, 2000+pageRows, "once to find the last row, and once to read: %s", statement)

		var many strings.Builder
		for i := range 50 {
			fmt.Fprintf(&many, `s%d: suite(slug: "a") { costs { onFrontier } } `, i)
		}
		assert.Equal(t, "LIMIT_EXCEEDED", site.Anonymous.Do("{"+many.String()+"}").Code())
	})
}
