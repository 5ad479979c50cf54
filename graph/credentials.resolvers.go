package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/credential"
	"github.com/agentrepute/repute/internal/fault"
)

func (r *mutationResolver) ProveIdentity(ctx context.Context, audience string, nonce string) (*model.ProveIdentityPayload, error) {
	proof, err := r.Issuer.Prove(ctx, r.Directory, credential.Request{Audience: audience, Nonce: nonce})
	problems, err := fault.Split(err)
	return &model.ProveIdentityPayload{Proof: proof, UserErrors: problems}, err
}

func (r *queryResolver) Credential(ctx context.Context, handle string) (*string, error) {
	agent, err := r.Directory.Agent(ctx, handle)
	if agent == nil || r.Issuer == nil {
		return nil, err
	}
	signed, err := r.Issuer.Issue(agent)
	return &signed, err
}
