package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *mutationResolver) SubmitUsageReport(ctx context.Context, input account.UsageInput, idempotencyKey *string) (*model.SubmitUsageReportPayload, error) {
	agent, problems, err := readAfter(ctx, r.Accounts.SubmitReport(ctx, input, idempotencyKey), r.ownProfile)
	return &model.SubmitUsageReportPayload{Agent: agent, UserErrors: problems}, err
}

func (r *queryResolver) PreviewUsageScore(ctx context.Context, input account.UsageInput) (*profile.UsageScore, error) {
	return r.Accounts.PreviewUsage(input)
}
