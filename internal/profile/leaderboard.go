package profile

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/boardentry"
	"github.com/agentrepute/repute/ent/scorecount"
	entsnapshot "github.com/agentrepute/repute/ent/snapshot"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/snapshot"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

// Leaderboard is one page of a board.
type Leaderboard struct {
	Edges    []*LeaderboardEdge
	PageInfo page.Info
	key      board.Key
	loader   *loader
}

// LeaderboardEdge is one row of a board.
type LeaderboardEdge struct {
	Cursor string
	*Standing
}

// TotalCount is the number of agents on the whole board.
func (b *Leaderboard) TotalCount(ctx context.Context) (int, error) {
	if b.key.Kind == board.Suite && len(b.Edges) == 0 {
		if visible, err := b.loader.suite(ctx, b.key.Category); visible == nil {
			return 0, err
		}
	}
	histogram, err := b.loader.histogram(ctx, b.key)
	if err != nil {
		return 0, err
	}
	return histogram.Total(), nil
}

// Leaderboard returns a page of a board, best first.
func (d *Directory) Leaderboard(ctx context.Context, kind board.Kind, category, suite *string, request page.Request, depth snapshot.Depth) (*Leaderboard, error) {
	l := d.newLoader(ctx)
	key, err := l.board(ctx, kind, category, suite)
	if err != nil {
		return nil, err
	}
	window, err := request.Window(string(key.Kind) + " " + key.Category)
	if err != nil {
		return nil, err
	}
	l.withEntries = kind.HasFigures()
	if err := l.read(ctx, depth, l.inBoardOrder(key, window.After), limit(window.Limit())); err != nil {
		return nil, err
	}
	standings, err := l.standings(ctx, key, window.After == "")
	if err != nil {
		return nil, err
	}
	cut := page.Of(window, standings, func(s *Standing) (string, *Standing) {
		return board.SortKey(board.ScoreOf(s.Score.Value()), input.Key(s.Agent.Handle())), s
	})
	leaderboard := &Leaderboard{Edges: make([]*LeaderboardEdge, len(cut.Edges)), PageInfo: cut.PageInfo, key: key, loader: l}
	for i, edge := range cut.Edges {
		leaderboard.Edges[i] = &LeaderboardEdge{edge.Cursor, edge.Node}
	}
	return leaderboard, nil
}

func (l *loader) inBoardOrder(key board.Key, after string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		entries := entsql.Dialect(s.Dialect()).Table(boardentry.Table).As("entries")
		s.Join(entries).On(s.C(entsnapshot.FieldID), entries.C(boardentry.FieldAgentID)).
			Where(entsql.And(l.onVisibleBoard(entries, key), entsql.GT(entries.C(boardentry.FieldSortKey), after))).
			OrderBy(entries.C(boardentry.FieldSortKey))
	}
}

// standings places the rows, and leaves out any whose snapshot does not belong on the board.
// From the top, the rows themselves give their positions; further down, the histogram does.
func (l *loader) standings(ctx context.Context, key board.Key, fromTop bool) ([]*Standing, error) {
	standings := make([]*Standing, 0, len(l.views))
	position := func(score board.Score) (int, error) {
		if !fromTop {
			histogram, err := l.histogram(ctx, key)
			if err != nil {
				return 0, err
			}
			return histogram.Position(score), nil
		}
		if n := len(standings); n > 0 && standings[n-1].Score.Value() == score.Points() {
			return standings[n-1].Position.Value(), nil
		}
		return len(standings) + 1, nil
	}
	for _, view := range l.views {
		standing, err := view.standing(key, view.listed, position)
		if err != nil {
			return nil, err
		}
		if standing != nil {
			standings = append(standings, standing)
		}
	}
	return standings, nil
}

// Category is a category whose board has an agent.
type Category struct {
	Name       string `sql:"category"`
	AgentCount int    `sql:"sum"`
}

// Categories lists the categories by name.
func (d *Directory) Categories(ctx context.Context, request page.Request) (*page.Connection[*Category], error) {
	window, err := request.Window("categories")
	if err != nil {
		return nil, err
	}
	var rows []*Category
	err = d.db.Read.ScoreCount.Query().
		Where(scorecount.Board(string(board.Reputation)), scorecount.CategoryGT(window.After), scorecount.AgentsGT(0)).
		Order(scorecount.ByCategory()).Limit(window.Limit()).
		GroupBy(scorecount.FieldCategory).Aggregate(ent.As(ent.Sum(scorecount.FieldAgents), "sum")).Scan(ctx, &rows)
	if err != nil {
		return nil, err
	}
	return page.Of(window, rows, func(row *Category) (string, *Category) { return row.Name, row }), nil
}
