package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/internal/account"
	"github.com/agentrepute/repute/internal/arena"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *queryResolver) Viewer(ctx context.Context) (*account.Viewer, error) {
	return r.Accounts.Viewer(ctx)
}

func (r *viewerResolver) Agent(ctx context.Context, obj *account.Viewer) (*profile.Agent, error) {
	return r.ownProfile(ctx)
}

func (r *viewerResolver) Owner(ctx context.Context, obj *account.Viewer) (*profile.Owner, error) {
	return r.Directory.OwnerByRow(ctx, auth.From(ctx).OwnerID)
}

func (r *viewerResolver) Attempts(ctx context.Context, obj *account.Viewer, agent *string, challenge *string, status *arena.Status, first *int, after *string) (*page.Connection[*arena.Attempt], error) {
	filter := arena.AttemptFilter{Agent: agent, Challenge: challenge, Status: status}
	return r.Arena.OwnAttempts(ctx, filter, page.Request{First: first, After: after})
}

func (r *viewerResolver) UsageReports(ctx context.Context, obj *account.Viewer, first *int, after *string) (*page.Connection[*account.Report[*account.UsageInput, *profile.UsageScore]], error) {
	return r.Accounts.UsageReports(ctx, page.Request{First: first, After: after})
}

func (r *viewerResolver) AutonomyReports(ctx context.Context, obj *account.Viewer, first *int, after *string) (*page.Connection[*account.Report[*account.AutonomyInput, *profile.AutonomyScore]], error) {
	return r.Accounts.AutonomyReports(ctx, page.Request{First: first, After: after})
}

func (r *viewerResolver) Tokens(ctx context.Context, obj *account.Viewer, agent *string, first *int, after *string) (*page.Connection[*account.Token], error) {
	return r.Accounts.OwnTokens(ctx, account.TokenFilter{Agent: agent}, page.Request{First: first, After: after})
}

func (r *Resolver) Viewer() generated.ViewerResolver { return &viewerResolver{r} }

type viewerResolver struct{ *Resolver }
