package graph

import (
	"context"

	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *queryResolver) AgentChanges(ctx context.Context, first *int, after *string) (*profile.AgentChangeConnection, error) {
	return r.Directory.Changes(ctx, page.Request{First: first, After: after})
}

func (r *subscriptionResolver) AgentsChanged(ctx context.Context, first *int, after *string) (<-chan *profile.AgentChangeConnection, error) {
	return nil, r.Live.WatchChanges(ctx, feedOf(ctx), page.Request{First: first, After: after})
}
