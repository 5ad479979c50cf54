package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *reputationResolver) Stats(ctx context.Context, obj *profile.Reputation) (*profile.ReputationStats, error) {
	return obj.GuardedStats(), nil
}

func (r *reputationStatsResolver) Category(ctx context.Context, obj *profile.ReputationStats, name string) (*profile.Cell, error) {
	return obj.InCategory(ctx, name, writer.Charge)
}

func (r *Resolver) Reputation() generated.ReputationResolver { return &reputationResolver{r} }

func (r *Resolver) ReputationStats() generated.ReputationStatsResolver {
	return &reputationStatsResolver{r}
}

type (
	reputationResolver      struct{ *Resolver }
	reputationStatsResolver struct{ *Resolver }
)
