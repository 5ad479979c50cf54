package publish

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/ent/usagestamp"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// bucket is one score on one board.
type bucket struct {
	board.Key
	score board.Score
}

// addCounts applies a transaction's net changes to the histograms and totals. Every transaction
// locks its queued rows first, then the stamp, and then the buckets in order, so none deadlocks.
func addCounts(ctx context.Context, tx *database.Tx, counts map[bucket]int) error {
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	buckets := bucketsInOrder(counts)
	if slices.ContainsFunc(buckets, func(b bucket) bool { return b.Kind == board.Usage }) {
		if err := restamp(ctx, tx); err != nil {
			return err
		}
	}
	rows := make([][]any, len(buckets))
	for i, b := range buckets {
		rows[i] = []any{string(b.Kind), b.Category, int(b.score), counts[b]}
	}
	columns := []string{scorecount.FieldBoard, scorecount.FieldCategory, scorecount.FieldScore, scorecount.FieldAgents}
	err := tx.Insert(ctx, scorecount.Table, columns, rows, " ON CONFLICT (board, category, score) DO UPDATE SET agents = score_counts.agents + excluded.agents")
	if err != nil {
		return err
	}
	return dropEmptyFacets(ctx, tx, counts)
}

// bucketsInOrder leaves out those that net to nothing.
func bucketsInOrder(counts map[bucket]int) []bucket {
	var buckets []bucket
	for b, count := range counts {
		if count != 0 {
			buckets = append(buckets, b)
		}
	}
	slices.SortFunc(buckets, func(a, b bucket) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Category, b.Category), cmp.Compare(a.score, b.score))
	})
	return buckets
}

// restamp tells every process that its copy of the usage histogram is out of date.
// The stamp is random, so that none comes round again after a backup is restored.
func restamp(ctx context.Context, tx *database.Tx) error {
	return tx.Insert(ctx, usagestamp.Table, usagestamp.Columns, [][]any{{1, rand.Int64()}},
		database.Overwrite([]string{usagestamp.FieldID}, usagestamp.FieldStamp))
}
