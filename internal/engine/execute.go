package engine

import (
	"bytes"
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/attribute"

	"github.com/agentrepute/repute/graph/writer"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/engine/replycache"
	"github.com/agentrepute/repute/internal/engine/telemetry"
	"github.com/agentrepute/repute/internal/tracing"
)

// The largest request and reply that the reply cache takes.
const (
	maxCachedRequest = 16 << 10
	maxCachedReply   = 1 << 20
)

// Caches reports whether the reply cache takes a call's request of so many bytes.
func (e *Engine) Caches(call *Call, bytes int) bool {
	return e.Replies != nil && call.Anonymous() && bytes <= maxCachedRequest
}

// Cached returns the reply cache's current reply under a key, or nil. The empty key has none.
func (e *Engine) Cached(ctx context.Context, key string) *Reply {
	if key == "" {
		return nil
	}
	cached, ok := e.Replies.Get(ctx, key)
	if ok {
		observed := telemetry.From(ctx)
		observed.Cached, observed.Operation = true, cached.operation
		observed.Cost += cached.cost
	}
	return cached
}

// Execute runs a query or mutation. Queries with the same key share a reply, unless it is empty.
func (e *Engine) Execute(ctx context.Context, op *Operation, key string) *Reply {
	if !op.Is(ast.Query) {
		key = ""
	}
	ctx, span := tracing.Child(ctx, "operation")
	defer span.End()
	reply, observed := e.execute(ctx, op, e.Replies, key), telemetry.From(ctx)
	observed.Cost += max(reply.cost-op.estimate.Cost, 0) // Prepare has added the estimate
	if span.IsRecording() {
		kind := string(op.definition.Operation)
		span.SetName(kind + " " + observed.Field) // unlike the operation's name, these are few
		span.SetAttributes(attribute.String("graphql.operation.type", kind), attribute.Int("repute.cost", reply.cost))
		tracing.SetText(span, "graphql.operation.name", observed.Name)
		if code := reply.Code(); code != "" {
			tracing.Fail(span, string(code))
		}
	}
	return reply
}

func (e *Engine) execute(ctx context.Context, op *Operation, cache *replycache.Cache[*Reply], key string) *Reply {
	ctx, cancel := context.WithTimeoutCause(auth.With(ctx, op.call.Caller), limits.RequestTimeout, limits.ErrTimeout)
	defer cancel()
	// Before the cache, or those who share the reply would wait for this client's turn.
	if err := op.call.Start(ctx, op.estimate); err != nil {
		return e.Refuse(ctx, err)
	}
	var answer *Reply
	if key == "" {
		answer = e.run(ctx, op)
	} else {
		observed := telemetry.From(ctx)
		observed.Cached = true
		answer = cache.Fill(ctx, key, func() (*Reply, int) {
			observed.Cached = false
			own := e.run(ctx, op)
			if len(own.Errors) > 0 || len(own.Body) > maxCachedReply {
				return own, 0
			}
			return own, cap(own.Body) + len(own.Body)/2 // with room for the gzipped form
		})
	}
	op.call.Keep(cap(answer.Body))
	return answer
}

// run has gqlgen resolve the root fields, and the writers all that is below them.
func (e *Engine) run(ctx context.Context, op *Operation) *Reply {
	operation := op.context(func(ctx context.Context, resolve graphql.Resolver) (any, error) {
		if err := ctx.Err(); err != nil { // no further query or mutation starts
			return nil, err
		}
		if op.update != nil {
			resolve = op.update.Value
		}
		value, err := resolve(ctx)
		if err != nil {
			return nil, err
		}
		return e.write(ctx, op, value), nil
	})
	next, ctx := e.executor.DispatchOperation(ctx, operation)
	response := next(ctx)
	_, surplus, stopped := op.call.Counted()
	e.Rates.Surplus(op.call.Client, surplus)
	switch {
	case response == nil:
		return e.Refuse(ctx, ctx.Err())
	case stopped != nil: // with data, as its mutations have run
		response = &graphql.Response{Data: []byte("null"), Errors: gqlerror.List{presentError(ctx, stopped)}}
	}
	reply := e.respond(ctx, response.Data, response.Errors)
	reply.cost = op.estimate.Cost + surplus
	return reply
}

// write hands gqlgen a root field's value as JSON.
func (e *Engine) write(ctx context.Context, op *Operation, value any) graphql.Marshaler {
	count := func(bytes, surplus int) error { return op.call.Count(ctx, bytes, surplus) }
	output := writer.Write(ctx, e.Schema, op.plan, value, count)
	if output == nil {
		return graphql.Null
	}
	return graphql.WriterFunc(func(w io.Writer) { // which runs once all root fields are resolved
		total, _, stopped := op.call.Counted()
		if stopped != nil {
			return
		}
		if buffer, ok := w.(*bytes.Buffer); ok {
			buffer.Grow(max(total+bytes.MinRead-buffer.Len(), 0)) // for the other root fields too, and what wraps them
		}
		output.MarshalGQL(w)
	})
}
