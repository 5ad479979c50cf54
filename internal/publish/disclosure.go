package publish

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/completion"
	"github.com/agentrepute/repute/ent/job"
	"github.com/agentrepute/repute/ent/setting"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// SwitchDisclosure turns blocks on or off, and reports whether that is a change. It holds for
// every later write, and a job takes it to the agents that no write reaches first.
func SwitchDisclosure(ctx context.Context, tx *database.Tx, inBlocks bool) (bool, error) {
	if err := LockSuites(ctx, tx); err != nil {
		return false, err
	}
	if before, err := tx.InBlocks(ctx); err != nil || before == inBlocks {
		return false, err
	}
	tx.MarkPublic()
	// First, since a chunk of that job may be waiting for agents.
	if _, err := tx.Job.Delete().Where(job.Disclosure(true)).Exec(ctx); err != nil {
		return false, err
	}
	// A writer either commits before this, or waits here and then reads the new setting.
	if err := tx.LockTable(ctx, agent.Table, "EXCLUSIVE"); err != nil {
		return false, err
	}
	err := tx.Insert(ctx, setting.Table, setting.Columns, [][]any{{1, inBlocks}}, database.Overwrite([]string{setting.FieldID}, setting.FieldInBlocks))
	if err != nil {
		return false, err
	}
	return true, tx.Job.Create().SetDisclosure(true).SetLastAgentID(0).Exec(ctx)
}

// readDisclosure has the agents recounted whose sums predate a switch. It reads nothing for a batch of newcomers.
func (b *batch) readDisclosure(ctx context.Context, tx *database.Tx) (err error) {
	matters := len(b.imported) > 0
	for _, u := range b.updates {
		matters = matters || u.stale || u.InBlocks || u.Sums.Attempts > 0
	}
	if matters {
		b.inBlocks, err = tx.InBlocks(ctx)
	}
	for _, c := range b.imported {
		if b.inBlocks {
			u := b.of(c.Agent)
			u.moved, u.held = true, u.held || c.More // a renamed agent can come under two handles
		}
	}
	for _, u := range b.updates {
		u.stale = u.stale || u.InBlocks && !b.inBlocks || b.inBlocks && !u.InBlocks && u.Sums.Overall.Count > 0
	}
	return err
}

// ReleaseHeld releases what an interrupted import has held back.
func ReleaseHeld(ctx context.Context, db *database.DB) error {
	ids, err := db.Read.Completion.Query().Where(completion.Block(waiting)).Modify(func(s *entsql.Selector) {
		s.Select(completion.FieldAgentID).GroupBy(completion.FieldAgentID, completion.FieldCategory).Having(entsql.GTE("count(*)", minBlock))
	}).Ints(ctx)
	if len(ids) == 0 {
		return err
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		agents, err := tx.LockAgents(ctx, agent.IDIn(ids...))
		if err != nil {
			return err
		}
		var changes []Change
		for _, owner := range agents {
			changes = append(changes, Imported{Agent: owner})
		}
		return Apply(ctx, tx, changes...)
	})
}

// CompletionsNeeded is the fewest more completions that could take an agent to the floor.
func CompletionsNeeded(ctx context.Context, client *ent.Client, of *ent.Agent) (int, error) {
	needed := max(0, scoring.Floor-of.Sums.Overall.Count)
	if needed == 0 || !of.InBlocks {
		return needed, nil
	}
	// Any block is enough, and the category in which most are waiting is nearest to one.
	most, err := client.Completion.Query().Where(completion.AgentID(of.ID), completion.Block(waiting)).Limit(1).Modify(func(s *entsql.Selector) {
		s.Select("count(*)").GroupBy(completion.FieldCategory).OrderExpr(entsql.Raw("count(*) DESC"))
	}).Ints(ctx)
	if len(most) == 0 {
		return minBlock, err
	}
	return max(1, minBlock-most[0]), nil
}
