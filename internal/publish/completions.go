package publish

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/scoring"
)

// sumCompletions brings the sums in line with what was judged and voided, for the agents that are not recounted.
func (b *batch) sumCompletions(ctx context.Context, tx *database.Tx) error {
	// A change of cost is a void and a verdict, which must leave the completion in its block.
	net := func(trials []trial, sign int) (byAttempt map[int]*ent.Completion) {
		byAttempt = map[int]*ent.Completion{}
		for _, t := range trials {
			if !b.updates[t.agentID].stale && b.arrived[t.attemptID] == sign {
				byAttempt[t.attemptID] = t.completion(b.inBlocks)
			}
		}
		return byAttempt
	}
	added, voided := slices.Collect(maps.Values(net(b.judged, 1))), net(b.voided, -1)
	if !b.inBlocks {
		b.count(slices.Collect(maps.Values(voided)), (*scoring.Record).Remove)
		b.count(added, (*scoring.Record).Add)
		return nil
	}
	var stored []*ent.Completion
	for ids := range slices.Chunk(slices.Collect(maps.Keys(voided)), input.MaxBatch) {
		rows, err := tx.Completion.Query().Where(completion.IDIn(ids...)).All(ctx)
		if err != nil {
			return err
		}
		stored = append(stored, rows...)
	}
	return b.replaceCompletions(ctx, tx, stored, added)
}

// recountCompletions starts the agents' sums from their standing completions. In blocks, each keeps its stored place.
// One that has none, or is now in another category, waits, unless it was public at the switch.
func (b *batch) recountCompletions(ctx context.Context, tx *database.Tx, counted *batch) (err error) {
	var wereInBlocks []int
	wasPublic := map[int]bool{}
	for id, right := range counted.updates {
		u := b.updates[id]
		if u.InBlocks {
			wereInBlocks = append(wereInBlocks, id)
		}
		wasPublic[id] = !u.InBlocks && u.Sums.Overall.Count >= scoring.Floor
		u.Sums, u.InBlocks = scoring.Record{Attempts: right.Sums.Attempts}, u.InBlocks && b.inBlocks
	}
	var stored, added []*ent.Completion
	if len(wereInBlocks) > 0 && b.inBlocks {
		stored, err = tx.Completion.Query().Where(completion.AgentIDIn(wereInBlocks...)).All(ctx)
	} else if len(wereInBlocks) > 0 {
		_, err = tx.Completion.Delete().Where(completion.AgentIDIn(wereInBlocks...)).Exec(ctx)
	}
	if err != nil {
		return err
	}
	b.count(stored, (*scoring.Record).Add)
	gone := make(map[int]*ent.Completion, len(stored))
	for _, c := range stored {
		gone[c.ID] = c
	}
	for _, t := range counted.judged {
		if c := gone[t.attemptID]; c != nil && c.Category == t.category && c.Score == t.score {
			delete(gone, c.ID)
		} else {
			shown := wasPublic[t.agentID] && b.arrived[t.attemptID] <= 0 && !counted.corrected[t.challengeID]
			added = append(added, t.completion(b.inBlocks && !shown))
		}
	}
	if !b.inBlocks {
		b.count(added, (*scoring.Record).Add)
		return nil
	}
	return b.replaceCompletions(ctx, tx, slices.Collect(maps.Values(gone)), added)
}

// count adds completions to their agents' sums, or removes them. Those that wait are in none.
func (b *batch) count(completions []*ent.Completion, apply func(*scoring.Record, string, time.Time, scoring.Score)) {
	for _, c := range completions {
		if u := b.updates[c.AgentID]; c.Block != waiting {
			apply(b.sumsOf(u.Agent), c.Category, c.CountsAt, c.Score)
		}
	}
}
