package publish

import (
	"context"
	"maps"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot/board"
	"github.com/agentrepute/repute/scoring"
)

// batch is what one transaction changes.
type batch struct {
	updates  map[int]*update      // by agent id
	suites   map[int]*ent.Suite   // by id: those that the agents have results in; nil if deleted
	suitesOf map[int][]*ent.Suite // by challenge id, in the order of their ids
	runID    int                  // of the import that it is part of, if any
	counts   *counts
}

// update is one agent's part of a batch.
type update struct {
	*ent.Agent

	// What has happened. The lists are of attempts' ids.
	entered        int // the change in its number of attempts
	judged         []completion
	rejudged       []int // those of judged that may have a completion already
	voided, erased []int
	costs          map[int]*int64
	edited         bool         // its profile text or reports may have changed
	created        bool         // by this transaction
	isImport       bool         // the write is part of an import
	imported       map[int]bool // those of judged that it brings
	held           bool         // the import has more of its results
	behind         bool         // its completions may predate a change to a challenge or a suite
	stale          bool         // its whole history is to be counted anew

	// What has been read.
	completions map[int]*tracked // by id; all of them if it is stale
	trialsRead  map[int]bool     // the challenges on which all its completions that can count are tracked
	stored      *ent.Snapshot    // nil if it was not visible

	// What has to be written.
	summed    bool                     // its completions or running sums have changed
	scored    bool                     // its released completions have
	draft     *ent.Snapshot            // as it should be; nil if it is not visible
	cells     []scoring.Cell           // the draft's categories
	standings map[string]board.Figures // by the suite's slug key
	written   []string                 // the public parts that were out of date

	showsResults bool // anyone can read some of its completions, which can change while its figures stay
}

func newBatch() *batch {
	return &batch{
		updates: map[int]*update{}, suites: map[int]*ent.Suite{}, suitesOf: map[int][]*ent.Suite{},
		counts: newCounts(),
	}
}

// apply is the one path from results to sums, and from sums to all that is public.
func (b *batch) apply(ctx context.Context, tx *database.Tx) error {
	if len(b.updates) == 0 {
		return b.counts.write(ctx, tx)
	}
	return inTurn(ctx, tx,
		b.forEach((*update).forgetDeleted), b.followImport,
		b.readChanged, b.readSuites, b.recountMarked, b.recountStale,
		b.forEach((*update).applyVerdicts), b.countTrials, b.divideBlocks, b.forEach(b.cutBlocks), b.sumCompletions,
		b.writeCompletions, b.writeSums, b.draftSnapshots, b.writeSnapshots, b.writeWords,
		b.writeBoards, b.requestFitIfChanged, b.markPublic, b.counts.write)
}

func (b *batch) forEach(change func(*update)) step {
	return func(context.Context, *database.Tx) error {
		for _, u := range b.updates {
			change(u)
		}
		return nil
	}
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

func (b *batch) of(row *ent.Agent) *update {
	if b.updates[row.ID] == nil {
		if row.SuiteSums == nil {
			row.SuiteSums = map[int]scoring.SuiteRecord{}
		}
		if row.SuitePasses == nil {
			row.SuitePasses = map[int]scoring.Passes{}
		}
		b.updates[row.ID] = &update{
			Agent: row, stale: row.Outdated, costs: map[int]*int64{},
			completions: map[int]*tracked{}, trialsRead: map[int]bool{}, imported: map[int]bool{},
		}
	}
	return b.updates[row.ID]
}

func (b *batch) ids() []int { return slices.Sorted(maps.Keys(b.updates)) }

// older leaves out the agents that this transaction has created, of which nothing derived is stored yet.
func (b *batch) older(ids []int) []int {
	return slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return b.updates[id].created })
}

func (b *batch) markPublic(_ context.Context, tx *database.Tx) error {
	for _, u := range b.updates {
		if len(u.written) > 0 || u.summed && u.showsResults {
			tx.MarkPublic()
		}
	}
	return nil
}

// deleteRows deletes the rows whose column holds one of the ids, however many or few.
func deleteRows(ctx context.Context, tx *database.Tx, table, column string, ids []int) error {
	for chunk := range slices.Chunk(ids, input.MaxBatch) {
		statement, args := tx.Builder().Delete(table).Where(entsql.InInts(column, chunk...)).Query()
		if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}
