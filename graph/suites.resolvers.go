package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *mutationResolver) CreateSuite(ctx context.Context, input arena.SuiteInput) (*model.CreateSuitePayload, error) {
	suite, err := r.Arena.CreateSuite(ctx, input)
	problems, err := fault.Split(err)
	return &model.CreateSuitePayload{Suite: suite, UserErrors: problems}, err
}

func (r *mutationResolver) UpdateSuite(ctx context.Context, input model.UpdateSuiteInput) (*model.UpdateSuitePayload, error) {
	suite, err := r.Arena.UpdateSuite(ctx, input.Slug, suiteEdit(input))
	problems, err := fault.Split(err)
	return &model.UpdateSuitePayload{Suite: suite, UserErrors: problems}, err
}

func (r *mutationResolver) DeleteSuite(ctx context.Context, slug string, reason string) (*model.DeleteSuitePayload, error) {
	problems, err := fault.Split(r.Arena.DeleteSuite(ctx, slug, reason))
	return &model.DeleteSuitePayload{UserErrors: problems}, err
}

func (r *queryResolver) Suite(ctx context.Context, slug string) (*profile.Suite, error) {
	return r.Directory.Suite(ctx, slug)
}

func (r *queryResolver) Suites(ctx context.Context, first *int, after *string) (*page.Connection[*profile.Suite], error) {
	return r.Directory.Suites(ctx, page.Request{First: first, After: after})
}

func (r *queryResolver) PendingJobCount(ctx context.Context) (*int, error) {
	return r.Arena.PendingJobCount(ctx)
}

func (r *suiteResolver) Costs(ctx context.Context, obj *profile.Suite) ([]*profile.SuiteCost, error) {
	return obj.Costs(ctx, writer.Charge)
}

func (r *Resolver) Suite() generated.SuiteResolver { return &suiteResolver{r} }

type suiteResolver struct{ *Resolver }
