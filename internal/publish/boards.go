package publish

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/ent/usagestamp"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// entry is an agent's row on a board.
type entry struct {
	agentID int
	sortKey string
	bucket
}

// entryKey identifies an entry, whatever its score.
type entryKey struct {
	agentID int
	board.Key
}

// bucket is one score on one board.
type bucket struct {
	board.Key
	score board.Score
}

// writeBoards replaces the agents' stored entries that differ from their drafts'.
func (b *batch) writeBoards(ctx context.Context, tx *database.Tx) error {
	missing, wanted := map[entry]bool{}, map[entryKey]bool{}
	for id, u := range b.updates {
		if u.draft == nil {
			continue
		}
		for key, score := range board.Scores(u.draft.Snapshot, u.draft.cells) {
			missing[entry{id, board.SortKey(score, u.HandleKey), bucket{key, score}}] = true
			wanted[entryKey{id, key}] = true
		}
	}
	stored, err := tx.BoardEntry.Query().Where(boardentry.AgentIDIn(b.ids()...)).All(ctx)
	if err != nil {
		return err
	}

	counts := map[bucket]int{}
	note := func(e entry, count int) {
		counts[e.bucket] += count
		if u := b.updates[e.agentID]; !slices.Contains(u.written, "boards") {
			u.written = append(u.written, "boards")
		}
	}
	var stale []int
	for _, row := range stored {
		e := entry{row.AgentID, row.SortKey, bucket{board.Key{Kind: board.Kind(row.Board), Category: row.Category}, board.Score(row.Score)}}
		if missing[e] {
			delete(missing, e)
			continue
		}
		note(e, -1)
		if !wanted[entryKey{e.agentID, e.Key}] { // or else it is overwritten below
			stale = append(stale, row.ID)
		}
	}
	for ids := range slices.Chunk(stale, input.MaxBatch) {
		if _, err := tx.BoardEntry.Delete().Where(boardentry.IDIn(ids...)).Exec(ctx); err != nil {
			return err
		}
	}
	var rows [][]any
	for e := range missing {
		rows = append(rows, []any{string(e.Kind), e.Category, int(e.score), e.sortKey, e.agentID})
		note(e, +1)
	}
	columns := []string{boardentry.FieldBoard, boardentry.FieldCategory, boardentry.FieldScore, boardentry.FieldSortKey, boardentry.FieldAgentID}
	err = tx.Insert(ctx, boardentry.Table, columns, rows,
		entsql.ConflictColumns(boardentry.FieldAgentID, boardentry.FieldBoard, boardentry.FieldCategory), entsql.ResolveWithNewValues())
	if err != nil {
		return err
	}
	return addCounts(ctx, tx, counts)
}

// addCounts applies a transaction's net changes to the histograms. Every
// transaction locks the stamp first and then the buckets in order, so none deadlocks.
func addCounts(ctx context.Context, tx *database.Tx, counts map[bucket]int) error {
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
	key := []string{scorecount.FieldBoard, scorecount.FieldCategory, scorecount.FieldScore}
	return tx.Insert(ctx, scorecount.Table, append(key, scorecount.FieldAgents), rows,
		entsql.ConflictColumns(key...),
		entsql.ResolveWith(func(u *entsql.UpdateSet) {
			u.Set(scorecount.FieldAgents, entsql.Expr("score_counts.agents + excluded.agents"))
		}))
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
		entsql.ConflictColumns(usagestamp.FieldID), entsql.ResolveWithNewValues())
}
