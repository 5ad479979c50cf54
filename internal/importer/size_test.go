package importer

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/importer/reader"
	"github.com/agentrepute/repute/internal/testing/databasetest"
	"github.com/agentrepute/repute/scoring"
)

func TestSlowChunksShrinkOnlyToATenthOfTheirAgentsCategories(t *testing.T) {
	for categories, want := range map[int]int{3: 50, 5000: 500, 30_000: 3000} {
		sums := scoring.Record{Categories: map[string]scoring.Tally{}}
		for i := range categories {
			sums.Categories[strconv.Itoa(i)] = scoring.Tally{}
		}
		stored := &chunk{
			rows:   []*row{{Row: &reader.Row{Agent: &reader.Entity{Key: "ada"}}}},
			agents: map[string]*ent.Agent{"ada": {Sums: sums}},
		}
		assert.Equal(t, want, written{chunk: stored, took: time.Second}.nextSize())
	}
}

func TestTheWidestChunkMayNameAnAgentInEachRow(t *testing.T) {
	db, err := database.Open(t.Context(), database.Options{Address: databasetest.SQLite(t)})
	require.NoError(t, err)
	defer db.Close()
	handles := make([]string, maxWideChunk)
	for i := range handles {
		handles[i] = "agent-" + strconv.Itoa(i)
	}
	assert.NoError(t, db.Write(t.Context(), func(tx *database.Tx) error {
		_, err := account.LockByHandles(t.Context(), tx, handles)
		return err
	}))
}
