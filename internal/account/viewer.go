package account

import (
	"context"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/agent"
	"github.com/agentrepute/repute/ent/token"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/publish"
)

// Viewer is the caller's view of itself.
type Viewer struct {
	TokenInfo         *Token
	Hidden            bool
	CompletionsNeeded *int
}

// Viewer describes the caller, or is nil without a token.
func (s *Service) Viewer(ctx context.Context) (*Viewer, error) {
	caller := auth.From(ctx)
	if caller.Anonymous() {
		return nil, nil
	}
	row, err := tokens(s.db.Read).Where(token.PublicID(caller.TokenID)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, auth.ErrInvalidToken
	}
	if err != nil {
		return nil, err
	}
	viewer := &Viewer{TokenInfo: newToken(row, s.agentLoader())}
	if self := row.Edges.Agent; self != nil {
		viewer.Hidden = self.State == agent.StateHidden
		if caller.OwnsProfile() {
			viewer.CompletionsNeeded = new(int)
			*viewer.CompletionsNeeded, err = publish.CompletionsNeeded(ctx, s.db.Read, self)
		}
	}
	return viewer, err
}
