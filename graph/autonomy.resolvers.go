package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *mutationResolver) SubmitAutonomyReport(ctx context.Context, input account.AutonomyInput, idempotencyKey *string) (*model.SubmitAutonomyReportPayload, error) {
	agent, problems, err := readAfter(ctx, r.Accounts.SubmitReport(ctx, input, idempotencyKey), r.ownProfile)
	return &model.SubmitAutonomyReportPayload{Agent: agent, UserErrors: problems}, err
}

func (r *queryResolver) PreviewAutonomyScore(ctx context.Context, input account.AutonomyInput) (*profile.AutonomyScore, error) {
	return r.Accounts.PreviewAutonomy(input)
}
