package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) CreateChallenges(ctx context.Context, inputs []*arena.ChallengeInput) (*model.CreateChallengesPayload, error) {
	challenges, err := r.Arena.CreateChallenges(ctx, inputs)
	problems, err := fault.Split(err)
	return &model.CreateChallengesPayload{Challenges: challenges, UserErrors: problems}, err
}

func (r *mutationResolver) UpdateChallenge(ctx context.Context, input model.UpdateChallengeInput) (*model.UpdateChallengePayload, error) {
	challenge, err := r.Arena.UpdateChallenge(ctx, input.Slug, termsEdit(input))
	problems, err := fault.Split(err)
	return &model.UpdateChallengePayload{Challenge: challenge, UserErrors: problems}, err
}

func (r *mutationResolver) DeleteChallenge(ctx context.Context, slug string, reason string) (*model.DeleteChallengePayload, error) {
	problems, err := fault.Split(r.Arena.DeleteChallenge(ctx, slug, reason))
	return &model.DeleteChallengePayload{UserErrors: problems}, err
}

func (r *mutationResolver) SetChallengeRetired(ctx context.Context, slug string, retired bool, reason string) (*model.SetChallengeRetiredPayload, error) {
	challenge, err := r.Arena.Correct(ctx, slug, arena.Correction{Retired: retired, Reason: reason})
	problems, err := fault.Split(err)
	return &model.SetChallengeRetiredPayload{Challenge: challenge, UserErrors: problems}, err
}

func (r *mutationResolver) SetChallengeCategory(ctx context.Context, slug string, category string, reason string) (*model.SetChallengeCategoryPayload, error) {
	challenge, err := r.Arena.Correct(ctx, slug, arena.Correction{Category: &category, Reason: reason})
	problems, err := fault.Split(err)
	return &model.SetChallengeCategoryPayload{Challenge: challenge, UserErrors: problems}, err
}

func (r *mutationResolver) RevealChallenges(ctx context.Context, slugs []string, category *string, suite *string, reason string) (*model.RevealChallengesPayload, error) {
	count, err := r.Arena.Reveal(ctx, arena.Selection{Slugs: slugs, Category: category, Suite: suite}, reason)
	problems, err := fault.Split(err)
	return &model.RevealChallengesPayload{RevealedCount: count, UserErrors: problems}, err
}

func (r *queryResolver) Challenge(ctx context.Context, slug string) (*arena.Challenge, error) {
	return r.Arena.Challenge(ctx, slug)
}

func (r *queryResolver) Challenges(ctx context.Context, category *string, organization *string, suite *string, open *bool, practice *bool, first *int, after *string) (*page.Connection[*arena.Challenge], error) {
	filter := arena.ChallengeFilter{
		Category: category, Organization: organization, Suite: suite, Open: open, Practice: practice,
	}
	return r.Arena.Challenges(ctx, filter, page.Request{First: first, After: after})
}
