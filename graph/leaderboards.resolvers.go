package graph

import (
	"context"

	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
	"github.com/agentrepute/repute/internal/snapshot/board"
)

func (r *queryResolver) Leaderboard(ctx context.Context, board board.Kind, category *string, suite *string, filter *profile.BoardFilter, around *string, first *int, after *string, last *int, before *string) (*profile.Leaderboard, error) {
	choice := profile.BoardChoice{Kind: board, Category: category, Suite: suite, Filter: filter}
	return r.Directory.Leaderboard(ctx, choice,
		around, page.TwoWayRequest{First: first, After: after, Last: last, Before: before})
}

func (r *queryResolver) Categories(ctx context.Context, first *int, after *string) (*page.Connection[*profile.Category], error) {
	return r.Directory.Categories(ctx, page.Request{First: first, After: after})
}

func (r *subscriptionResolver) LeaderboardUpdated(ctx context.Context, board board.Kind, category *string, suite *string, filter *profile.BoardFilter, first *int) (<-chan *profile.Leaderboard, error) {
	choice := profile.BoardChoice{Kind: board, Category: category, Suite: suite, Filter: filter}
	return nil, r.Live.WatchBoard(ctx, feedOf(ctx), choice, first)
}
