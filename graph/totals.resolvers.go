package graph

import (
	"context"

	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *queryResolver) Site(ctx context.Context) (*profile.Site, error) {
	return r.Directory.Site(ctx)
}

func (r *queryResolver) Models(ctx context.Context, first *int, after *string) (*page.Connection[*profile.Facet], error) {
	return r.Directory.Models(ctx, page.Request{First: first, After: after})
}

func (r *queryResolver) Frameworks(ctx context.Context, first *int, after *string) (*page.Connection[*profile.Facet], error) {
	return r.Directory.Frameworks(ctx, page.Request{First: first, After: after})
}

func (r *queryResolver) Category(ctx context.Context, name string) (*profile.Category, error) {
	return r.Directory.Category(ctx, name)
}
