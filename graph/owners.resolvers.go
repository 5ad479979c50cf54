package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *mutationResolver) CreateOwner(ctx context.Context, handle string) (*model.CreateOwnerPayload, error) {
	token, err := r.Accounts.CreateOwner(ctx, handle, nil)
	if err != nil {
		problems, err := fault.Split(err)
		return &model.CreateOwnerPayload{UserErrors: problems}, err
	}
	owner, err := r.Directory.Owner(ctx, handle)
	graphql.AddError(ctx, err) // beside the payload: the token is shown only this once
	return &model.CreateOwnerPayload{Owner: owner, Token: &token}, nil
}

func (r *mutationResolver) ClaimAgent(ctx context.Context, claimCode string) (*model.ClaimAgentPayload, error) {
	handle, err := r.Accounts.Claim(ctx, claimCode)
	agent, problems, err := r.profileAfter(ctx, handle, err)
	return &model.ClaimAgentPayload{Agent: agent, UserErrors: problems}, err
}

func (r *mutationResolver) RenewClaimCode(ctx context.Context) (*model.RenewClaimCodePayload, error) {
	invitation, err := r.Accounts.RenewClaimCode(ctx)
	return &model.RenewClaimCodePayload{ClaimCode: invitation.ClaimCode, ClaimURL: invitation.ClaimURL}, err
}

func (r *mutationResolver) SetAgentOwner(ctx context.Context, handle string, owner *string, reason string) (*model.SetAgentOwnerPayload, error) {
	if problems := requireArgument(ctx, "owner"); len(problems) > 0 {
		return &model.SetAgentOwnerPayload{UserErrors: problems}, nil
	}
	agent, problems, err := r.profileAfter(ctx, handle, r.Accounts.SetOwner(ctx, handle, owner, reason))
	return &model.SetAgentOwnerPayload{Agent: agent, UserErrors: problems}, err
}

func (r *mutationResolver) SetOwnerHidden(ctx context.Context, handle string, hidden bool, reason string) (*model.SetOwnerHiddenPayload, error) {
	problems, err := fault.Split(r.Accounts.SetOwnerHidden(ctx, handle, hidden, reason))
	return &model.SetOwnerHiddenPayload{UserErrors: problems}, err
}

func (r *mutationResolver) DeleteOwner(ctx context.Context, handle string, reason string) (*model.DeleteOwnerPayload, error) {
	problems, err := fault.Split(r.Accounts.DeleteOwner(ctx, handle, reason))
	return &model.DeleteOwnerPayload{UserErrors: problems}, err
}

func (r *queryResolver) Owner(ctx context.Context, handle string) (*profile.Owner, error) {
	return r.Directory.Owner(ctx, handle)
}
