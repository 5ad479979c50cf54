package profile

import (
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/scorecount"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// suiteBoards is to the suites of one statement what a loader is to agents: it loads each thing once for all of them.
type suiteBoards struct {
	directory *Directory
	reader    auth.Caller
	keys      []string // of those that have been counted, which alone have a board

	sizes          memo[struct{}, map[string]*Category]
	histograms     memo[struct{}, map[string]*board.Histogram]
	costs          memo[struct{}, map[string][]*SuiteCost]
	entriesByAgent memo[string, agentEntries]
}

type agentEntries struct {
	agent   *Agent
	bySuite map[string]*ent.BoardEntry
}

func (b *suiteBoards) loadSizes(ctx context.Context) (map[string]*Category, error) {
	return b.sizes.load(struct{}{}, func() (map[string]*Category, error) {
		rows, err := b.directory.boardSizes(ctx, board.Suite, scorecount.CategoryIn(b.keys...), len(b.keys))
		return indexBy(rows, func(row *Category) string { return row.Name }), err
	})
}

// AgentCount is the number of agents with a standing.
func (s *Suite) AgentCount(ctx context.Context) (int, error) {
	sizes, err := s.boards.loadSizes(ctx)
	return input.OrZero(sizes[s.key()]).AgentCount, err
}

// Position is the standing's place on its suite's board.
func (s *SuiteStanding) Position(ctx context.Context) (*IntClaim, error) {
	b := s.Suite.boards
	histograms, err := b.histograms.load(struct{}{}, func() (map[string]*board.Histogram, error) {
		return board.LoadHistograms(ctx, b.directory.db.Read, board.Suite, b.keys...)
	})
	if err != nil {
		return nil, err
	}
	return s.Score.whole(histograms[s.Suite.key()].Position(board.ScoreOf(s.Score.value))), nil
}

// Standing is that of the agent that has or had this handle, or nil.
func (s *Suite) Standing(ctx context.Context, agent string) (*SuiteStanding, error) {
	b := s.boards
	own, err := b.entriesByAgent.load(input.Key(agent), func() (own agentEntries, err error) {
		own.agent, err = b.directory.Agent(auth.With(ctx, b.reader), agent)
		if own.agent == nil || own.agent.Reputation().GuardedStats() == nil {
			return own, err
		}
		rows, err := b.directory.db.Read.BoardEntry.Query().Where(boardentry.AgentID(own.agent.row.ID),
			boardentry.Board(string(board.Suite)), boardentry.CategoryIn(b.keys...)).All(ctx)
		own.bySuite = indexBy(rows, func(row *ent.BoardEntry) string { return row.Category })
		return own, err
	})
	entry := own.bySuite[s.key()]
	if entry == nil {
		return nil, err
	}
	return own.agent.loader.newStanding(entry, own.agent.row, s)
}
