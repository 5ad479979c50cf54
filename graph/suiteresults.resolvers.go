package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *suiteResolver) Results(ctx context.Context, obj *profile.Suite, agent *string, challenge *string, first *int, after *string) (*page.Connection[*arena.SuiteResult], error) {
	return r.Arena.SuiteResults(ctx, obj, agent, challenge, page.Request{First: first, After: after})
}

func (r *suiteResolver) Comparison(ctx context.Context, obj *profile.Suite, agent string, with string) (*profile.Comparison, error) {
	return r.Directory.Compare(ctx, obj, agent, with, writer.Charge)
}
