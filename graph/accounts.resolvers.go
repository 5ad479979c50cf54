package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/fault"
)

func (r *mutationResolver) RegisterAgent(ctx context.Context, input model.RegisterAgentInput) (*model.RegisterAgentPayload, error) {
	registered, err := r.Accounts.Register(ctx, account.Registration{
		Handle: input.Handle, Profile: profileEdit(input.Profile), RecoverySecret: input.RecoverySecret,
	})
	if err != nil {
		problems, err := fault.Split(err)
		return &model.RegisterAgentPayload{UserErrors: problems}, err
	}
	agent, err := r.Directory.Agent(ctx, input.Handle)
	graphql.AddError(ctx, err) // beside the payload: the token is shown only this once
	return &model.RegisterAgentPayload{
		Agent: agent, Token: &registered.Token, ClaimCode: registered.ClaimCode, ClaimURL: registered.ClaimURL,
	}, nil
}

func (r *mutationResolver) UpdateProfile(ctx context.Context, input map[string]any, agent *string) (*model.UpdateProfilePayload, error) {
	handle, err := r.Accounts.UpdateProfile(ctx, agent, profileEdit(input))
	edited, problems, err := r.profileAfter(ctx, handle, err)
	return &model.UpdateProfilePayload{Agent: edited, UserErrors: problems}, err
}

func (r *mutationResolver) SetRecoverySecret(ctx context.Context, recoverySecret *string, agent *string) (*model.SetRecoverySecretPayload, error) {
	if problems := requireArgument(ctx, "recoverySecret"); len(problems) > 0 {
		return &model.SetRecoverySecretPayload{UserErrors: problems}, nil
	}
	problems, err := fault.Split(r.Accounts.SetRecoverySecret(ctx, agent, recoverySecret))
	return &model.SetRecoverySecretPayload{UserErrors: problems}, err
}
