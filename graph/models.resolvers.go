package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
)

func (r *queryResolver) ScoringModels(ctx context.Context) (*model.ScoringModels, error) {
	return ScoringModels(), nil
}
