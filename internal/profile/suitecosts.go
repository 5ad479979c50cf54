package profile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/internal/database"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// SuiteCost is a standing's score and mean cost.
type SuiteCost struct {
	Handle             string
	Score, MeanCostUSD *FloatClaim
	OnFrontier         bool
}

// How many of a board's rows Costs reads, and what each adds to an operation's cost.
const maxCostRows, costPerRow = 1000, 4

// Costs lists the standings with a mean cost among the board's first rows.
// It first passes the cost of reading those to charge, whose error ends it.
func (s *Suite) Costs(ctx context.Context, charge func(context.Context, int) error) ([]*SuiteCost, error) {
	b := s.boards
	bySuite, err := b.costs.load(struct{}{}, func() (map[string][]*SuiteCost, error) {
		sizes, err := b.loadSizes(ctx)
		if len(sizes) == 0 || err != nil {
			return nil, err
		}
		var keys []any
		rows := 0
		for key, size := range sizes {
			keys, rows = append(keys, key), rows+min(size.AgentCount, maxCostRows)
		}
		if err := charge(ctx, rows*costPerRow); err != nil {
			return nil, err
		}
		return b.directory.readCosts(ctx, keys)
	})
	return bySuite[s.key()], err
}

// readCosts reads one index range for each suite, which ends at a sort key. All of those come before '~'.
func (d *Directory) readCosts(ctx context.Context, suiteKeys []any) (map[string][]*SuiteCost, error) {
	first := fmt.Sprintf(`e.board = '%s' AND e.category = wanted.column1 AND e.sort_key <= coalesce((
		SELECT sort_key FROM board_entries WHERE board = '%[1]s' AND category = wanted.column1
		ORDER BY sort_key LIMIT 1 OFFSET %d), '~')`, board.Suite, maxCostRows-1)
	query := "SELECT e.category, e.figures, e.as_of, s.handle, s.completions FROM " +
		database.Values(len(suiteKeys), "text") + " AS wanted" + d.db.Lookup("board_entries", "e", first) +
		d.db.Lookup("snapshots", "s", "s.id = e.agent_id") + "ORDER BY e.sort_key"
	var entry ent.BoardEntry
	var unreadable error
	agent, bySuite := &Agent{row: &ent.Snapshot{}}, map[string][]*SuiteCost{}
	fields := []any{&entry.Category, &entry.Figures, &entry.AsOf, &agent.row.Handle, &agent.row.Completions}
	err := database.EachRow(ctx, d.db.Read, query, suiteKeys, fields, func() {
		figures, err := snapshot.Decode[board.Figures](entry.Figures)
		unreadable = cmp.Or(unreadable, err)
		if figures.MeanCostUSD != nil && agent.Reputation().GuardedStats() != nil {
			from := verified(entry.AsOf)
			bySuite[entry.Category] = append(bySuite[entry.Category], &SuiteCost{
				Handle: agent.row.Handle, Score: from.number(figures.Score),
				MeanCostUSD: from.number(*figures.MeanCostUSD),
			})
		}
	})
	for _, costs := range bySuite {
		markFrontier(costs)
	}
	return bySuite, cmp.Or(err, unreadable)
}

// markFrontier goes down from the best score, and marks each that is cheaper than all before it, with its equals.
func markFrontier(costs []*SuiteCost) {
	bestFirst := func(a, b *SuiteCost) int {
		return cmp.Or(cmp.Compare(b.Score.value, a.Score.value), cmp.Compare(a.MeanCostUSD.value, b.MeanCostUSD.value))
	}
	var cheapest *SuiteCost
	for _, next := range slices.SortedFunc(slices.Values(costs), bestFirst) {
		if cheapest == nil || next.MeanCostUSD.value < cheapest.MeanCostUSD.value || bestFirst(next, cheapest) == 0 {
			next.OnFrontier, cheapest = true, next
		}
	}
}
