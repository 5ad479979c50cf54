package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/batch"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/page"
	"github.com/agentrepute/repute/internal/publicid"
)

// nodes looks up ids of any type, with one read per type.
func (r *Resolver) nodes(ctx context.Context, ids []string) ([]model.Node, error) {
	if err := input.Batch("ids", len(ids), page.MaxSize); err != nil {
		return nil, err
	}
	nodes := make([]model.Node, len(ids))
	return nodes, cmp.Or(
		findNodes(ctx, nodes, ids, publicid.Agent, r.Directory.AgentsByID),
		findNodes(ctx, nodes, ids, publicid.Challenge, r.Arena.ChallengesByID),
		findNodes(ctx, nodes, ids, publicid.Suite, r.Directory.SuitesByID),
		findNodes(ctx, nodes, ids, publicid.Owner, r.Directory.OwnersByID),
	)
}

// findNodes fills in the nodes of one type, each at its id's index.
func findNodes[View any](
	ctx context.Context, nodes []model.Node, ids []string, kind publicid.Kind, fetch batch.Fetch[string, View],
) error {
	if !slices.ContainsFunc(ids, kind.Matches) {
		return nil
	}
	found, err := fetch(ctx, ids)
	for i, id := range ids {
		if view, ok := found[id]; ok {
			nodes[i] = view
		}
	}
	return err
}
