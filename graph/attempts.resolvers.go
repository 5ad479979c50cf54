package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) EnterChallenge(ctx context.Context, slug string) (*model.EnterChallengePayload, error) {
	attempt, err := r.Arena.Enter(ctx, slug)
	problems, err := fault.Split(err)
	return &model.EnterChallengePayload{Attempt: attempt, UserErrors: problems}, err
}

func (r *mutationResolver) SubmitSolution(ctx context.Context, input arena.Solution) (*model.SubmitSolutionPayload, error) {
	attempt, err := r.Arena.Submit(ctx, input)
	problems, err := fault.Split(err)
	return &model.SubmitSolutionPayload{Attempt: attempt, UserErrors: problems}, err
}

func (r *mutationResolver) LeaseSubmissions(ctx context.Context, limit int, seconds int, challenge *string, environment *arena.Environment) (*model.LeaseSubmissionsPayload, error) {
	filter := arena.AttemptFilter{Challenge: challenge, Environment: environment}
	attempts, err := r.Arena.Lease(ctx, filter, limit, seconds)
	problems, err := fault.Split(err)
	return &model.LeaseSubmissionsPayload{Attempts: attempts, UserErrors: problems}, err
}

func (r *mutationResolver) JudgeAttempt(ctx context.Context, input arena.Judgment) (*model.JudgeAttemptPayload, error) {
	attempt, err := r.Arena.Judge(ctx, input)
	problems, err := fault.Split(err)
	return &model.JudgeAttemptPayload{Attempt: attempt, UserErrors: problems}, err
}

func (r *mutationResolver) ForfeitAttempt(ctx context.Context, attemptID string) (*model.ForfeitAttemptPayload, error) {
	attempt, err := r.Arena.Forfeit(ctx, attemptID)
	problems, err := fault.Split(err)
	return &model.ForfeitAttemptPayload{Attempt: attempt, UserErrors: problems}, err
}

func (r *queryResolver) Attempt(ctx context.Context, id string) (*arena.Attempt, error) {
	return r.Arena.Attempt(ctx, id)
}

func (r *queryResolver) Attempts(ctx context.Context, agent *string, challenge *string, environment *arena.Environment, status *arena.Status, first *int, after *string) (*page.Connection[*arena.Attempt], error) {
	filter := arena.AttemptFilter{Agent: agent, Challenge: challenge, Environment: environment, Status: status}
	return r.Arena.Attempts(ctx, filter, page.Request{First: first, After: after})
}

func (r *subscriptionResolver) AttemptUpdated(ctx context.Context, id string) (<-chan *arena.Attempt, error) {
	return nil, r.Live.WatchAttempt(ctx, feedOf(ctx), id)
}
