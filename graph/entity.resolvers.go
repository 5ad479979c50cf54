package graph

import (
	"context"

	"github.com/agentrepute/repute/graph/generated"
	"github.com/agentrepute/repute/graph/model"
	"github.com/agentrepute/repute/internal/input"
	"github.com/agentrepute/repute/internal/profile"
)

func (r *entityResolver) FindAgent(ctx context.Context, reps []*model.AgentRepresentation) ([]*profile.Agent, error) {
	if err := input.Batch("representations", len(reps), maxRepresentations); err != nil {
		return nil, err
	}
	var ids, handles []string
	for _, rep := range reps {
		if rep.ID != nil {
			ids = append(ids, *rep.ID)
		} else {
			handles = append(handles, *rep.Handle)
		}
	}
	byID, byHandle, err := r.Directory.AgentsByEither(ctx, ids, handles)
	if err != nil {
		return nil, err
	}
	agents := make([]*profile.Agent, len(reps))
	for i, rep := range reps {
		if rep.ID != nil {
			agents[i], byID = byID[0], byID[1:]
		} else {
			agents[i], byHandle = byHandle[0], byHandle[1:]
		}
	}
	return agents, nil
}

func (r *Resolver) Entity() generated.EntityResolver { return &entityResolver{r} }

type entityResolver struct{ *Resolver }
