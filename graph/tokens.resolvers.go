package graph

import (
	"context"
	"time"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) CreateToken(ctx context.Context, input account.TokenRequest) (*model.CreateTokenPayload, error) {
	token, info, err := r.Accounts.CreateToken(ctx, input)
	if err != nil {
		problems, err := fault.Split(err)
		return &model.CreateTokenPayload{UserErrors: problems}, err
	}
	return &model.CreateTokenPayload{Token: &token, TokenInfo: info}, nil
}

func (r *mutationResolver) SetTokenExpiry(ctx context.Context, id string, expiresAt *time.Time, reason *string) (*model.SetTokenExpiryPayload, error) {
	if problems := requireArgument(ctx, "expiresAt"); len(problems) > 0 {
		return &model.SetTokenExpiryPayload{UserErrors: problems}, nil
	}
	tokenInfo, err := r.Accounts.SetTokenExpiry(ctx, id, expiresAt, reason)
	problems, err := fault.Split(err)
	return &model.SetTokenExpiryPayload{TokenInfo: tokenInfo, UserErrors: problems}, err
}

func (r *mutationResolver) RevokeToken(ctx context.Context, id string, reason *string) (*model.RevokeTokenPayload, error) {
	tokenInfo, err := r.Accounts.RevokeToken(ctx, id, reason)
	problems, err := fault.Split(err)
	return &model.RevokeTokenPayload{TokenInfo: tokenInfo, UserErrors: problems}, err
}

func (r *queryResolver) Tokens(ctx context.Context, role *auth.Role, agent *string, owner *string, organization *string, first *int, after *string) (*page.Connection[*account.Token], error) {
	filter := account.TokenFilter{Role: role, Agent: agent, Owner: owner, Organization: organization}
	return r.Accounts.Tokens(ctx, filter, page.Request{First: first, After: after})
}
