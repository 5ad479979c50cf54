package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/fault"
	"github.com/agentrepute/repute/internal/page"
)

func (r *mutationResolver) RecordMatchResults(ctx context.Context, inputs []*arena.MatchInput) (*model.RecordMatchResultsPayload, error) {
	results, err := r.Arena.RecordResults(ctx, inputs)
	problems, err := fault.Split(err)
	return &model.RecordMatchResultsPayload{Results: results, UserErrors: problems}, err
}

func (r *mutationResolver) VoidMatchResults(ctx context.Context, ids []string, reason string, requeue bool) (*model.VoidMatchResultsPayload, error) {
	results, err := r.Arena.Void(ctx, ids, reason, requeue)
	problems, err := fault.Split(err)
	return &model.VoidMatchResultsPayload{Results: results, UserErrors: problems}, err
}

func (r *queryResolver) MatchResults(ctx context.Context, agent *string, challenge *string, environment *arena.Environment, voided *bool, run *string, first *int, after *string) (*page.Connection[*arena.Result], error) {
	filter := arena.AttemptFilter{Agent: agent, Challenge: challenge, Environment: environment}
	return r.Arena.Results(ctx, arena.ResultFilter{AttemptFilter: filter, RunID: run, Voided: voided},
		page.Request{First: first, After: after})
}
