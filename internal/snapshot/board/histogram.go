package board

import (
	"context"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/scorecount"
)

// Histogram counts a board's agents by score. Its size depends on the range of scores, not on the number of agents.
type Histogram struct {
	scores []Score // ascending
	below  []int   // below[i] agents have less than scores[i]; the last item is the total
}

// LoadHistogram reads a board's counts with one statement.
func LoadHistogram(ctx context.Context, client *ent.Client, key Key) (*Histogram, error) {
	var buckets []struct{ Score, Agents int }
	err := client.ScoreCount.Query().
		Where(scorecount.Board(string(key.Kind)), scorecount.Category(key.Category), scorecount.AgentsGT(0)).
		Order(scorecount.ByScore()).Select(scorecount.FieldScore, scorecount.FieldAgents).Scan(ctx, &buckets)
	if err != nil {
		return nil, err
	}
	h := &Histogram{scores: make([]Score, len(buckets)), below: make([]int, len(buckets)+1)}
	for i, bucket := range buckets {
		h.scores[i], h.below[i+1] = Score(bucket.Score), h.below[i]+bucket.Agents
	}
	return h, nil
}

// Total is the number of agents on the board.
func (h *Histogram) Total() int { return h.below[len(h.scores)] }

// Below is the number of agents with a strictly lower score.
func (h *Histogram) Below(score Score) int {
	i, _ := slices.BinarySearch(h.scores, score)
	return h.below[i]
}

// Position is 1 plus the number of agents with a higher score.
func (h *Histogram) Position(score Score) int { return 1 + h.Total() - h.Below(score+1) }
