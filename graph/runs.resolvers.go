package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) DeleteRun(ctx context.Context, id string, reason string) (*model.DeleteRunPayload, error) {
	run, err := r.Arena.DeleteRun(ctx, id, reason)
	problems, err := fault.Split(err)
	return &model.DeleteRunPayload{Run: run, UserErrors: problems}, err
}

func (r *queryResolver) Runs(ctx context.Context, first *int, after *string) (*page.Connection[*arena.Run], error) {
	return r.Arena.Runs(ctx, page.Request{First: first, After: after})
}
