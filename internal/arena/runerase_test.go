package arena_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/testing/apitest"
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
