package live

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/page"
)

// Tokens ends what outlives the token that opened it.
type Tokens struct {
	valid  func(context.Context, []string) ([]string, error)
	mutex  sync.Mutex
	guards map[*guard]bool
}

type guard struct {
	tokenID string
	end     context.CancelCauseFunc
}

// NewTokens takes the function that returns which token ids still work. It acts once it Runs.
func NewTokens(valid func(context.Context, []string) ([]string, error)) *Tokens {
	return &Tokens{valid: valid, guards: map[*guard]bool{}}
}

// Guard returns a context that ends, with the cause auth.ErrInvalidToken, once the caller's token stops working.
// The given context must end in time.
func (t *Tokens) Guard(ctx context.Context) context.Context {
	caller := auth.From(ctx)
	if caller.Anonymous() {
		return ctx
	}
	ctx, end := context.WithCancelCause(ctx)
	g := &guard{caller.TokenID, end}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.guards[g] = true
	context.AfterFunc(ctx, func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		delete(t.guards, g)
	})
	return ctx
}

// Run polls until the context ends. A database outage ends nothing.
func (t *Tokens) Run(ctx context.Context, logger *slog.Logger) {
	repeat(ctx, logger, "checks of open subscriptions' tokens are paused", t.poll)
}

func (t *Tokens) poll(ctx context.Context) error {
	byToken := map[string][]*guard{}
	t.mutex.Lock()
	for g := range t.guards {
		byToken[g.tokenID] = append(byToken[g.tokenID], g)
	}
	t.mutex.Unlock()

	for ids := range slices.Chunk(slices.Collect(maps.Keys(byToken)), page.MaxSize) {
		valid, err := t.valid(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range valid {
			delete(byToken, id)
		}
	}
	for _, guards := range byToken {
		for _, g := range guards {
			g.end(auth.ErrInvalidToken)
		}
	}
	return nil
}
