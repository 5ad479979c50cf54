package publish

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent/agent"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/scoring"
)

// agentsPerChunk keeps each transaction short, so that a running server goes on writing.
const agentsPerChunk = 50

// Difference is derived data that did not match the record.
type Difference struct {
	Subject string   // an agent's handle, or a board
	Parts   []string // what differed
}

// Recompute rebuilds all derived data from the stored claims, reports and results, and
// passes each difference to found. With checkOnly it changes nothing. A server may run meanwhile.
func Recompute(ctx context.Context, db *database.DB, checkOnly bool, found func(Difference)) error {
	err := rebuildAll(ctx, db, checkOnly, found, func(after int) ([]int, error) {
		return db.Read.Agent.Query().Where(agent.IDGT(after)).Order(agent.ByID()).Limit(agentsPerChunk).IDs(ctx)
	})
	if err != nil {
		return err
	}
	return recountBoards(ctx, db, checkOnly, found)
}

// Upgrade rescores the agents whose snapshots came from an older model, and returns how many
// there were. Each chunk commits, so after an interruption it goes on where it stopped.
func Upgrade(ctx context.Context, db *database.DB) (int, error) {
	outdated := entsnapshot.Or(
		entsnapshot.ReputationVersionLT(scoring.ReputationVersion),
		entsnapshot.UsageVersionLT(scoring.UsageVersion),
		entsnapshot.AutonomyVersionLT(scoring.AutonomyVersion),
	)
	upgraded := 0
	err := rebuildAll(ctx, db, false, func(Difference) { upgraded++ }, func(after int) ([]int, error) {
		return db.Read.Snapshot.Query().Where(entsnapshot.IDGT(after), outdated).Order(entsnapshot.ByID()).Limit(agentsPerChunk).IDs(ctx)
	})
	return upgraded, err
}

// errRollBack ends a transaction that was only run to see what it would write.
var errRollBack = errors.New("roll back")

func rebuildAll(ctx context.Context, db *database.DB, checkOnly bool, found func(Difference), next func(after int) ([]int, error)) error {
	for after := 0; ; {
		ids, err := next(after)
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]

		var differing []Difference
		err = db.Write(ctx, func(tx *database.Tx) (err error) {
			if differing, err = rebuild(ctx, tx, ids); err == nil && checkOnly {
				return errRollBack
			}
			return err
		})
		if err != nil && !errors.Is(err, errRollBack) {
			return err
		}
		for _, difference := range differing {
			found(difference)
		}
		if err := db.Yield(ctx); err != nil {
			return err
		}
	}
}

func rebuild(ctx context.Context, tx *database.Tx, ids []int) ([]Difference, error) {
	agents, err := tx.LockAgents(ctx, agent.IDIn(ids...))
	if err != nil {
		return nil, err
	}
	counted, err := recount(ctx, tx.Client, ids)
	if err != nil {
		return nil, err
	}
	b := newBatch()
	for _, owner := range agents {
		Edited{owner}.addTo(b)
		if sums := counted.updates[owner.ID].Sums; !sameSums(owner.Sums, sums) {
			*b.sumsOf(owner) = sums
		}
	}
	err = b.write(ctx, tx)
	var differing []Difference
	for _, owner := range agents {
		u := b.of(owner)
		if u.summed {
			u.written = slices.Insert(u.written, 0, "running sums")
		}
		if len(u.written) > 0 {
			differing = append(differing, Difference{owner.Handle, u.written})
		}
	}
	return differing, err
}

func sameSums(a, b scoring.Record) bool {
	return a.Attempts == b.Attempts && a.Overall == b.Overall &&
		maps.Equal(a.Categories, b.Categories) && maps.Equal(a.Months, b.Months)
}
