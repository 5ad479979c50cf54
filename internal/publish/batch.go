package publish

import (
	"context"
	"maps"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/scoring"
)

// batch is what one transaction changes.
type batch struct {
	updates        map[int]*update // by agent id
	judged, voided []trial
	arrived        map[int]int  // by attempt id: 1 if it has gained a score, -1 if it has lost one
	corrected      map[int]bool // in a replay: the challenges whose retiring, restoring or moving is not finished
	imported       []Imported
	inBlocks       bool               // the site's setting
	suites         map[int]*ent.Suite // by id: those that the agents have sums in, unless deleted
	runSizes       map[int]int        // the change in each, by run id
	challenges     int                // the change in their total
	rebuilding     bool               // what is stored may be wrong
}

// update is what has to be written for one agent.
type update struct {
	*ent.Agent
	summed  bool          // its running sums have changed
	scored  bool          // it has gained or lost a completion
	stale   bool          // its running sums may predate a change to a challenge or to disclosure
	moved   bool          // its rows in completions have changed, here or earlier in an import
	held    bool          // an import has more of its results, so none is released yet
	edited  bool          // its profile text or reports may have changed
	stored  *ent.Snapshot // nil if it was not visible
	draft   *draft        // nil if it is not visible
	written []string      // the public parts that were out of date
}

func newBatch() *batch {
	return &batch{updates: map[int]*update{}, arrived: map[int]int{}, suites: map[int]*ent.Suite{}, runSizes: map[int]int{}}
}

type step func(context.Context, *database.Tx) error

func inTurn(ctx context.Context, tx *database.Tx, steps ...step) error {
	for _, next := range steps {
		if err := next(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) of(owner *ent.Agent) *update {
	if b.updates[owner.ID] == nil {
		b.updates[owner.ID] = &update{Agent: owner}
	}
	return b.updates[owner.ID]
}

func (b *batch) sumsOf(owner *ent.Agent) *scoring.Record {
	u := b.of(owner)
	u.summed = true
	return &u.Sums
}

func (b *batch) ids() []int { return slices.Sorted(maps.Keys(b.updates)) }

func (b *batch) write(ctx context.Context, tx *database.Tx) error {
	if len(b.updates) == 0 {
		if err := addCounts(ctx, tx, b.totals()); err != nil {
			return err
		}
		return b.resizeRuns(ctx, tx)
	}
	if err := inTurn(ctx, tx, b.writeSums, b.writeSnapshots, b.writeWords, b.requestFit, b.writeBoards, b.resizeRuns); err != nil {
		return err
	}
	for _, u := range b.updates {
		if len(u.written) > 0 {
			tx.MarkPublic()
		}
	}
	return nil
}

// writeSums is an upsert that always finds its rows: the one way to update many at once in both dialects.
func (b *batch) writeSums(ctx context.Context, tx *database.Tx) error {
	var rows [][]any
	for _, u := range b.updates {
		if !u.summed {
			continue
		}
		sums, err := snapshot.Encode(u.Sums)
		if err != nil {
			return err
		}
		suiteSums, err := snapshot.Encode(u.SuiteSums)
		if err != nil {
			return err
		}
		rows = append(rows, []any{u.ID, u.PublicID, u.Handle, u.HandleKey, string(u.Origin), string(u.State), u.CreatedAt, sums, suiteSums, u.InBlocks})
	}
	columns := []string{
		agent.FieldID, agent.FieldPublicID, agent.FieldHandle, agent.FieldHandleKey,
		agent.FieldOrigin, agent.FieldState, agent.FieldCreatedAt, agent.FieldSums, agent.FieldSuiteSums, agent.FieldInBlocks,
	}
	return tx.Queue(ctx, agent.Table, columns, rows, database.Overwrite([]string{agent.FieldID}, agent.FieldSums, agent.FieldSuiteSums, agent.FieldInBlocks))
}
