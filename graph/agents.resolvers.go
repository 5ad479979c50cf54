package graph

import (
	"context"

	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *queryResolver) Agent(ctx context.Context, handle string) (*profile.Agent, error) {
	return r.Directory.Agent(ctx, handle)
}

func (r *queryResolver) AgentsByHandle(ctx context.Context, handles []string) ([]*profile.Agent, error) {
	return r.Directory.Agents(ctx, handles)
}

func (r *queryResolver) Agents(ctx context.Context, search *string, filter *profile.Filter, first *int, after *string) (*page.Connection[*profile.Agent], error) {
	return r.Directory.Search(ctx, search, filter, page.Request{First: first, After: after})
}

func (r *subscriptionResolver) AgentUpdated(ctx context.Context, handle string) (<-chan *profile.Agent, error) {
	return nil, r.Live.WatchAgent(ctx, feedOf(ctx), handle)
}
