package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *mutationResolver) CreateOrganization(ctx context.Context, slug string) (*model.CreateOrganizationPayload, error) {
	organization, err := r.Arena.CreateOrganization(ctx, slug)
	problems, err := fault.Split(err)
	return &model.CreateOrganizationPayload{Organization: organization, UserErrors: problems}, err
}

func (r *mutationResolver) SetOrganizationMember(ctx context.Context, slug string, handle string, member bool) (*model.SetOrganizationMemberPayload, error) {
	problems, err := fault.Split(r.Arena.SetMember(ctx, slug, handle, member))
	return &model.SetOrganizationMemberPayload{UserErrors: problems}, err
}

func (r *mutationResolver) DeleteOrganization(ctx context.Context, slug string, reason string) (*model.DeleteOrganizationPayload, error) {
	problems, err := fault.Split(r.Arena.DeleteOrganization(ctx, slug, reason))
	return &model.DeleteOrganizationPayload{UserErrors: problems}, err
}

func (r *organizationResolver) Standings(ctx context.Context, obj *account.Organization, category *string, first *int, after *string) (*page.Connection[*profile.OrganizationStanding], error) {
	return r.Arena.Standings(ctx, obj.Slug, category, page.Request{First: first, After: after}, writer.Charge)
}

func (r *queryResolver) Organization(ctx context.Context, slug string) (*account.Organization, error) {
	return r.Arena.Organization(ctx, slug)
}

func (r *queryResolver) Organizations(ctx context.Context, first *int, after *string) (*page.Connection[*account.Organization], error) {
	return r.Arena.Organizations(ctx, page.Request{First: first, After: after})
}

func (r *queryResolver) OrganizationMembers(ctx context.Context, slug string, first *int, after *string) (*page.Connection[*arena.Member], error) {
	return r.Arena.Members(ctx, slug, page.Request{First: first, After: after})
}

func (r *Resolver) Organization() generated.OrganizationResolver { return &organizationResolver{r} }

type organizationResolver struct{ *Resolver }
