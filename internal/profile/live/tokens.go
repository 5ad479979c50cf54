package live

import (
	"context"
	"log/slog"
	"slices"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/database"
)

// Tokens ends what outlives the token that opened it.
type Tokens struct {
	valid  func(context.Context, []string) ([]string, error)
	guards watchers[context.CancelCauseFunc] // by token id
}

// NewTokens takes the function that returns which token ids still work. It acts once it Runs.
func NewTokens(valid func(context.Context, []string) ([]string, error)) *Tokens {
	return &Tokens{valid: valid}
}

// Guard returns a context that ends, with the cause auth.ErrInvalidToken, once the caller's token stops working.
// The given context must end in time.
func (t *Tokens) Guard(ctx context.Context) context.Context {
	caller := auth.From(ctx)
	if caller.Anonymous() {
		return ctx
	}
	ctx, end := context.WithCancelCause(ctx)
	t.guards.add(ctx, caller.TokenID, &end)
	return ctx
}

// Run polls until the context ends. A database outage ends nothing.
func (t *Tokens) Run(ctx context.Context, logger *slog.Logger) {
	database.Poll(ctx, logger, "checks of open subscriptions' tokens are paused", pollInterval, t.guards.inPages(t.endInvalid))
}

func (t *Tokens) endInvalid(ctx context.Context, ids []string, byToken map[string][]*context.CancelCauseFunc) error {
	valid, err := t.valid(ctx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if !slices.Contains(valid, id) {
			for _, end := range byToken[id] {
				(*end)(auth.ErrInvalidToken)
			}
		}
	}
	return nil
}
