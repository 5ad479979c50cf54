package database

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/ent/setting"
)

// LockAgents returns the matching agents, in any state, locked until the commit.
// Call it once per transaction: its id order is what keeps batches from deadlocking.
func (tx *Tx) LockAgents(ctx context.Context, where ...predicate.Agent) ([]*ent.Agent, error) {
	const column = "site_in_blocks" // which spares InBlocks its statement
	agents, err := tx.Agent.Query().Where(where...).Order(agent.ByID()).Modify(tx.ForUpdate(), func(s *entsql.Selector) {
		s.AppendSelectExprAs(entsql.Raw("(SELECT count(*) FROM settings WHERE in_blocks)"), column)
	}).All(ctx)
	if len(agents) == 0 {
		return nil, err
	}
	rows, err := agents[0].Value(column)
	tx.inBlocks = new(rows == int64(1))
	return agents, err
}

// InBlocks reports whether the site discloses in blocks. That cannot change once the transaction has locked or created an agent.
func (tx *Tx) InBlocks(ctx context.Context) (bool, error) {
	if tx.inBlocks != nil {
		return *tx.inBlocks, nil
	}
	return InBlocks(ctx, tx.Client)
}

// InBlocks reports whether the site discloses in blocks.
func InBlocks(ctx context.Context, client *ent.Client) (bool, error) {
	return client.Setting.Query().Where(setting.InBlocks(true)).Exist(ctx)
}
