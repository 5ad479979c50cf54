package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/attempt"
	"github.com/agentrepute/repute/ent/predicate"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// These keep each transaction short, so that a running server goes on writing.
const (
	agentsPerChunk   = 50
	attemptsPerChunk = 10_000
)

// Difference is derived data that did not match the record.
type Difference struct {
	Subject string   // an agent's handle, a run's id, a board, a total or a facet
	Parts   []string // what differed
}

// Recompute rebuilds all derived data from the record, passes each difference to found, and requests a fit.
// With checkOnly it changes and locks nothing. Finish the pending jobs first. A server may run meanwhile.
func Recompute(ctx context.Context, db *database.DB, checkOnly bool, found func(Difference)) error {
	err := eachChunk(ctx, db, func(ids []int) error {
		// Most agents are right, and a large one would keep other writers waiting.
		differs := false
		err := rebuildIn(ctx, db.Rehearse, ids, func(difference Difference) {
			if differs = true; checkOnly {
				found(difference)
			}
		})
		if err != nil || checkOnly || !differs {
			return err
		}
		return rebuildIn(ctx, db.Write, ids, found)
	})
	if err != nil {
		return err
	}
	if err := recountRuns(ctx, db, checkOnly, found); err != nil {
		return err
	}
	_, miscounts, err := missingCounts(ctx, db.Read)
	if err != nil {
		return err
	}
	for _, difference := range miscounts {
		found(difference)
	}
	if checkOnly {
		return nil
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		if len(miscounts) > 0 {
			return inTurn(ctx, tx, RequestFit, mendCounts)
		}
		return RequestFit(ctx, tx)
	})
}

// Upgrade rescores the agents whose figures came from an older model, and returns how many
// there were. Each chunk commits, so after an interruption it goes on where it stopped.
func Upgrade(ctx context.Context, db *database.DB) (int, error) {
	older := database.Literal(fmt.Sprintf(`(outdated OR EXISTS (SELECT 1 FROM snapshots WHERE snapshots.id = agents.id
		AND (reputation_version < %d OR usage_version < %d OR autonomy_version < %d)))`,
		scoring.ReputationVersion, scoring.UsageVersion, scoring.AutonomyVersion))
	upgraded := 0
	err := eachChunk(ctx, db, func(ids []int) error {
		return rebuildIn(ctx, db.Write, ids, func(Difference) { upgraded++ })
	}, older)
	return upgraded, err
}

// RebuildOutdated is the part of Upgrade that a migration has asked for. An index finds those agents.
func RebuildOutdated(ctx context.Context, db *database.DB) error {
	visit := func(ids []int) error { return rebuildIn(ctx, db.Write, ids, func(Difference) {}) }
	return eachChunk(ctx, db, visit, database.Literal("outdated"))
}

func eachChunk(ctx context.Context, db *database.DB, visit func(ids []int) error, where ...predicate.Agent) error {
	for after := 0; ; {
		ids, err := NextChunk(ctx, db, after, where...)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := visit(ids); err != nil {
			return err
		}
		if err := db.Yield(ctx); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}

// rebuildIn reports the differences once the transaction has ended.
func rebuildIn(
	ctx context.Context, transaction func(context.Context, func(*database.Tx) error) error,
	ids []int, found func(Difference),
) error {
	var differing []Difference
	err := transaction(ctx, func(tx *database.Tx) (err error) {
		differing, err = rebuild(ctx, tx, ids)
		return err
	})
	if err != nil {
		return err
	}
	for _, difference := range differing {
		found(difference)
	}
	return nil
}

// NextChunk returns the ids of as many matching agents as one transaction should rebuild.
func NextChunk(ctx context.Context, db *database.DB, after int, where ...predicate.Agent) ([]int, error) {
	ids, err := db.Read.Agent.Query().Where(agent.IDGT(after)).Where(where...).Order(agent.ByID()).
		Limit(agentsPerChunk).IDs(ctx)
	if len(ids) <= 1 {
		return ids, err
	}
	// The running sums would leave out the attempts that do not count, which a rebuild reads too.
	tooMany, err := db.Read.Attempt.Query().Where(attempt.AgentIDIn(ids...)).Order(attempt.ByAgentID()).
		Offset(attemptsPerChunk).Limit(1).Select(attempt.FieldAgentID).Ints(ctx)
	if len(tooMany) > 0 {
		ids = ids[:max(1, slices.Index(ids, tooMany[0]))]
	}
	return ids, err
}

// rebuild counts some agents anew from the record, and returns what was out of date.
func rebuild(ctx context.Context, tx *database.Tx, ids []int) ([]Difference, error) {
	agents, err := tx.LockAgents(ctx, agent.IDIn(ids...))
	if err != nil {
		return nil, err
	}
	b := newBatch()
	for _, row := range agents {
		u := b.of(row)
		u.edited, u.stale = true, true
	}
	err = b.apply(ctx, tx)
	var differing []Difference
	for _, row := range agents {
		u := b.of(row)
		if u.summed {
			u.written = slices.Insert(u.written, 0, "running sums")
		}
		if len(u.written) > 0 {
			differing = append(differing, Difference{row.Handle, u.written})
		}
	}
	return differing, err
}
