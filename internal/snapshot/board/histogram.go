package board

import (
	"context"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/internal/database"
)

// Histogram counts a board's agents by score. Its size depends on the range of scores, not on the number of agents.
type Histogram struct {
	scores []Score // ascending
	below  []int   // below[i] agents have less than scores[i]; the last item is the total
}

// Count is the Total of a board's histogram, which the database adds up.
func Count(ctx context.Context, client *ent.Client, key Key) (total int, err error) {
	const sum = "SELECT coalesce(sum(agents), 0) FROM score_counts WHERE board = $1 AND category = $2"
	err = database.EachRow(ctx, client, sum, []any{string(key.Kind), key.Category}, []any{&total}, func() {})
	return total, err
}

// LoadHistograms reads the counts of several boards of one kind with one statement, by category.
func LoadHistograms(
	ctx context.Context, client *ent.Client, kind Kind, categories ...string,
) (map[string]*Histogram, error) {
	var buckets []struct {
		Category      string
		Score, Agents int
	}
	err := client.ScoreCount.Query().
		Where(scorecount.Board(string(kind)), scorecount.CategoryIn(categories...), scorecount.AgentsGT(0)).
		Order(scorecount.ByCategory(), scorecount.ByScore()).
		Select(scorecount.FieldCategory, scorecount.FieldScore, scorecount.FieldAgents).Scan(ctx, &buckets)
	if err != nil {
		return nil, err
	}
	histograms := make(map[string]*Histogram, len(categories))
	for _, category := range categories {
		histograms[category] = &Histogram{below: []int{0}}
	}
	for _, bucket := range buckets {
		h := histograms[bucket.Category]
		h.scores, h.below = append(h.scores, Score(bucket.Score)), append(h.below, h.Total()+bucket.Agents)
	}
	return histograms, nil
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
