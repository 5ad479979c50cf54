//go:build faults

package faulttest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/testing/apitest"
	"github.com/agentrepute/repute/internal/testing/databasetest"
)

func TestAnotherReplicaFinishesDeletingARun(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		const agents, batches, perBatch = 3, 12, 1000
		const kept = agents * importedTasks
		p := newPair(t, address, agents)
		const query = `{ agents { nodes { reputation { stats { participationCount { value } completionCount { value } averageScore { value } } } } } }`
		before := p.admin.Must(query).Raw
		for batch := range batches {
			inputs := make([]apitest.Vars, perBatch)
			for i := range inputs {
				inputs[i] = apitest.Vars{"agent": fmt.Sprint("agent-", i%agents), "challenge": "task-0", "key": fmt.Sprint(batch, "/", i), "score": 100, "run": "wrong"}
			}
			p.admin.Must(apitest.RecordMutation, apitest.Vars{"inputs": inputs})
		}
		deleteRun := func() { p.admin.Must(apitest.DeleteRunMutation, apitest.Vars{"id": p.admin.RunID("wrong")}) }
		p.killFirstMidway(deleteRun, func(tx *database.Tx) bool {
			left := tx.Attempt.Query().CountX(t.Context()) - kept
			return 0 < left && left < batches*perBatch
		})
		p.await("changes", arena.JobsPending)
		assert.Equal(t, kept, p.db.Read.Attempt.Query().CountX(t.Context()))
		assert.Equal(t, before, p.second.as(p.admin.Token).Must(query).Raw)
		assert.Equal(t, []int{0, 1}, p.finish("changes"))
	})
}
