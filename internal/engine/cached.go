package engine

import (
	"context"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/ratelimit"
	"github.com/agentrepute/repute/internal/engine/replycache"
	"github.com/agentrepute/repute/internal/engine/telemetry"
)

// The largest request and reply that the reply cache takes.
const (
	maxCachedRequest = 16 << 10
	maxCachedReply   = 1 << 20
)

// Cacheable reports whether the reply cache applies to a client's request of so many bytes.
func (e *Engine) Cacheable(client ratelimit.Client, bytes int) bool {
	return e.Replies != nil && client.Anonymous() && bytes <= maxCachedRequest
}

// Cached returns the current reply under a key, or nil. The key of a request that is not Cacheable is empty.
func (e *Engine) Cached(ctx context.Context, key string) *Reply {
	if key == "" {
		return nil
	}
	cached, ok := e.Replies.Get(ctx, key)
	if !ok {
		return nil
	}
	observed := telemetry.From(ctx)
	observed.Cached, observed.Field = true, cached.field
	return cached
}

// ExecuteCached is Execute, but requests with the same key share a query's reply.
func (e *Engine) ExecuteCached(ctx context.Context, op *Operation, key string) (*Reply, limits.Hold) {
	if !op.Is(ast.Query) {
		key = ""
	}
	return e.execute(ctx, op, e.Replies, key)
}

func share(ctx context.Context, cache *replycache.Cache[*Reply], key string, run func() *Reply) *Reply {
	observed := telemetry.From(ctx)
	observed.Cached = true
	return cache.Fill(ctx, key, func() (*Reply, int) {
		observed.Cached = false
		answer := run()
		if len(answer.Errors) > 0 || len(answer.Body) > maxCachedReply {
			return answer, 0
		}
		return answer, cap(answer.Body) + len(answer.Body)/2 // with room for the gzipped form
	})
}
