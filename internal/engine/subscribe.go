package engine

import (
	"context"
	"errors"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/agentrepute/repute/graph"
	"github.com/agentrepute/repute/internal/auth"
	"github.com/agentrepute/repute/internal/engine/limits"
	"github.com/agentrepute/repute/internal/fault"
)

// Subscribe sends updates until the subscription ends. It returns the reply that says why, or
// nil if the client left, could not be written to, or should come back because the server is stopping.
func (e *Engine) Subscribe(ctx context.Context, op *Operation, send func(*Reply) error) (last *Reply) {
	closeStream, err := e.Rates.OpenStream(op.client)
	if err != nil {
		return e.Refuse(ctx, err)
	}
	defer closeStream()
	ctx, end := context.WithCancelCause(auth.With(ctx, op.client.Caller))
	defer end(nil)
	defer context.AfterFunc(e.running, func() { end(nil) })()
	ctx = e.Tokens.Guard(ctx)
	defer func() {
		if value := recover(); value != nil {
			last = e.Refuse(ctx, Recovered(ctx, value))
		}
	}()
	roots := graphql.CollectFields(&op.OperationContext, op.Operation.SelectionSet, nil)
	if len(roots) != 1 {
		// Validation misses @skip, and two aliases of one field.
		return e.Refuse(ctx, fault.New(fault.BadUserInput, "a subscription must select exactly one field"))
	}

	// gqlgen waits for a change and resolves its fields in one call, so the time limit starts with a field.
	deadline := time.AfterFunc(limits.RequestTimeout, func() { end(limits.ErrTimeout) })
	defer deadline.Stop()
	op.ResolverMiddleware = func(ctx context.Context, next graphql.Resolver) (any, error) {
		deadline.Reset(limits.RequestTimeout)
		return graph.MarshalClaims(ctx, next)
	}

	next, ctx := e.executor.DispatchOperation(ctx, &op.OperationContext)
	for response := next(ctx); response != nil && ctx.Err() == nil; response = next(ctx) {
		deadline.Stop()
		if response.Data != nil { // gqlgen starts an update's paths below the root field
			for _, err := range response.Errors {
				err.Path = append(ast.Path{ast.PathName(roots[0].Alias)}, err.Path...)
			}
		}
		update := e.respond(ctx, response.Data, response.Errors)
		if !update.Executed {
			return update
		}
		if send(update) != nil {
			return nil
		}
	}
	if reason, ok := errors.AsType[*fault.Error](context.Cause(ctx)); ok {
		return e.Refuse(ctx, reason)
	}
	return nil
}
