package publish

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

// minBlock is the fewest completions whose total is disclosed.
const minBlock = 3

// The blocks of completions that are in none.
const (
	waiting   = 0
	disclosed = -1 // by itself
)

func (t trial) completion(waits bool) *ent.Completion {
	c := &ent.Completion{
		ID: t.attemptID, AgentID: t.agentID, Category: t.category, Score: t.score,
		CompletedAt: t.completedAt, CountsAt: t.completedAt, Block: disclosed,
	}
	if waits {
		c.Block = waiting
	}
	return c
}

// replaceCompletions stores and counts a change. If that leaves a block too small, the rest of it waits again.
func (b *batch) replaceCompletions(ctx context.Context, tx *database.Tx, gone, added []*ent.Completion) error {
	for chunk := range slices.Chunk(gone, input.MaxBatch) {
		b.count(chunk, (*scoring.Record).Remove)
		var ids []int
		for _, c := range chunk {
			ids, b.updates[c.AgentID].moved = append(ids, c.ID), true
		}
		if _, err := tx.Completion.Delete().Where(completion.IDIn(ids...)).Exec(ctx); err != nil {
			return err
		}
	}
	var shrunk []int64
	for _, c := range gone {
		if c.Block > waiting {
			shrunk = append(shrunk, c.Block)
		}
	}
	slices.Sort(shrunk)
	for blocks := range slices.Chunk(slices.Compact(shrunk), input.MaxBatch) {
		rest, err := tx.Completion.Query().Where(func(s *entsql.Selector) {
			small := tx.Builder().Select(completion.FieldBlock).From(entsql.Table(completion.Table))
			completion.BlockIn(blocks...)(small)
			s.Where(entsql.In(completion.FieldBlock, small.GroupBy(completion.FieldBlock).Having(entsql.LT("count(*)", minBlock))))
		}).All(ctx)
		if err != nil {
			return err
		}
		b.count(rest, (*scoring.Record).Remove)
		for _, c := range rest {
			c.Block = waiting
		}
		added = append(added, rest...)
	}
	return b.storeCompletions(ctx, tx, added)
}

func (b *batch) storeCompletions(ctx context.Context, tx *database.Tx, completions []*ent.Completion) error {
	b.count(completions, (*scoring.Record).Add)
	rows := make([][]any, len(completions))
	for i, c := range completions {
		u := b.updates[c.AgentID]
		u.moved, u.summed, u.InBlocks = true, true, true
		rows[i] = []any{c.ID, c.AgentID, c.Category, c.Score, c.CompletedAt.UTC(), c.Block, c.CountsAt.UTC()}
	}
	return tx.Insert(ctx, completion.Table, completion.Columns, rows, database.Overwrite([]string{completion.FieldID}, completion.Columns[1:]...))
}

// release ends a write. One that moves no completion releases none, since an import may be holding them.
func (b *batch) release(ctx context.Context, tx *database.Tx) error {
	var ids []int
	for id, u := range b.updates {
		if u.InBlocks && u.moved && !u.held {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rest, err := tx.Completion.Query().Where(completion.AgentIDIn(ids...), completion.Block(waiting)).
		Order(completion.ByAgentID(), completion.ByCategory(), completion.ByCompletedAt(), completion.ByID()).All(ctx)
	if err != nil {
		return err
	}
	var released []*ent.Completion
	for len(rest) > 0 {
		size := blockSize(rest)
		if size >= minBlock {
			block, countsAt := 1+rand.Int64N(math.MaxInt64), rest[minBlock-1].CompletedAt
			for _, c := range rest[:size] {
				c.Block, c.CountsAt = block, countsAt
			}
			released = append(released, rest[:size]...)
		}
		rest = rest[size:]
	}
	return b.storeCompletions(ctx, tx, released)
}

// blockSize takes the first three completions of one agent and category, and all others in the third's month. There may be fewer.
func blockSize(sorted []*ent.Completion) int {
	month := func(c *ent.Completion) string { return c.CompletedAt.UTC().Format("2006-01") }
	for i, c := range sorted {
		if c.AgentID != sorted[0].AgentID || c.Category != sorted[0].Category || i >= minBlock && month(c) != month(sorted[minBlock-1]) {
			return i
		}
	}
	return len(sorted)
}
