package arena_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestARunIsErasedInChunksOfBoundedResultsAndAgents(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		site.Register("ada")
		site.Judge.CreateChallenge("sort", "coding")
		site.Judge.Record("ada", "sort", 60, 60, 60)
		site.Judge.Record("ada", "sort", 60) // which shares a block with the run's
		var matches []vars
		for range 2100 {
			matches = append(matches, match("ada", "sort", 0, vars{"run": "wrong"}))
		}
		for i := range 210 {
			site.CreateImported(fmt.Sprint("agent-", i))
			matches = append(matches, match(fmt.Sprint("agent-", i), "sort", 0, vars{"run": "wrong"}))
		}
		for batch := range slices.Chunk(matches, 1000) {
			record(site, batch...)
		}
		site.RunJobs()
		deleteRun(site, "wrong")

		var chunks []int
		var completionsSought int
		site.DB.Trace(func(query string, args []any) {
			if strings.HasPrefix(query, "DELETE") && strings.Contains(query, "attempts") {
				chunks = append(chunks, len(args))
			} else if strings.Contains(query, "c.id = k.column2") {
				completionsSought += len(args) / 2
			}
		})
		site.RunJobs()
		site.DB.Trace(func(string, []any) {})
		assert.Equal(t, []int{2000, 100 + 199, 11}, chunks, "the second is full with 200 agents")
		assert.Equal(t, len(matches), completionsSought)

		site.Judge.Record("ada", "sort", 90, 90)
		assert.Equal(t, "[6,6,70]", figures(site, "ada"))
		assert.Empty(t, site.Differences())
	})
}

func TestErasingARunTakesNoStatementForEachAgent(t *testing.T) {
	apitest.Each(t, func(t *testing.T, site *apitest.Site) {
		const agents = 128
		site.Judge.CreateChallenge("sort", "coding")
		var matches []vars
		for i := range agents {
			site.CreateImported(fmt.Sprint("agent-", i))
			for range 3 { // a block
				matches = append(matches, match(fmt.Sprint("agent-", i), "sort", 50, vars{"run": "wrong"}))
			}
		}
		record(site, matches...)
		site.RunJobs()
		deleteRun(site, "wrong")

		var statements int
		site.DB.Trace(func(query string, _ []any) {
			statements++
			assert.NotContains(t, query, "c.block = k.column2", "each block was read whole already")
		})
		site.RunJobs()
		site.DB.Trace(func(string, []any) {})
		assert.Less(t, statements, agents)
		assert.Zero(t, site.DB.Read.Completion.Query().CountX(t.Context()))
		assert.Empty(t, site.Differences())
	})
}

func TestARunIsErasedHoweverOftenItsResultsWereCorrected(t *testing.T) {
	t.Parallel()
	site := apitest.Start(t, databasetest.SQLite(t)) // which takes the fewest parameters
	site.Register("ada")
	site.Judge.CreateChallenge("sort", "coding")
	var matches []vars
	for range 1000 {
		matches = append(matches, match("ada", "sort", 0, vars{"run": "wrong"}))
	}
	record(site, matches...)
	// Each attempt gets 33 voided corrections, which would take minutes through the API.
	site.Tamper(`WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 34)
		INSERT INTO match_results (attempt_id, agent_id, number, score, forfeited, completed_at, void_reason)
		SELECT attempt_id, agent_id, n, score, forfeited, completed_at, 'wrong' FROM match_results, numbers`)
	deleteRun(site, "wrong")
	site.RunJobs()

	assert.Zero(t, site.DB.Read.MatchResult.Query().CountX(t.Context()))
	assert.Empty(t, site.Differences())
}
