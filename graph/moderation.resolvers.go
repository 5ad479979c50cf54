package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/account/audit"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) RenameAgent(ctx context.Context, handle string, newHandle string, reason string) (*model.RenameAgentPayload, error) {
	agent, problems, err := r.profileAfter(ctx, newHandle, r.Accounts.Rename(ctx, handle, newHandle, reason))
	return &model.RenameAgentPayload{Agent: agent, UserErrors: problems}, err
}

func (r *mutationResolver) UpdateImportedProfile(ctx context.Context, handle string, input map[string]any, reason string) (*model.UpdateImportedProfilePayload, error) {
	outcome := r.Accounts.UpdateImportedProfile(ctx, handle, profileEdit(input), reason)
	agent, problems, err := r.profileAfter(ctx, handle, outcome)
	return &model.UpdateImportedProfilePayload{Agent: agent, UserErrors: problems}, err
}

func (r *mutationResolver) SetAgentHidden(ctx context.Context, handle string, hidden bool, reason string) (*model.SetAgentHiddenPayload, error) {
	problems, err := fault.Split(r.Accounts.SetHidden(ctx, handle, hidden, reason))
	return &model.SetAgentHiddenPayload{UserErrors: problems}, err
}

func (r *mutationResolver) DeleteAgent(ctx context.Context, handle string, reason string) (*model.DeleteAgentPayload, error) {
	problems, err := fault.Split(r.Accounts.Delete(ctx, handle, reason))
	return &model.DeleteAgentPayload{UserErrors: problems}, err
}

func (r *mutationResolver) ReleaseHandle(ctx context.Context, handle string, reason string) (*model.ReleaseHandlePayload, error) {
	problems, err := fault.Split(r.Accounts.ReleaseHandle(ctx, handle, reason))
	return &model.ReleaseHandlePayload{UserErrors: problems}, err
}

func (r *queryResolver) WithdrawnAgents(ctx context.Context, first *int, after *string) (*page.Connection[*account.Withdrawn], error) {
	return r.Accounts.WithdrawnAgents(ctx, page.Request{First: first, After: after})
}

func (r *queryResolver) AuditLog(ctx context.Context, action *audit.Action, agent *string, first *int, after *string) (*page.Connection[*account.AuditEntry], error) {
	return r.Accounts.AuditLog(ctx, action, agent, page.Request{First: first, After: after})
}
